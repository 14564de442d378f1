"""Ease the object out of the thrower's motion, and into the catcher's.

While its velocity changes steadily from a hand's to the arc's, the object falls behind that arc or
gains on it. So the arc is solved between ends that are moved by as much, and blends join it to the
hands. The blends meet the hands exactly wherever the ends are; moving them only keeps the speed
from overshooting.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...errors import ThrowError
from ...maths.vectors import across, length
from ...motion.blends import Blend
from ...motion.flight import Flight
from ...motion.segments import SpunArc
from ...motion.situation import Destination
from ...motion.spins.spin import Retimed
from ...notes import Note, Suggestion
from ...settings.declarations import SHORTEST_EASE, Settings
from ..first_arc import ArcSolver
from .switches import Switch, at_catch, at_release, is_catch

_ROUNDS = 3  # each at least halves the overshoot; a fixed number keeps the result continuous
_FASTEST_PACE = 1.5  # of the spin at a switch, so that it never runs backwards between them
_NO_SPIN = 1e-3  # radians a second


class Ease(NamedTuple):
    """The frames over which the object itself is eased at each end; 0 for not at all."""

    release: float
    catch: float

    @classmethod
    def of(cls, settings: Settings, target: Destination) -> "Ease":
        frames = max(settings.ease, SHORTEST_EASE) if settings.ease else 0.0
        return cls(release=frames, catch=frames if is_catch(settings, target) else 0.0)

    def room(self, flight: Flight) -> float:
        """Return the most frames for an end: a blend passes neither a bounce nor the other one."""
        arcs = np.diff(flight.joints)[[0, flight.arrival - 1]]
        is_shared = flight.arrival == 1 and all(self)
        return float(arcs[np.array(self) > 0].min() / (2 if is_shared else 1))

    def fits(self, flight: Flight) -> bool:
        return max(self) <= self.room(flight) + 1e-6


def make_room(solver: ArcSolver, ease: Ease) -> None:
    """Move the ends of the solver's arc by what the object loses to it while it is eased."""
    settings, half_frame = solver.settings, solver.clock.frame_time / 2
    worked = solver.start_shift, solver.end_shift
    for count in range(_ROUNDS + 1):
        try:
            flight = solver.flight(solver.solve(solver.target))
        except ThrowError:
            break
        if not ease.fits(flight):
            break
        worked = start, end = solver.start_shift, solver.end_shift
        if count == _ROUNDS:
            break
        if ease.release and not settings.thrower_control:
            start = at_release(flight).velocity_jump * ease.release * half_frame
        if ease.catch and not settings.catcher_control:
            end = -_catch(flight, solver).velocity_jump * ease.catch * half_frame
        if solver.course.via and not settings.lifts:  # nothing would bend it back to the via
            start, end = across(np.array([start, end]), flight.bow[2])
        solver.move_ends(start, end)
    # At the edge of its reach, an arc may exist only between the true ends.
    solver.move_ends(*worked)


def eased(flight: Flight, solver: ArcSolver, ease: Ease) -> Flight:
    """Return the flight with the blends that join it to the hands."""
    _check_length(flight, ease)
    flight = _retimed(flight, solver, ease)
    ends = []
    if ease.release:
        ends.append((flight.release_frame, ease.release, solver.start_shift, at_release(flight)))
    if ease.catch:
        ends.append((flight.land_frame, -ease.catch, solver.end_shift, _catch(flight, solver)))
    # With no hand and no spin, any turning at the release is its own keys', which play on.
    hands = [switch for _, span, _, switch in ends if span < 0 or flight.release.is_in_hand]
    turns = flight.sets_rotation or any(length(hand.held.spin) > _NO_SPIN for hand in hands)
    frame_time = flight.clock.frame_time
    blends = [Blend(f, span, -shift, at.velocity_jump * frame_time) for f, span, shift, at in ends]
    # Where the hand is eased, it takes on the flight's velocity, and only the spin is blended.
    thrower, catcher = solver.settings.thrower_control, solver.settings.catcher_control
    blends = [blend for blend in blends if not (thrower if blend.span > 0 else catcher)]
    swings = [Blend(f, span, 0.0, at.spin_jump * frame_time) for f, span, _, at in ends if turns]
    flight = replace(flight, blends=tuple(blends), swings=tuple(swings), sets_rotation=turns)
    return flight.extended(notes=solver.steering.eased_notes(flight))


def _catch(flight: Flight, solver: ArcSolver) -> Switch:
    """Return the catch, which is where it was aimed and not at the arc's shifted end."""
    pivot = flight.positions(flight.land_frame) - solver.end_shift
    return at_catch(flight, solver.target.destination, pivot)


def _retimed(flight: Flight, solver: ArcSolver, ease: Ease) -> Flight:
    """Let a tumble gather pace from the hand's, so that a swing is left only the other axes.

    Not where a bounce goes on from its rate, nor for a spin that follows the arc or the hand.
    """
    settings, first = solver.settings, flight.segments[0]
    is_tumble = settings.is_turned and settings.spin not in ("AIM", "INHERIT")
    if not is_tumble or settings.collides or not settings.ending_kind.stays:
        return flight
    assert isinstance(first, SpunArc)
    frame_time = flight.clock.frame_time
    start = ease.release * frame_time, _pace_of_hand(at_release(flight))
    end = ease.catch * frame_time, _pace_of_hand(_catch(flight, solver)) if ease.catch else 1.0
    spin = Retimed(first.spin, first.path.duration, start, end)
    return replace(flight, segments=(replace(first, spin=spin), *flight.segments[1:]))


def _pace_of_hand(switch: Switch) -> float:
    """Return the share of the flight's spin that the hand has about the same axis."""
    held, flying = switch.held.spin, switch.flying.spin
    if length(flying) < _NO_SPIN:
        return 1.0
    return min(max(float(held @ flying / (flying @ flying)), 0.0), _FASTEST_PACE)


def _check_length(flight: Flight, ease: Ease) -> None:
    if ease.fits(flight):
        return
    longest = math.floor(100 * (room := ease.room(flight)) + 1e-5) / 100
    longest = longest if room >= SHORTEST_EASE else 0.0
    template = (
        "The flight is too short to ease {ends} for {frames} frames; Ease must be at most "
        "{longest}, or give a longer flight."
    )
    ends = " and ".join(f"the {name}" for name, frames in ease._asdict().items() if frames)
    figures = {"ends": ends, "frames": max(ease), "longest": longest}
    raise ThrowError(Note("ease_too_long", template, Suggestion("ease", longest), **figures))
