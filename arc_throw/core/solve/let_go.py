"""The first arc of a throw with no target: from a given velocity to the first surface."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..collision.bodies import Body, boxes_of, lowest_level
from ..collision.touch.first_touch import Meeting, Sweep, first_touch
from ..collision.touch.hull_gaps import Outline
from ..errors import ThrowError
from ..maths import quaternions
from ..maths.vectors import across, length, triple
from ..motion.clock import SHORTEST_FLIGHT, Clock
from ..motion.flight import Flight
from ..motion.paths.forces import Path
from ..motion.segments import SpunArc
from ..motion.spins.free_spin import FreeSpin
from ..motion.spins.spin import NoSpin, Spin, Tumble
from ..notes import Note, Suggestion
from ..settings.declarations import LAST_FRAME, MAX_FRAMES, MAX_TURNS
from .first_arc import ArcSolver
from .time_limits import check_duration, deadline_of

NO_SURFACE = "no_surface"  # the kind of note that says that it arrives nowhere
_HURRY = 1.5
_MOST_ROUNDS = 5
_HOP = 0.15  # seconds; the rise that is suggested for an object that lies on something


class LetGo:
    def __init__(self, solver: ArcSolver) -> None:
        self._solver, settings, release = solver, solver.settings, solver.release
        self._given = np.array(settings.velocity or (0.0, 0.0, 0.0))
        velocity = self._given * solver.factor
        velocity += settings.inherit * release.velocity_at(solver.centre)
        if settings.is_body:
            velocity += settings.inherit * release.character.drift / solver.clock.frame_time
        self._path = solver.force.launch(solver.start, velocity)

    def solve(self) -> Flight:
        solver, notes = self._solver, []
        if (deadline := deadline_of(solver.settings.land_frame, solver.clock)) is not None:
            return self._flight(deadline, self._spin(deadline))
        bodies = solver.colliders(solver.release.frame)
        met, spin = self._arrival(bodies, solver.arrivals)
        if met.body is None:
            return self._to_end_of_scene()
        if met.blocked_by or met.time < SHORTEST_FLIGHT * solver.clock.frame_time:
            raise ThrowError(self._blocked(met.body.name, met.blocked_by))
        whole = float(solver.arrivals.whole_duration(met.time))
        if solver.settings.whole_frames and met.body.motion:
            # Played faster or slower, it finds a moving surface somewhere else.
            for _ in range(_MOST_ROUNDS):
                frame_time = solver.clock.frame_time * met.time / whole
                again = self._arrival(bodies, solver.arrivals._replace(frame_time=frame_time))
                met, spin = again if again[0].body and again[0].time else (met, spin)
        for name in met.passed:
            template = (
                'It sinks through "{name}", which carried it; give a Velocity that takes it '
                "clear, or let it go past the edge."
            )
            notes.append(Note("through_carrier", template, name=name))
        return self._flight(met.time, spin, whole).extended(notes=notes)

    def _flight(self, duration: float, spin: Spin, whole: float | None = None) -> Flight:
        solver, path = self._solver, self._path.lasting(duration)
        check_duration(duration, solver.arrivals)
        if solver.settings.whole_frames:
            whole = whole or float(solver.arrivals.whole_duration(duration))
            pace = duration / whole
            path = solver.force.sped_up(pace).launch(path.start, path.velocity * pace, whole)
            spin = _fitted(spin, 1.0, whole) or self._spin_on(path)
        return solver.flight(SpunArc(path, spin))

    def _to_end_of_scene(self) -> Flight:
        frame, last = self._solver.release.frame, self._solver.world.frame_range[1]
        if last < frame + SHORTEST_FLIGHT:
            template = "It meets no surface, and the scene has ended by then; give a Land Frame."
            later = Suggestion("land_frame", math.ceil(frame + 1 / self._solver.clock.frame_time))
            raise ThrowError(Note(NO_SURFACE, template, later))
        clock = self._solver.arrivals
        duration = clock.seconds(min(last, math.floor(frame + MAX_FRAMES)))
        duration = max(duration, SHORTEST_FLIGHT * clock.frame_time)
        flight = self._flight(duration, self._spin(duration))
        template = (
            "It meets no surface, and flies on until frame {frame}; put a mesh in its way, or give "
            "a Land Frame."
        )
        return flight.extended(notes=[Note(NO_SURFACE, template, frame=flight.end_frame)])

    def _blocked(self, name: str, depth: float) -> Note:
        template = (
            'It is let go against "{name}" and has no room to fly; move it clear, give a Velocity '
            'away from it, or leave "{name}" out of the Colliders.'
        )
        up, climb = self._path.up, float(self._path.velocity @ self._path.up)
        gravity = self._path.gravity
        lack = math.sqrt((_HOP * gravity) ** 2 + 2 * gravity * depth) - climb
        hop = Suggestion("velocity", triple((self._given + up * lack).round(2)))
        return Note("no_room", template, hop if lack > 0 else None, name=name)

    def _spin(self, duration: float) -> Spin:
        return self._spin_on(self._path.lasting(duration))

    def _spin_on(self, path: Path) -> Spin:
        travel = across(path.position(path.duration) - path.start, path.up)
        return self._solver.contact.spins.choose(path, travel, quaternions.IDENTITY)

    def _arrival(self, bodies: Sequence[Body], clock: Clock) -> tuple[Meeting, Spin]:
        """Return the first touch, and the spin that lasts until then."""
        solver, shape = self._solver, self._solver.release.shape
        if not bodies:
            return Meeting(math.inf), NoSpin()
        outline = Outline.of(shape, solver.contact.pivot, solver.contact.is_ball)
        path, limit = self._path, self._search_time(bodies, outline)

        def touch(spin: Spin, lasts: float, pace: float = 1.0) -> Meeting:
            """Search with a spin that is played at a pace, and holds its last pose."""
            rate = pace * math.tau * abs(float(spin.turns)) / lasts
            way = Sweep(outline, path, lambda t: spin.at(np.minimum(t * pace, lasts)), rate, clock)
            return first_touch(way, bodies, limit)

        if solver.settings.spin in ("NONE", "INHERIT"):
            met = touch(self._spin(limit), limit)
            return met, self._spin(met.time) if met.body and met.time else NoSpin()
        # Turns are shared out over the flight, whose length depends on the pose that they end in.
        # A hurried spin is in that pose before it arrives.
        spin: Spin = NoSpin()
        met, lasts = touch(spin, limit), limit
        for count in range(_MOST_ROUNDS):
            if met.body is None or met.blocked_by or not met.time:
                return met, NoSpin()
            lasts = met.time
            met = touch(spin := self._spin(lasts), lasts, _HURRY if count == 0 else 1.0)
            if count and met.time <= lasts + 1e-6:
                break
        if met.body is None:
            return met, spin
        # A corner may swing into the surface before the turns are complete.
        time = min(met.time, lasts)
        return met._replace(time=time), _fitted(spin, time / lasts, time) or spin

    def _search_time(self, bodies: Sequence[Body], outline: Outline) -> float:
        """Return the time after which it is below all that stands still, or the scene is over."""
        solver, up = self._solver, self._path.up
        clock, frame = solver.clock, solver.release.frame
        scene = max(clock.seconds(solver.world.frame_range[1]), clock.frame_time)
        lowest = min(lowest_level(boxes_of(bodies), up), float(self._path.start @ up))
        level = lowest - outline.radius - length(outline.centre)
        fall = self._path.time_down_to(level) if self._path.gravity else None
        time = scene if fall is None else fall + clock.frame_time
        if any(body.motion for body in bodies):
            time = max(time, scene)
        if solver.settings.spin == "INHERIT":
            time = min(time, 0.99 * math.tau * MAX_TURNS / (length(solver.release.spin) or 1e-9))
        return float(min(time, clock.seconds(min(frame + MAX_FRAMES, LAST_FRAME + 1))))


def _fitted(spin: Spin, share: float, duration: float) -> Spin | None:
    """Return the first share of a spin, played over a duration; None if it follows the path."""
    if isinstance(spin, Tumble):
        angle, swing = spin.angle * share, spin.swing_angle * share
        return replace(spin, angle=angle, swing_angle=swing, duration=duration)
    return spin.first(share, duration) if isinstance(spin, FreeSpin) else None
