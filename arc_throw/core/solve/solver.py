"""From the settings and what was read of the scene to a `Flight`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..collision.ball import Motion
from ..collision.bodies import Body, Surroundings
from ..collision.bounce_to_rest import bounce_to_rest, centre_on_arrival, restless_supports
from ..curves.flight_samples import check_spin_rate
from ..maths.vectors import triple, unit
from ..motion.flight import Flight
from ..motion.free_spin import FreeSpin
from ..motion.segments import with_spin_limit
from ..motion.situation import UNVARIED, Destination, Release, Variation, World
from ..motion.spin import final_spin
from ..notes import Note, Suggestion
from ..settings.declarations import EARTH_GRAVITY, MAX_FRAMES, MAX_TURNS, Settings
from .endings.simulate import handed_over
from .first_arc import POINT_RADIUS, Lander
from .trick_shots import TrickShot

_FASTEST_KEYED_ROLL = 2.0  # turns in a frame
_NOTICED_LEAN = math.radians(30)


def solve_flight(
    settings: Settings,
    world: World,
    release: Release,
    destination: Destination,
    colliders: Callable[[float], Sequence[Body]] = lambda _frame: (),
    variation: Variation = UNVARIED,
) -> Flight:
    """Solve a throw. The destination is the target or, with `settings.apex`, the apex."""
    flight = _Solver(Lander(settings, world, release, destination, variation), colliders).solve()
    check_spin_rate(flight)
    per_frame = abs(flight.turns) / float(flight.joints[1] - flight.release_frame)
    notes = timing_notes(world, flight.release_frame, flight.end_frame, per_frame)
    notes += gravity_notes(settings, world)
    if isinstance(flight.spin, FreeSpin) and flight.spin.lean > _NOTICED_LEAN:
        template = (
            "To land that way, it starts turning {degrees}° off the Spin Axis; "
            "other Turns may stay nearer."
        )
        notes.append(Note("spin_leans", template, degrees=round(math.degrees(flight.spin.lean))))
    return replace(flight, notes=(*flight.notes, *notes)) if notes else flight


class _Solver:
    """Puts a flight together from its first arc and what comes before and after the target."""

    def __init__(self, lander: Lander, colliders: Callable[[float], Sequence[Body]]) -> None:
        self.lander, self.settings, self._colliders = lander, lander.settings, colliders
        self.release, self.world = lander.release, lander.world
        self.geometry: Surroundings | None = None

    def _geometry(self, frame: float) -> Surroundings:
        """Return the colliders, as they stand on the frame for which they were first needed."""
        self.geometry = self.geometry or Surroundings(self._colliders(frame))
        return self.geometry

    def solve(self) -> Flight:
        settings = self.settings
        if settings.is_trick_shot:
            flight = TrickShot(self.lander, self._geometry(self.release.frame)).solve()
        else:
            flight = self._direct()
        if settings.ending == "BOUNCE":
            flight = self._bounce_on(flight)
        if self.lander.contact.is_ball:
            flight = self._as_a_ball(flight)
        if settings.ending == "SIMULATE":
            bodies = self._geometry(flight.land_frame).bodies
            flight = handed_over(flight, _final_motion(flight), settings, bodies)
        return flight

    def _direct(self) -> Flight:
        whole_frames = self.settings.whole_frames
        arc, spin = self.lander.solve(whole_frames)
        if self.settings.ending == "BOUNCE" and self.settings.apex is None:
            # A target on the floor means the floor there, not a ball half sunk into it.
            end, whence = arc.position(arc.duration), -unit(arc.velocity_at(arc.duration))
            geometry = self._geometry(self.lander.frame_after(arc.duration))
            target, radius = self.lander.target(arc.duration)[:3, 3], self.lander.radius
            self.lander.nudge = centre_on_arrival(geometry, target, end, radius, whence) - end
            if self.lander.nudge.any():
                arc, spin = self.lander.solve(whole_frames)
        return self.lander.flight(arc, spin)

    def _bounce_on(self, flight: Flight) -> Flight:
        budget = (MAX_FRAMES - (flight.land_frame - flight.release_frame)) * self.world.frame_time
        ball = self.lander.ball(flight.arc.gravity, flight.arc)
        legs, why = bounce_to_rest(
            ball, self._geometry(flight.land_frame), _final_motion(flight), budget
        )
        return replace(
            flight,
            legs=(*flight.legs, *legs),
            snaps_to_frames=self.settings.whole_frames,
            notes=(*flight.notes, *([Note("cut_short", why)] if why else [])),
        )

    def _as_a_ball(self, flight: Flight) -> Flight:
        """Key the spin that the contacts gave it, as far as keys can hold that."""
        shape, notes = self.release.shape, list(flight.notes)
        limit = math.tau * _FASTEST_KEYED_ROLL / self.world.frame_time
        sweep = sum(min(leg.fastest_spin, limit) * leg.path.duration for leg in flight.legs)
        if sweep > math.tau * MAX_TURNS:
            limit = math.tau * MAX_TURNS / sum(leg.path.duration for leg in flight.legs)
        if shape.radius <= POINT_RADIUS:
            limit = 0.0
        elif any(leg.fastest_spin > limit for leg in flight.legs):
            text = "It spins too fast for keys in places, and is keyed turning more slowly."
            notes.append(Note("spin_slowed", text))
        template = '"{name}" moves or deforms, but is bounced on as if it stood still.'
        geometry = self._geometry(flight.land_frame)
        for name in restless_supports(flight, geometry, self.lander.radius):
            notes.append(Note("collider_moves", template, name=name))
        if limit and not shape.is_ball:
            template = (
                "It bounces as a ball of radius {radius} m; for its true shape, use the ending "
                "SIMULATE."
            )
            simulate = Suggestion("ending", "SIMULATE")
            notes.append(Note("not_a_ball", template, simulate, radius=shape.radius))
        return replace(
            flight,
            legs=tuple(with_spin_limit(flight.legs, limit)),
            sets_rotation=flight.sets_rotation or limit > 0,
            notes=tuple(notes),
        )


def _final_motion(flight: Flight) -> Motion:
    path = flight.legs[-1].path if flight.legs else flight.arc
    spin = flight.legs[-1].final_spin if flight.legs else final_spin(flight.spin, path.duration)
    return Motion(*path.state(float(path.duration)), triple(spin))


def timing_notes(world: World, start: float, end: float, turns_per_frame: float) -> list[Note]:
    notes = []
    first, last = world.frame_range
    if start < first or end > last:
        template = (
            "The throw runs from frame {start} to {end}, outside the scene's range of {first} to "
            "{last}."
        )
        frames = {"start": start, "end": round(end, 2), "first": first, "last": last}
        notes.append(Note("out_of_range", template, **frames))
    if turns_per_frame >= 0.5 - 1e-9:
        template = (
            "It makes {turns} turns in a frame; from half a turn, viewers and exporters that "
            "sample each frame lose the direction."
        )
        notes.append(Note("spin_aliases", template, turns=turns_per_frame))
    return notes


def gravity_notes(settings: Settings, world: World) -> list[Note]:
    """Warn if gravity is about right for metres, in a scene whose unit is something else."""
    is_timed = settings.apex_time is not None or settings.land_frame is not None
    used = world.gravity * settings.gravity_scale
    if not used or 0.5 <= world.metres <= 2 or (is_timed and settings.max_height is not None):
        return []
    if abs(math.log(used / EARTH_GRAVITY)) >= abs(math.log(used * world.metres / EARTH_GRAVITY)):
        return []
    meant = EARTH_GRAVITY / (world.gravity * world.metres)
    template = (
        "Blender's gravity ignores the Unit Scale of {unit}, so it is {gravity} m/s² here; for "
        "the Earth's, set Gravity Scale to {meant} (gravity_scale={meant})."
    )
    figures = {"unit": world.metres, "gravity": used * world.metres, "meant": meant}
    return [Note("unit_scale", template, Suggestion("gravity_scale", meant), **figures)]
