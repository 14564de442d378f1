"""The release and the catch: how the hand and the flight move there, and whether that pops."""

import math
from typing import NamedTuple

import numpy as np

from ...maths import quaternions
from ...maths.rates import angular_velocity, rate_after
from ...maths.vectors import Array, length
from ...motion.flight import Flight
from ...motion.segments import Segment
from ...motion.situation import Destination
from ...notes import POPS, Note, Suggestion, listed
from ...settings.declarations import Settings

_SEEN_SPEED = 1.5  # m/s; a smaller jump is not worth a warning
_SEEN_SPIN = math.tau  # radians a second
_SEEN_SHARE = 0.3  # of the faster side
USUAL_EASE = 3  # frames
_INSTANT = 1e-6  # of a segment


class Motion(NamedTuple):
    """A velocity and a spin, per second of playback."""

    velocity: Array  # of the pivot
    spin: Array


class Switch(NamedTuple):
    """The object's motion on the two sides of a release or a catch."""

    held: Motion
    flying: Motion

    @property
    def velocity_jump(self) -> Array:
        return self.held.velocity - self.flying.velocity

    @property
    def spin_jump(self) -> Array:
        return self.held.spin - self.flying.spin


def at_release(flight: Flight) -> Switch:
    velocity = flight.release.velocity_at(flight.pivot) + flight.drift
    return Switch(Motion(velocity, flight.release.spin), _flying(flight, 0, 0.0))


def at_catch(flight: Flight, catcher: Destination, pivot: Array) -> Switch:
    """Return the motion on both sides of the catch, where the pivot is at `pivot`."""
    frame, flying = flight.land_frame, _flying(flight, flight.arrival - 1, 1.0)
    if not catcher.moves:
        return Switch(Motion(np.zeros(3), np.zeros(3)), flying)
    matrix = catcher.matrix_at(frame)
    rate = rate_after(catcher.matrix_at, frame) / flight.clock.frame_time
    velocity = rate @ np.linalg.pinv(matrix) @ [*pivot, 1.0]
    return Switch(Motion(velocity[:3], angular_velocity(matrix, rate)), flying)


def _flying(flight: Flight, index: int, share: float) -> Motion:
    """Return the motion at a share of a segment's duration."""
    segment, pace = flight.segments[index], flight.pace(index, share)
    velocity = segment.path.velocity_at(share * segment.path.duration)
    return Motion(velocity * pace, _spin(segment, share) * pace)


def _spin(segment: Segment, share: float) -> Array:
    start, duration = min(share, 1 - _INSTANT), segment.path.duration
    before, after = segment.rotation(np.array([start, start + _INSTANT]) * duration)
    return np.asarray(2 * quaternions.between(before, after)[1:] / (_INSTANT * duration))


def is_catch(settings: Settings, target: Destination) -> bool:
    """Tell a catch from a blade that sticks in its target, which should stop dead."""
    strikes = settings.touches_with_tip and not target.is_bone
    sinks = settings.depth is not None or settings.quiver > 0
    return settings.ending_kind.follows_target and not (strikes or sinks)


def pop_notes(flight: Flight, settings: Settings, target: Destination) -> list[Note]:
    """Warn of a jump in velocity or spin, where something like a hand lets go or catches."""
    switches = {}
    if flight.release.is_in_hand:
        switches["release"] = at_release(flight)
    is_hand = target.is_bone or target.moves
    if is_hand and is_catch(settings, target) and not settings.touches_with_tip:
        switches["catch"] = at_catch(flight, target, flight.positions(flight.land_frame))
    notes = (_pop_note(flight, name, switch) for name, switch in switches.items())
    return [note for note in notes if note]


def _pop_note(flight: Flight, name: str, switch: Switch) -> Note | None:
    (held, flying), metres = switch, flight.world.metres
    speed = _seen_jump(held.velocity * metres, flying.velocity * metres, _SEEN_SPEED)
    spin = _seen_jump(held.spin, flying.spin, _SEEN_SPIN)
    jumps = {
        "its velocity jumps by {speed:speed:1}": speed,
        "its spin jumps by {turns} turns/s": spin,
    }
    if not (seen := [text for text, jump in jumps.items() if jump]):
        return None
    # Easing the other end may come with it, so half of the shorter arc is sure to fit.
    frames = min(USUAL_EASE, math.floor(2 * np.diff(flight.joints)[: flight.arrival].min()) / 4)
    template = f"At the {name} {listed(seen)}; to blend that, give Ease (ease={{frames}})."
    figures = {"speed": speed / metres, "turns": round(spin / math.tau, 1), "frames": frames}
    return Note(POPS[name], template, Suggestion("ease", frames), **figures)


def _seen_jump(one: Array, other: Array, least: float) -> float:
    jump = length(one - other)
    return jump if jump > max(least, _SEEN_SHARE * max(length(one), length(other))) else 0.0
