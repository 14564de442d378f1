"""What the user made of a curve after the landing, to be set aside and put back around a solve."""

from dataclasses import dataclass, replace

from .journal import CurveEdit
from .key_lists import NO_KEYS, KeyList, Retiming
from .keys import Key, same_point


@dataclass(frozen=True)
class LaterKeys:
    added: KeyList  # the keys that they set
    landing: Key | None = None  # the throw's last key, as they left it
    is_reshaped: bool = False  # the way out of that key is no longer as it was written
    following: Key | None = None  # the older key after theirs, whose handle Blender shortened

    @classmethod
    def split_off(cls, edit: CurveEdit, keys: KeyList) -> tuple[KeyList, "LaterKeys"]:
        """Return the curve as it was before the throw, and what was added after it."""
        plain, later = replace(edit, covered=NO_KEYS).undone(keys), edit.added_after(keys)
        index, is_theirs = plain.find(later.frames)
        added, following = later[is_theirs], None
        if added:
            following = next(iter(keys.after(later[-1].frame)[:1]), None)
            plain = plain[: int(index[is_theirs][0])] + plain.after(added[-1].frame)
        written = edit.own[-1]
        landing = next(iter(keys[keys.span(edit.end, edit.end)]), written)
        is_reshaped = landing.interpolation != written.interpolation
        is_reshaped |= not same_point(landing.right, written.right)
        return plain, cls(added.merged(edit.covered), landing, is_reshaped, following)

    def shifted(self, frames: float) -> "LaterKeys":
        return replace(self, added=self.added.retimed(Retiming(shift=frames)))

    def put_back(self, edit: CurveEdit, keys: KeyList, through: float) -> tuple[KeyList, CurveEdit]:
        """Return the curve with it again, and the edit with the keys that the flight now covers."""
        added = self.added.after(max(edit.end, through))
        if self.landing and self.is_reshaped:
            index, old = keys.span(edit.end, edit.end).start, self.landing
            last = keys[index]
            right = last.frame + old.right[0] - old.frame, last.value + old.right[1] - old.value
            way_out = {"right": right, "interpolation": old.interpolation, "easing": old.easing}
            keys = keys.replacing(index, last._replace(**way_out))
        if added and (older := self.following):
            span = keys.span(older.frame, older.frame)
            if span.stop > span.start and older.frame > added[-1].frame:
                keys = keys.replacing(span.start, keys[span.start]._replace(left=older.left))
        covered = self.added[: len(self.added) - len(added)]
        return added.merged(keys), replace(edit, covered=covered)
