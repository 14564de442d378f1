"""Let a hand or another object carry something between its throws."""

from ..scene.commands.edit import ThrowEditor
from ..scene.commands.hands.hold import HoldRequest, StoredHold
from ..scene.data.blender_types import Throwable
from ..scene.data.change import Change
from ..scene.data.subjects import as_subject
from ..scene.data.world import scene_of
from ..scene.store import storage
from ..scene.store.history import read_history
from .arguments import checked_frame


def hold(
    obj: Throwable, holder: Throwable, frame: float | None = None, *, snap: bool = False
) -> StoredHold:
    """Let an object or a pose bone carry `obj`, from a frame until its next throw or hold.

        hold(axe, rig.pose.bones["hand.R"], frame=1, snap=True)

    It is taken as it lies, with no jump. With `snap`, it moves to the holder's origin and takes
    its orientation. The frame defaults to the current one. A hold from the same frame is
    replaced, and a throw that is still in flight is cut short. clear() undoes it.

    Raises ThrowError, and changes nothing, if it cannot be held.
    """
    scene = scene_of(subject := as_subject(obj))
    request = HoldRequest.of(scene, holder, frame, snap)
    with Change() as change:
        return StoredHold.of(ThrowEditor(change, subject, scene, request.frame).hold(request))


def holds(obj: Throwable) -> list[StoredHold]:
    """Return the holds that are stored on an object or a pose bone, in order of time."""
    subject = as_subject(obj)
    if not any(record.is_hold for record in storage.load(subject)):
        return []
    history = read_history(subject, scene_of(subject))
    found = [StoredHold.of(entry.record) for entry in history if entry.record.is_hold]
    return sorted(found, key=lambda each: each.frame)


def clear_hold(obj: Throwable, frame: float) -> None:
    """Remove the hold from a frame, also where a throw starts on that frame."""
    with Change() as change:
        editor = ThrowEditor(change, as_subject(obj), scene_of(as_subject(obj)))
        editor.remove([editor.find(checked_frame(frame), is_hold=True)])
