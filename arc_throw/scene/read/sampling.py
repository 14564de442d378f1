"""World matrices on any frame, without stepping the user's scene."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import ID, CopyTransformsConstraint, Depsgraph, FCurve, Object, Scene

from ...core.maths.vectors import Array
from ..data.animation import driver_variables, drivers_on, is_animated
from ..data.blender_types import not_none
from ..data.dependencies import ancestors, closure, drivers_read_scene, is_bare, is_inert
from ..data.simulation import is_simulated, simulation_cache
from ..data.subjects import Subject
from ..data.time_dependence import is_instanced_by_parent
from ..data.world import current_frame, key_scale
from .meshes import as_array

SCRATCH_NAME = ".Arc Throw Scratch"

Track = Callable[[float], Array]


def _set_frame(scene: Scene, frame: float) -> None:
    scene.frame_set(math.floor(frame), subframe=frame - math.floor(frame))


class Sampler(ExitStack):
    """Evaluates subjects in a scratch scene, which pulls in only what they depend on.

    Tracks work until the sampler is closed.
    """

    def __init__(self, scene: Scene, *, may_step_scene: bool = True) -> None:
        super().__init__()
        self.scene, self._may_step_scene = scene, may_step_scene
        self.steps_scene = False  # once true, evaluated meshes may be freed at any sample
        self._scratch: Any = None
        self._temporary: list[ID] = []
        self._shown: dict[Object, Object] = {}
        self._scratch_frame: float | None = None
        self._home_frame: float | None = None
        self._simulated_to = -math.inf

    def track(
        self, subject: Subject, frame: float | None = None, in_scratch: bool = False
    ) -> Track:
        """Return the subject's matrix by frame.

        Give `frame` if only the time up to it matters. With `in_scratch`, the user's scene is
        never stepped, even for a simulation.
        """
        sources = [] if is_inert(subject) else closure(subject)
        key_frame = None if frame is None else frame * key_scale(self.scene)
        simulated = any(is_simulated(source, self.scene, key_frame) for source in sources)
        needs_scene = simulated or drivers_read_scene(sources)
        if needs_scene and self._may_step_scene and not in_scratch:
            self.steps_scene = True
            return _remembering(lambda at: self._from_scene(subject, at, simulated))
        if not sources or is_bare(subject):
            matrix = bare_matrix(subject)
            return lambda _frame: matrix
        # A constraint makes Blender evaluate its target even if that is hidden.
        probe = self.link(bpy.data.objects.new(SCRATCH_NAME, None), temporary=True)
        follow = cast(CopyTransformsConstraint, probe.constraints.new("COPY_TRANSFORMS"))
        follow.target, follow.subtarget = subject.owner, subject.bone
        return _remembering(
            lambda at: as_array(probe.evaluated_get(self.evaluate(at)).matrix_world)
        )

    @contextmanager
    def temporary_track(self, subject: Subject, frame: float) -> Iterator[Track]:
        """Yield a track that later samples need not pay for, with all that it depends on."""
        count = len(self._temporary)
        yield self.track(subject, frame)
        for probe in self._temporary[count:]:
            if probe != self._scratch:
                self._scratch.collection.objects.unlink(probe)

    def link(self, obj: Object, temporary: bool = False) -> Object:
        """Put an object in the scratch scene. A temporary one is deleted with it."""
        if self._scratch is None:
            self._scratch = bpy.data.scenes.new(SCRATCH_NAME)
            # Together, as Blender searches the whole file at each removal.
            self._temporary.append(self._scratch)
            self.callback(bpy.data.batch_remove, self._temporary)
            self._scratch.render.fps = self.scene.render.fps
            self._scratch.render.fps_base = self.scene.render.fps_base
        self._temporary += [obj] * temporary
        self._scratch.collection.objects.link(obj)
        self._scratch_frame = None
        return obj

    def link_copy(self, obj: Object) -> Object:
        """Put a copy in the scratch scene, which is hidden only when its animation hides it."""
        copy = not_none(obj.copy())
        copy.hide_viewport = False
        self.link(copy, temporary=True)
        variables = driver_variables(drivers_on(copy))
        for target in (target for variable in variables for target in variable.targets):
            # The user's scene stays on the playhead's frame.
            if target.id == self.scene and target.data_path.startswith(("frame_c", "frame_f")):
                target.id = self._scratch
        return copy

    def show(self, objects: Iterable[Object]) -> dict[Object, Object]:
        """Put objects in the scratch scene, parents first, so that they show on every frame.

        Return each by what stands for it there: Blender skips a hidden one, so that is copied.
        """
        copies: dict[Object | None, Object] = {}
        originals = {}
        for obj in objects:
            if obj in self._shown:
                originals[self._shown[obj]] = obj
                continue
            instancer = copies.get(obj.parent) if is_instanced_by_parent(obj) else None
            if not (obj.hide_viewport or instancer or is_animated(obj, "hide_viewport")):
                originals[self.link(obj)] = obj
                continue
            copies[obj] = copy = self.link_copy(obj)
            originals[copy] = obj
            if instancer:
                copy.parent = instancer
            if copy.animation_data:
                # A driver overrules keys and strips.
                copy.driver_remove("hide_viewport")
                not_none(cast(FCurve, copy.driver_add("hide_viewport")).driver).expression = "0"
        self._shown |= {obj: stand_in for stand_in, obj in originals.items()}
        return originals

    def evaluate(self, frame: float) -> Depsgraph:
        """Return the scratch scene's dependency graph on a frame of the timeline."""
        if frame != self._scratch_frame:
            _set_frame(self._scratch, frame * key_scale(self.scene))
            self._scratch_frame = frame
        # Asking the context for it would make it write its results onto the user's objects.
        return cast(Depsgraph, self._scratch.view_layers[0].depsgraph)

    def _from_scene(self, subject: Subject, frame: float, simulated: bool) -> Array:
        """Return its matrix by stepping the user's scene, as only that runs the simulation."""
        scene = self.scene
        if self._home_frame is None:
            self._home_frame = current_frame(scene)
            self.callback(_set_frame, scene, self._home_frame)
        if simulated:
            points = simulation_cache(scene)
            first = int(max(self._simulated_to + 1, points.frame_start))
            last = min(math.ceil(frame), points.frame_end)
            for step in range(first, last + 1):
                scene.frame_set(step)
            self._simulated_to = max(self._simulated_to, last)
        _set_frame(scene, frame)
        matrix = subject.owner.matrix_world
        return as_array(matrix @ subject.pose_bone.matrix if subject.bone else matrix)


def matrix_on(subject: Subject, scene: Scene, frame: float) -> Array:
    """Return the subject's world matrix on one frame."""
    with Sampler(scene, may_step_scene=False) as sampler:
        return sampler.track(subject)(frame)


def _remembering(track: Track) -> Track:
    cached = cache(track)
    # Blender's time is single precision, so nearer frames than that are the same frame.
    return lambda frame: cached(float(np.float32(frame)))


def bare_matrix(subject: Subject) -> Array:
    # matrix_world is stale until Blender next updates, as right after a script sets a location.
    matrix = np.eye(4)
    for link in (subject, *ancestors(subject)):
        matrix = np.array(link.owner.matrix_basis) @ matrix
        if link.owner.parent:
            matrix = np.array(link.owner.matrix_parent_inverse) @ matrix
    return matrix
