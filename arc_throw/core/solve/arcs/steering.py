"""Steer the first arc by its `curve` or through its `via`, and refuse a bend that no spin gives."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import cast

import numpy as np

from ...errors import ThrowError
from ...maths.roots import bisect, fixed_point, golden_minimum
from ...maths.vectors import Array, cross, length, lengths, triple, unit
from ...motion.clock import Clock
from ...motion.flight import Flight
from ...motion.paths.air import AirArc, Drag
from ...motion.paths.forces import Force, Path
from ...motion.segments import SpunArc
from ...motion.situation import Destination
from ...motion.time_warp import TimeWarp, WarpedTime
from ...notes import Note, Suggestion
from ...settings.declarations import ARC_SETTINGS, MAX_LIFT, SETTINGS, Settings
from .bends import Bend, Bent, Bow, Past, bows
from .refusals import other_arc, require_gravity, with_offer
from .rule import Rule
from .via import Via, time_abreast

_MET = 5e-4  # m
_SHARES = 0.999, 0.7, 0.45, 0.25  # of the most spin or tilt
_MARGINS = 0.01, 0.03, 0.1, 0.3, 1.0  # by which a bent arc may need more than a straight one
_LOOKS = 100  # along an eased flight, for where it is nearest to the via
_STRAIGHT = Suggestion("curve", None)
_NEAR_THE_LINE = 0.05  # m; with no lift, a via this far off is still passed, with a warning

Solve = Callable[[Rule, Force, Bend | None], SpunArc]
Bowed = Callable[[Settings], SpunArc | None]  # the arc with the Curve, if there is one


@dataclass
class Steering:
    """Solves the first arc for its Curve or its Via."""

    settings: Settings
    via: Destination | None
    clock: Clock
    warp: TimeWarp
    metres: float  # in one unit
    notes: list[Note] = field(default_factory=list, init=False)  # about the last arc
    _passed: Array | None = field(default=None, init=False)  # where the via was by then

    def curved(self, solve: Solve, rule_of: Callable[[Settings], Rule], force: Force) -> SpunArc:
        rule = rule_of(self.settings)
        if (curve := self.settings.curve) is None or not (force.gravity or rule.derives_gravity):
            return solve(rule, force, None)

        def bowed(curve: float, force: Force, settings: Settings = self.settings) -> SpunArc | None:
            own = rule_of(replace(settings, curve=curve))
            return _if_real(lambda: solve(own, force, Bow(curve)))

        if found := bowed(curve, force):
            self.notes = _snaking(cast(AirArc, found.path), curve, self.metres)
            return found
        arcs = _hardest(partial(solve, rule, force), curve, self.settings.glides)
        furthest = (curve + Bow(curve).miss(arc) for arc in arcs)
        offers = (math.trunc(1000 * part * bow) / 1000 for bow in furthest for part in (0.999, 0.8))
        try:
            most = next((each for each in offers if bowed(each, force)), None)
        except ThrowError as unbent:
            raise ThrowError(self._with_room(unbent.note, partial(bowed, curve, force))) from None
        # A speed that barely reaches the target in a straight line leaves none to bend with.
        speed = None if most else self.settings.speed
        if speed and (faster := self._arc_past("speed", speed, 1, partial(bowed, curve, force))):
            raise ThrowError(faster)
        if most is None:
            raise ThrowError(Note("too_curved", "No such curve reaches it; drop Curve.", _STRAIGHT))
        lift = self._lift_for(partial(bowed, curve), force)
        template = "No {means} bends it {curve:length}; the nearest Curve is {most:length}{remedy}."
        means = "tilt" if self.settings.glides else "spin"
        figures = {"means": means, "curve": curve, "most": most, "lift": lift, "remedy": _or(lift)}
        raise ThrowError(Note("too_curved", template, Suggestion("curve", most), **figures))

    def _with_room(self, unbent: Note, bowed: Bowed) -> Note:
        """Turn the refusal of even a straight flight into one whose offer leaves room to bend."""
        if not unbent.suggestion or unbent.suggestion.setting not in ARC_SETTINGS:
            return unbent
        name, limit = unbent.suggestion
        if not isinstance(limit, float | int) or (given := getattr(self.settings, name)) is None:
            return unbent
        text = "This {label} does not reach the target, and none near it bends so far; drop Curve."
        hopeless = Note("too_curved", text, _STRAIGHT, label=SETTINGS[name].label)
        return self._arc_past(name, limit, limit - given, bowed) or hopeless

    def _arc_past(self, name: str, limit: float, side: float, bowed: Bowed) -> Note | None:
        """Return a refusal that offers a value on one side of a limit, if any there bends."""
        size = {"land_frame": limit - self.clock.start, "angle": 1.0}.get(name, limit)
        for margin in _MARGINS:
            value = limit + math.copysign(margin * size, side)
            shown = math.degrees(value) if name == "angle" else value
            note = other_arc("With this Curve, the target is out of reach", name, shown)
            if note.suggestion and bowed(with_offer(self.settings, note.suggestion)):
                return note
        return None

    def through_via(
        self, solve: Solve, force: Force, start: Array, end: Array, moves: bool
    ) -> SpunArc:
        """Return the arc through the via. `end` is a guess at the arrival, if that `moves`."""
        via, tried = self.via, []
        assert via
        require_gravity(self.settings, force.gravity)

        def through(
            places: Array, force: Force, bend: Bend | None, point: Array | None = None
        ) -> SpunArc:
            point, arrival = places[:3] if point is None else point, places[3:]
            return solve(Via(force.gravity, point - start, arrival - start, force.up), force, bend)

        def places_after(places: Array) -> Array:
            arc = self._past(partial(through, places), force, places[:3], start, places[3:])
            tried.append(arc)
            time = np.asarray(time_abreast(arc.path, places[:3]))
            frame = self.clock.frames(WarpedTime(self.warp, [arc], 1).played(time)[0])
            return np.r_[via.matrix_at(float(frame))[:3, 3], arc.path.position(arc.path.duration)]

        first = np.r_[via.matrix_at(float(self.clock.start))[:3, 3], end]
        precision = 1e-4 / self.metres if moves or via.moves else math.inf
        places, is_met = fixed_point(places_after, first, precision)
        if not is_met:
            template = '"{name}" moves so that no flight passes it on the way; give a fixed Via.'
            raise ThrowError(Note("via_out_of_reach", template, name=via.name))
        notes, self._passed = self._beside(tried[-1].path, places[:3]), places[:3]
        self.notes = [] if self.settings.ease else notes  # `eased_notes` measures it then
        return tried[-1]

    def eased_notes(self, flight: Flight) -> list[Note]:
        """Warn if the flight, once it is eased, misses the via."""
        if (point := self._passed) is None:
            return []
        frames, step = np.linspace(flight.release_frame, flight.land_frame, _LOOKS, retstep=True)
        near = frames[1 + lengths(flight.positions(frames[1:-1]) - point).argmin()]

        def gap_on(frame: float) -> float:
            return length(flight.positions(frame) - point)

        gap = gap_on(golden_minimum(gap_on, near - step, near + step, 1e-4))
        if gap * self.metres <= _MET:
            return []
        template = (
            "With this Ease it passes {gap:length:3} from Via; give less, or keep Via on the line "
            "and away from the hands."
        )
        return [Note("via_off_line", template, Suggestion("ease", 0.0), gap=gap)]

    def _past(
        self, solve: Callable[..., SpunArc], force: Force, point: Array, start: Array, end: Array
    ) -> SpunArc:
        """Return the arc that passes the point or, with no lift, abreast of it."""
        if not self.settings.lifts:
            return solve(force, None)
        if found := _if_real(lambda: solve(force, Past(point))):
            return found
        side = float((point - start) @ cross(force.up, end - start))
        hardest = next(_hardest(partial(solve, force), side, self.settings.glides))
        passed = hardest.position(time_abreast(hardest, point))
        # A nearer point makes another arc, which may in turn bend a little less.
        spares = (0.02 / self.metres + share * length(passed - point) for share in (0, 0.1, 0.3))
        points = [passed + spare * unit(passed - point) for spare in spares]
        nearer = next((p for p in points if _if_real(partial(solve, force, Past(p), p))), points[0])
        lift = self._lift_for(lambda lifted: _if_real(lambda: solve(lifted, Past(point))), force)
        way_out = Suggestion("lift", lift) if lift else Suggestion("via", triple(nearer))
        template = "No bend reaches Via; move it {gap:length:2} nearer to the line{remedy}."
        figures = {"gap": length(nearer - point), "lift": lift, "remedy": _or(lift)}
        raise ThrowError(Note("too_curved", template, way_out, **figures))

    def _beside(self, arc: Path, point: Array) -> list[Note]:
        """Return a warning if it just misses the via, and refuse if it misses by more."""
        passed = arc.position(time_abreast(arc, point))
        if (gap := length(passed - point)) * self.metres <= _MET:
            return []
        template = (
            "It passes {gap:length:3} beside Via; move that onto the line or, so that spin can "
            "bend it, give a Terminal Speed and no other Spin."
        )
        note = Note("via_off_line", template, Suggestion("via", triple(passed)), gap=gap)
        if gap * self.metres > _NEAR_THE_LINE:
            raise ThrowError(note)
        return [note]

    def _lift_for(self, solve: Callable[[Force], SpunArc | None], force: Force) -> float | None:
        """Return about the least factor on the lift that allows a bend, if any does."""
        assert isinstance(force, Drag)
        lift = force.lift
        assert lift

        def allows(factor: float) -> bool:
            return solve(replace(force, lift=lift.times(factor))) is not None

        low = max(self.settings.lift, 0.5)
        while low < MAX_LIFT and not allows(high := min(2 * low, MAX_LIFT)):
            low = high if not self.settings.glides else MAX_LIFT  # more only makes a disc soar
        if low >= MAX_LIFT:
            return None
        least = math.ceil(10 * bisect(allows, low, high, 0.05 * low)) / 10
        return least if allows(least) else high


def _snaking(arc: AirArc, curve: float, metres: float) -> list[Note]:
    """Warn if a disc's own turn and fade, or the wind, bow it further than was asked."""
    left, right = bows(arc)
    if max(left, right) <= abs(curve) + 10 * _MET / metres:
        return []
    template = (
        "It cannot fly so straight, and bows {left:length:2} left and {right:length:2} right."
    )
    return [Note("snakes", template, left=left, right=right)]


def _if_real(solve: Callable[[], SpunArc]) -> SpunArc | None:
    """Return the arc, unless it is refused or takes more than the most spin or tilt."""
    with suppress(ThrowError):
        found = solve()
        if not isinstance(found.path, AirArc) or abs(found.path.bend) <= 1:
            return found
    return None


def _hardest(
    solve: Callable[[Bend | None], SpunArc], side: float, glides: bool
) -> Iterator[AirArc]:
    """Yield arcs that bow to one side, the furthest first, and last the unbent one."""
    tries = (_if_real(partial(solve, Bent(math.copysign(share, side)))) for share in _SHARES)
    arcs = (cast(AirArc, found.path) for found in tries if found)
    # At one height, a steeper disc must be thrown harder, and may well bow less.
    yield from sorted(arcs, key=lambda arc: -side * Bow(0.0).miss(arc)) if glides else arcs
    yield cast(AirArc, solve(None).path)


def _or(lift: float | None) -> str:
    return f", or give a Lift of {lift:g} (lift={lift:g})" if lift else ""
