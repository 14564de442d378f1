"""Solve without writing: once, or again and again for a preview."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from bpy.types import Scene

from ...core.collision.clearance import lowest_free
from ...core.motion.flight import Flight
from ...core.motion.situation import Release
from ...core.motion.takes import Landing
from ..data.blender_types import Target, Throwable
from ..data.refusals import refusal
from ..data.subjects import NOWHERE, Subject, as_subject
from ..data.unkeyed_moves import shown_frame
from ..data.world import current_frame, read_world, scene_of
from ..read.release import read_release
from ..read.sampling import Sampler, bare_matrix
from ..store.history import read_history
from ..store.record import Record
from ..store.untouched import untouched_among
from ..write.restore import stand_in
from .edit import first_from, is_on
from .planner import Planner, release_of
from .progress_meter import Progress
from .request import Request


@contextmanager
def _unthrown(
    subject: Subject, scene: Scene, frame: float, instead_of: float | None
) -> Iterator[tuple[Subject, Landing | None]]:
    """Yield a stand-in that moves as the subject would up to a new throw from the frame.

    With it comes the landing of the throw that the new one would replace.
    """
    old_frame = frame if instead_of is None else instead_of
    since = min(frame, old_frame)
    history = read_history(subject, scene, since)
    taken_out = history[first_from(history, since) :]
    is_replacing = bool(taken_out) and is_on(taken_out[0], old_frame)
    with stand_in(subject, taken_out, frame if is_replacing else None) as (mover, _):
        yield mover, taken_out[0].record.landing if is_replacing else None


@contextmanager
def _planning(
    subject: Subject, scene: Scene, request: Request
) -> Iterator[tuple[Planner, Release]]:
    with (
        _unthrown(subject, scene, request.frame, None) as (mover, landing),
        Sampler(scene) as sampler,
    ):
        request = replace(request, landing=landing)
        yield Planner(subject, request, sampler), release_of(subject, mover, sampler, request.frame)


def solve_once(subject: Subject, scene: Scene, request: Request) -> Flight:
    with _planning(subject, scene, request) as (planner, release):
        return planner.flight_with_impacts(release, clearance=True)


def lowest_free_height(subject: Subject, scene: Scene, request: Request) -> float:
    """Return the least Max Height, from the requested arc upward, that meets no obstacle."""
    if request.is_apex:
        raise refusal("apex_sets_height")
    if "via" in request.given:
        raise refusal("via_sets_height")
    if request.place is NOWHERE:
        raise refusal("velocity_sets_height")
    with _planning(subject, scene, request) as (planner, release):
        solve = partial(planner.flight, release, True, quick=True)
        return lowest_free(solve(), request.settings, solve)


class Draft:
    """An object on its release frame, read once so that many flights can be tried quickly.

    Make a new one when the object, its rig or its throws change, and after undo or a file load.
    A draft never steps the scene, so it sees simulated rigid bodies where they start.
    `instead_of` is the release frame of a stored throw that the draft would replace.
    """

    def __init__(self, obj: Throwable, frame: float | None = None, instead_of: float | None = None):
        self._subject = subject = as_subject(obj)
        self._scene = scene = scene_of(subject)
        frame = current_frame(scene) if frame is None else frame
        unthrown = partial(_unthrown, subject, scene, frame, instead_of)

        @contextmanager
        def unthrown_again() -> Iterator[tuple[Subject, Sampler]]:
            with unthrown() as (mover, _landing), Sampler(scene, may_step_scene=False) as sampler:
                yield mover, sampler

        with unthrown() as (mover, self._landing), Sampler(scene, may_step_scene=False) as sampler:
            self.release = release_of(subject, mover, sampler, frame, unthrown_again)

    def flight(
        self,
        target: Target | None = None,
        *,
        clearance: bool = False,
        quick: bool = False,
        progress: Progress | None = None,
        **settings: Any,
    ) -> Flight:
        """Solve for the target as it is now. Takes the arguments of `throw`, but for `frame`.

        `clearance` adds the obstacles and the contacts. `quick` leaves out a hull's landing, unless
        the last one still fits.
        """
        scene = self._scene
        request = Request.of(scene, target, settings | {"frame": self.release.frame})
        with Sampler(scene, may_step_scene=False) as sampler:
            request = replace(request, landing=self._landing, progress=progress)
            planner = Planner(self._subject, request, sampler)
            flight = planner.flight_with_impacts(self.release, clearance, quick)
        self._landing = flight.landing or self._landing
        return flight


class MemberDraft:
    """One throw of a volley, with its own spot and variation, which are not among its settings."""

    def __init__(self, subject: Subject, record: Record) -> None:
        self._subject, self._record, self._scene = subject, record, scene_of(subject)
        untouched = None if subject.owner.parent else untouched_among([subject]).get(subject)
        if untouched is None or record.is_body:
            self.release = Draft(subject.data, record.frame).release
            return
        # A stand-in would make Blender rebuild its graph, which among thousands takes too long.
        is_moved = untouched.is_moved(self._scene, shown_frame(self._scene))
        matrix = bare_matrix(subject) if is_moved else record.pose(0)
        world = read_world(self._scene)
        self.release = read_release(subject, lambda _: matrix, self._scene, world, record.frame)

    def flight(self) -> Flight:
        request = Request.again(self._record, self._subject, self._scene)
        with Sampler(self._scene, may_step_scene=False) as sampler:
            planner = Planner(self._subject, request, sampler)
            return planner.flight_with_impacts(self.release, clearance=False, quick=True)
