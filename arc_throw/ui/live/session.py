"""What the panel and the viewport show, and the work of keeping it true.

Handlers only note what changed. `refresh` does the reading and the solving, from a timer or an
operator, and drawing only looks at the outcome.
"""

import math
import time
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from ... import api
from ...scene.data.subjects import Subject, as_subject
from ...scene.data.world import current_frame, key_scale, metres_per_unit
from ..forms import conversion
from ..forms.arguments import Aim, exists, is_alive
from . import selection
from .previews import Preview
from .tracking import Key, Listed, Tracked, key_of

IN_PANEL = "arc_throw_panel"  # a context member that only the panel's buttons have
NO_TARGET = "Pick a target, or select it together with the object"
MOST_SHOWN = 50  # things with a preview at once
_MOST_LOOKED_AT = 500  # of the selection, in search of those


class Session:
    def __init__(self) -> None:
        self.wants_trials = False  # throws that are not keyed show only beside the panel
        self.forget_file()

    def forget_file(self) -> None:
        self._focus_name: tuple[str, str] | None = None
        self._picked_frame: float | None = None
        self._frames: list[float] = []
        self.is_adding = False
        self.forget_data()

    def forget_data(self) -> None:
        """Let go of all of Blender's data, which undo is about to replace."""
        self.tracked: dict[Key, Tracked] = {}
        self.focus: Tracked | None = None  # what the panel is about
        self.picked: Listed | None = None  # its stored throw that is being edited
        self.shown: list[Tracked] = []
        self.companions = 0  # other selected things that Throw would send along
        self.second: Subject | None = None  # the selected thing that serves as the target
        self._changed: dict[int, Any] = {}
        self._missed: set[int] = set()  # changes made while some throws were still unread
        self._resting: dict[int, tuple[Any, Any]] = {}  # targets with no keys, and their poses
        self._scene_uid = self._object_count = 0
        self._visible_count: int | None = None
        self._physics: tuple[Any, ...] = ()
        self._frame = math.nan
        self._loaded: tuple[Aim, Aim] | None = None  # as stored, and as the form gives it back

    def note_changed(self, objects: Iterable[Any]) -> None:
        self._changed |= {obj.session_uid: obj for obj in objects}

    def doubt_all(self) -> None:
        for tracked in self.tracked.values():
            tracked.forget_all()
            tracked.is_touched = True

    def note_hidden(self, context: Any) -> bool:
        """Tell whether objects were hidden or revealed, which Blender reports of none of them."""
        before, self._visible_count = self._visible_count, len(context.visible_objects)
        if before in (None, self._visible_count):
            return False
        for tracked in self.tracked.values():
            tracked.forget_surroundings()
        return True

    def form(self, context: Any) -> Any:
        """Return the settings that the panel shows: the picked throw's, or the next one's."""
        if self.picked:
            return context.window_manager.arc_throw.picked
        return context.scene.arc_throw.settings

    @property
    def is_in_volley(self) -> bool:
        """Whether the panel shows one throw of a volley, which cannot be edited by itself."""
        return self.picked is not None and self.picked.is_in_volley

    def aim(self, context: Any) -> Aim:
        """Return the throw that the panel describes."""
        if self.picked and self.is_in_volley:
            return self.picked.aim
        aim = conversion.read(self.form(context))
        if self.picked and self._loaded and aim == self._loaded[1]:
            return self.picked.aim  # in full precision
        if "frame" not in aim.given:
            frame = self.picked.stored.frame if self.picked else current_frame(context.scene)
            aim = aim.changed(frame=frame)
        return aim.changed(target=self.second) if aim.place is None else aim

    def has_edits(self, context: Any) -> bool:
        """Tell whether the panel differs from the stored throw that it shows."""
        return self.picked is not None and self.aim(context) != self.picked.aim

    @property
    def preview(self) -> Preview | None:
        """The preview of the throw that the panel describes."""
        if self.focus is None:
            return None
        return self.focus.trial or (self.picked.preview if self.picked else None)

    def previews(self) -> Iterator[tuple[Tracked, Preview]]:
        """Yield all that the viewport shows, the panel's own throw first."""
        if self.focus and self.preview:
            yield self.focus, self.preview
        for tracked in self.shown:
            if tracked.trial and tracked is not self.focus:
                yield tracked, tracked.trial
            for listed in tracked.throws:
                if listed.preview and listed is not self.picked and not listed.stored.detached:
                    yield tracked, listed.preview

    def is_for(self, scene: Any) -> bool:
        return bool(scene.session_uid == self._scene_uid)

    def is_sound(self) -> bool:
        """Tell whether all that is shown still exists. A script may have just removed it."""
        places = [listed.aim.place for listed in self.focus.throws] if self.focus else []
        subjects = [tracked.subject for tracked in self.shown] + [self.second, *places]
        return all(exists(subject) for subject in subjects if isinstance(subject, Subject))

    def appearance(self) -> list[Any]:
        """Return something that differs whenever a redraw is due."""
        flights = [(p, p.flight and id(p.flight), p.refusal) for _tracked, p in self.previews()]
        ghost = self.focus.ghost if self.focus else None
        return [self.focus, self.picked, self.second, self.companions, ghost, *flights]

    def pick(self, frame: float | None) -> None:
        """Edit the stored throw from this frame or, with None, set up a new one."""
        self._picked_frame, self.is_adding = frame, frame is None

    def refresh(self, context: Any, budget: float = math.inf) -> bool:
        """Bring the panel's throw up to date, and then the others for a budget of seconds.

        Returns whether that was all.
        """
        self._take_in_changes(context.scene)
        self._choose_focus(context)
        self._choose_throw(context)
        focus, self.companions = self.focus, 0
        aim = self.aim(context)
        self._watch(aim.place)
        is_trying = self.wants_trials and aim.place is not None and not self.picked
        if focus and self.picked:
            focus.try_out(aim if aim != self.picked.aim else None, self.picked.stored.frame)
            if focus.trial is None:
                focus.solve(self.picked)
        elif focus:
            focus.try_out(aim if is_trying else None)
        going_along = self._companions(context, aim) if is_trying else []
        self._choose_shown(context, going_along)
        deadline = time.perf_counter() + budget  # from here, or a large scene might use it all up
        return all(
            self._solve(context, tracked, aim if tracked in going_along else None, deadline)
            for tracked in self.shown
        )

    def read(self, tracked: Tracked) -> None:
        if not tracked.is_read:
            was_known = tracked.is_known
            tracked.read()
            tracked.is_touched |= not was_known and not tracked.aimed_at.isdisjoint(self._missed)
            for listed in tracked.throws:
                self._watch(listed.aim.place)

    def read_all(self, deadline: float) -> bool:
        """Find what all throws aim at until the deadline, and return whether that is done."""
        for tracked in self.tracked.values():
            if not tracked.is_known and exists(tracked.subject):
                tracked.skim()
                tracked.is_touched |= not tracked.aimed_at.isdisjoint(self._missed)
                for listed in tracked.throws:
                    self._watch(listed.aim.place)
                if time.perf_counter() > deadline:
                    return False
        return True

    def renew_ghost(self, context: Any) -> None:
        flight = self.preview.flight if self.preview else None
        if self.focus and flight and context.scene.arc_throw.ghosts:
            self.focus.read_ghost(flight.release_frame)

    def _watch(self, place: Any) -> None:
        if isinstance(place, Subject) and not place.owner.animation_data:
            pose = place.owner, place.owner.matrix_basis.copy()
            self._resting.setdefault(place.owner.session_uid, pose)

    def _note_moved_targets(self) -> None:
        """Blender does not report a move that it evaluates together with a new frame."""
        for uid, (obj, pose) in list(self._resting.items()):
            if not exists(Subject(obj)) or obj.animation_data:
                del self._resting[uid]
            elif obj.matrix_basis != pose:
                self._changed[uid], self._resting[uid] = obj, (obj, obj.matrix_basis.copy())

    def _solve(self, context: Any, tracked: Tracked, aim: Aim | None, deadline: float) -> bool:
        if tracked is not self.focus:
            if time.perf_counter() > deadline and tracked.needs_solving(aim):
                return False
            self.read(tracked)
            tracked.try_out(aim)
        elif tracked.ghost is None:  # an old one will do while the object is being moved
            self.renew_ghost(context)
        for listed in tracked.throws:
            if listed.preview is None:
                tracked.solve(listed)
                if time.perf_counter() > deadline:
                    return False
        return True

    def _track(self, subject: Subject) -> Tracked:
        key = key_of(subject)
        if key not in self.tracked:
            self.tracked[key] = Tracked(subject)
        return self.tracked[key]

    def _take_in_changes(self, scene: Any) -> None:
        render = scene.render
        physics = (*scene.gravity, scene.use_gravity, render.fps, render.fps_base, key_scale(scene))
        physics += (scene.frame_start, scene.frame_end, metres_per_unit(scene))
        count, frame = len(scene.objects), current_frame(scene)
        if not self.is_for(scene):
            changed = self._changed
            self.forget_data()
            self._changed = changed
            for obj in scene.objects:
                for subject in map(as_subject, api.thrown_on(obj)):
                    self._track(subject)
        else:
            if count != self._object_count or not self.is_sound():
                self._drop_deleted(scene)
            if physics != self._physics:
                self.doubt_all()
            # A move that was not keyed, and made a throw stale, is lost with the frame.
            for tracked in self.shown if frame != self._frame else ():
                if any(listed.is_stale for listed in tracked.throws):
                    tracked.forget_all()
            # Blender reports neither that a pose was keyed nor that it was dropped.
            for tracked in self.tracked.values():
                if (
                    tracked.awaited_pose
                    and exists(tracked.subject)
                    and not tracked.awaits_key(frame)
                ):
                    self.note_changed([tracked.subject.owner])
        self._scene_uid, self._object_count = scene.session_uid, count
        self._physics, self._frame = physics, frame
        self._note_moved_targets()
        if self._changed:
            self._invalidate()

    def _drop_deleted(self, scene: Any) -> None:
        present = {obj.session_uid for obj in scene.objects}
        self.tracked = {
            k: t for k, t in self.tracked.items() if k[0] in present and exists(t.subject)
        }
        self.shown = []
        for tracked in self.tracked.values():
            tracked.forget_trial()
            tracked.forget_surroundings()
            if not tracked.aimed_at <= present or tracked is self.focus:
                tracked.forget_all()
        settings = scene.arc_throw.settings
        for name in "target", "apex":
            if getattr(settings, name) and not is_alive(getattr(settings, name)):
                conversion.fill_place(settings, name, None)

    def _invalidate(self) -> None:
        changed, self._changed = self._changed, {}
        reshaped = set(changed)
        for obj in changed.values():
            try:
                for subject in map(as_subject, api.thrown_on(obj)):
                    self._track(subject)
                while obj := obj.parent:
                    reshaped.add(obj.session_uid)
            except ReferenceError:
                continue  # deleted since
        if all(tracked.is_known for tracked in self.tracked.values()):
            self._missed.clear()
        self._missed.update(changed)
        for (uid, _bone), tracked in self.tracked.items():
            if uid in reshaped:
                tracked.forget_all()
                tracked.is_touched = True
            elif not tracked.aimed_at.isdisjoint(changed):
                tracked.forget_flights()
                tracked.is_touched = True
            else:
                tracked.forget_surroundings()
            if tracked.trial_target in changed:
                tracked.forget_trial()

    def _choose_focus(self, context: Any) -> None:
        subject = selection.active(context)
        if subject and not api.has_throws(subject.data):
            subject = self._thrown_at(context, subject) or subject
        name = (subject.owner.name, subject.bone) if subject else None
        focus = self._track(subject) if subject else None
        if focus is not self.focus and name != self._focus_name:
            self._picked_frame, self._frames, self.is_adding = None, [], False
            self._loaded = None
        self.focus, self._focus_name = focus, name
        self.second = selection.second(context, subject) if subject else None

    def _thrown_at(self, context: Any, active: Subject) -> Subject | None:
        """Stay with the thrown thing while its target is selected, as it is to be moved."""
        name, bone = self._focus_name or ("", "")
        owner = context.scene.objects.get(name)
        if owner is None or (bone and not (owner.pose and bone in owner.pose.bones)):
            return None
        tracked = self._track(Subject(owner, bone))
        self.read(tracked)
        places = [listed.aim.place for listed in tracked.throws]
        if self.is_adding or not places:
            places.append(conversion.read(context.scene.arc_throw.settings).place)
        return tracked.subject if active in places else None

    def _choose_throw(self, context: Any) -> None:
        if self.focus:
            self.read(self.focus)
        throws = self.focus.throws if self.focus else []
        frames = [listed.stored.frame for listed in throws]
        if self._frames and len(frames) > len(self._frames):
            self.pick(next((frame for frame in frames if frame not in self._frames), frames[0]))
        self._frames, self.picked = frames, None
        self.is_adding &= bool(throws)
        if throws and not self.is_adding:
            wanted = self._picked_frame
            if wanted is None:
                wanted = max((f for f in frames if f <= self._frame), default=frames[0])
            self.picked = min(throws, key=lambda listed: abs(listed.stored.frame - wanted))
            self._picked_frame = self.picked.stored.frame

        state = context.window_manager.arc_throw
        _list_rows(state, len(throws), throws.index(self.picked) if self.picked else -1)
        if self.is_in_volley and self._loaded and conversion.read(state.picked) != self._loaded[1]:
            self._loaded = None  # a script has changed the locked fields
        if self.picked and (self._loaded is None or self._loaded[0] != self.picked.aim):
            conversion.fill(state.picked, self.picked.aim)
            self._loaded = self.picked.aim, conversion.read(state.picked)
        elif self.picked is None:
            self._loaded = None
            conversion.release_objects(state.picked)

    def _companions(self, context: Any, aim: Aim) -> list[Tracked]:
        if self.focus is None or self.focus.throws or "target" not in aim.given:
            return []
        others = selection.companions(context, self.focus.subject, aim.place)
        unthrown = (s for s in islice(others, _MOST_LOOKED_AT) if not api.has_throws(s.data))
        found = [self._track(subject) for subject in islice(unthrown, MOST_SHOWN - 1)]
        self.companions = len(found)
        return found

    def _choose_shown(self, context: Any, companions: list[Tracked]) -> None:
        others: Iterable[Tracked] = ()
        if context.scene.arc_throw.show_preview:
            chosen = set(map(key_of, islice(selection.selected(context), _MOST_LOOKED_AT)))
            owners = {uid for uid, _bone in chosen}
            thrown = (
                tracked
                for key, tracked in self.tracked.items()
                if (key in chosen or (key[0], "") in chosen or tracked.aimed_at & owners)
                and (tracked.throws or not tracked.is_read)
            )
            others = chain(companions, islice(thrown, MOST_SHOWN))
        shown = dict.fromkeys(chain([self.focus] if self.focus else [], others))
        for tracked in self.shown:
            if tracked not in shown:
                tracked.put_away()
        self.shown = list(shown)[:MOST_SHOWN]


def _list_rows(state: Any, count: int, picked: int) -> None:
    if (len(state.rows), state.row) != (count, picked):
        with conversion.filling():
            state.rows.clear()
            for _ in range(count):
                state.rows.add()
            state.row = picked


session = Session()
