"""Keep track of a scene's thrown objects, and drop what a change makes untrue of them.

Handlers only note what changed. `catch_up` acts on that, from a timer or an operator.
"""

import math
import time
from collections.abc import Iterable

from bpy.types import ID, Context, Object, Scene
from mathutils import Matrix

from ... import api
from ...scene.data.subjects import Place, Subject, as_subject
from ...scene.data.world import current_frame, key_scale, shown_units
from ..forms.arguments import exists
from . import aims
from .tracking import SubjectKey, Tracked, key_of


class SceneWatcher:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """Let go of all of Blender's data. Objects go by their `session_uid` here."""
        self.tracked: dict[SubjectKey, Tracked] = {}
        self.frame = math.nan
        self._changed: dict[int, Object] = {}
        self._missed: set[int] = set()  # changes made while some throws were still unread
        self._unkeyed_targets: dict[int, tuple[Object, Matrix]] = {}  # with their last poses
        self._scene_uid = self._object_count = 0
        self._visible_count: int | None = None
        self._physics: tuple[object, ...] = ()
        self._names: dict[int, str] = {}
        self._is_renamed = False

    def is_for(self, scene: Scene) -> bool:
        return scene.session_uid == self._scene_uid

    def track(self, subject: Subject) -> Tracked:
        key = key_of(subject)
        if key not in self.tracked:
            self.tracked[key] = Tracked(subject)
        return self.tracked[key]

    def note_changed(self, objects: Iterable[Object]) -> None:
        self._changed |= {obj.session_uid: obj for obj in objects}

    def note_names(self, blocks: Iterable[ID]) -> None:
        """Look for renamed objects, as messages have names in them."""
        for block in filter(None, (block.original for block in blocks)):
            if self._names.get(block.session_uid, block.name) != block.name:
                self._names[block.session_uid], self._is_renamed = block.name, True

    def note_all_changed(self) -> None:
        for tracked in self.tracked.values():
            tracked.forget_all()
            tracked.is_touched = True

    def note_hidden(self, context: Context) -> bool:
        """Tell whether objects were hidden or revealed, which Blender does not report."""
        before, self._visible_count = self._visible_count, len(context.visible_objects)
        if before in (None, self._visible_count):
            return False
        for tracked in self.tracked.values():
            tracked.forget_surroundings()
        return True

    def watch_target(self, place: Place | None) -> None:
        """Blender does not report a move that it evaluates together with a new frame."""
        if isinstance(place, Subject) and not place.owner.animation_data:
            pose = place.owner, place.owner.matrix_basis.copy()
            self._unkeyed_targets.setdefault(place.owner.session_uid, pose)

    def read(self, tracked: Tracked, in_full: bool = True) -> None:
        """Read its stored throws if need be, or only what they are thrown at."""
        if not (tracked.is_read if in_full else tracked.is_known):
            was_known = tracked.is_known
            tracked.read(in_full)
            tracked.is_touched |= not was_known and not tracked.aimed_at.isdisjoint(self._missed)
            for listed in tracked.throws:
                self.watch_target(listed.args.place)

    def find_targets(self, deadline: float) -> bool:
        """Find what more throws aim at, until the deadline. Tell whether any was left to do."""
        has_read = False
        for tracked in self.tracked.values():
            if not tracked.is_known and exists(tracked.subject):
                self.read(tracked, in_full=False)
                has_read = True
                if time.perf_counter() > deadline:
                    break
        return has_read

    def catch_up(self, scene: Scene, shown: list[Tracked], has_lost_one: bool) -> None:
        """Act on all that has changed. `shown` are those on screen, the panel's own first."""
        render, count, frame = scene.render, len(scene.objects), current_frame(scene)
        timing = render.fps, render.fps_base, key_scale(scene), scene.frame_start, scene.frame_end
        physics = *scene.gravity[:], scene.use_gravity, shown_units(scene), *timing
        if not self.is_for(scene):
            changed = self._changed
            self.forget()
            self._changed = changed
            for subject in map(as_subject, api.thrown_in(scene)):
                self.track(subject)
        else:
            if count != self._object_count or has_lost_one:
                self._drop_deleted(scene, shown[:1])
            if physics != self._physics:
                self.note_all_changed()
            if self._is_renamed:
                aims.tidy(scene)
                for tracked in self.tracked.values():
                    tracked.forget_all()
            # A move that was not keyed, and made a throw stale, is lost with the frame.
            for tracked in shown if frame != self.frame else ():
                if any(listed.is_stale for listed in tracked.throws):
                    tracked.forget_all()
        if count != self._object_count:
            self._names = {obj.session_uid: obj.name for obj in scene.objects}
        self._scene_uid, self._object_count, self._is_renamed = scene.session_uid, count, False
        self._physics, self.frame = physics, frame
        self._note_unreported()
        if self._changed:
            self._invalidate()

    def _note_unreported(self) -> None:
        """Look for targets that have moved, and for poses that were keyed or dropped."""
        for uid, (obj, pose) in list(self._unkeyed_targets.items()):
            if not exists(Subject(obj)) or obj.animation_data:
                del self._unkeyed_targets[uid]
            elif obj.matrix_basis != pose:
                self._changed[uid], self._unkeyed_targets[uid] = obj, (obj, obj.matrix_basis.copy())
        for tracked in (t for t in self.tracked.values() if t.awaited_pose):
            if exists(tracked.subject) and not tracked.awaits_key(self.frame):
                self.note_changed([tracked.subject.owner])

    def _drop_deleted(self, scene: Scene, in_panel: list[Tracked]) -> None:
        present = {obj.session_uid for obj in scene.objects}
        self.tracked = {
            k: t for k, t in self.tracked.items() if k[0] in present and exists(t.subject)
        }
        for tracked in self.tracked.values():
            tracked.forget_trial()
            tracked.forget_surroundings()
            if not tracked.aimed_at <= present or tracked in in_panel:
                tracked.forget_all()
        aims.tidy(scene)

    def _invalidate(self) -> None:
        changed, self._changed = self._changed, {}
        reshaped = set(changed)  # a child is part of its parent's shape
        for obj in changed.values():
            try:
                for subject in map(as_subject, api.thrown_on(obj)):
                    self.track(subject)
                while obj.parent:
                    obj = obj.parent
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
            elif (tracked.aimed_at | tracked.made_from) & reshaped:  # with their children
                tracked.forget_flights()
                tracked.is_touched = True
            else:
                tracked.forget_surroundings()
            if tracked.trial_target in reshaped:
                tracked.forget_trial()


watcher = SceneWatcher()
