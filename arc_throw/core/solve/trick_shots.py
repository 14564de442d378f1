"""Shots that bounce on a level floor first, to come down on the target or to rest there."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain

import numpy as np

from ..collision.bodies import Surroundings
from ..errors import ThrowError
from ..maths import quaternions
from ..maths.vectors import Array, across, length, triple
from ..motion.air import Path
from ..motion.flight import Flight
from ..motion.spin import Spin, final_spin
from ..notes import figure
from .arc_rules import Angle, Deadline, Height, LeastSpeed, Reach, Rule, ceiling_of
from .families import Shot
from .first_arc import SHORTEST_FLIGHT, Lander
from .over_bounces import OverBounces
from .shooting import needs_more_time_or_height, shoot

_ON_FLOOR = 5e-4  # m


class TrickShot:
    """Finds the floor in the real geometry, solves over it, and checks each touch."""

    def __init__(self, lander: Lander, geometry: Surroundings) -> None:
        self.lander, self.geometry, self.radius = lander, geometry, lander.radius
        self.settings, self.world, self.release = lander.settings, lander.world, lander.release

    def solve(self) -> Flight:
        lander, up = self.lander, self.world.up
        start, target = lander.start, lander.target(0.0)[:3, 3]
        above = max(start @ up, target @ up + self.radius)
        spots = [target + up * self.radius]
        if self.settings.bounces:
            shares = (0.5, 0.7, 0.3, 0.85, 0.15)
            line = [start + share * across(target - start, up) for share in shares]
            spots = [*line, *(spot + up * (above - start @ up) for spot in line)]
        levels = [level + self.radius for level in floor_levels(self.geometry, spots, up)]
        if self.settings.ending == "SETTLE":
            levels = [level for level in levels if target @ up < level + self.radius + 0.05]
        if not levels:
            where = "on the way to" if self.settings.bounces else "right under"
            raise ThrowError(
                f"There is no level floor {where} the target; add a mesh there, or put it in "
                "the Colliders collection."
            )
        refusals = []
        for level in levels:
            try:
                return self._over_floor(level)
            except ThrowError as error:
                refusals.append(error)
        raise refusals[0]

    def _lowest_on_the_floor(self, gentlest: Shot, family: OverBounces) -> Shot:
        """With no arc given, go higher if the gentlest shot would come down short of a table."""
        higher = (family.member(family.guess + 0.08 * step) for step in range(1, 20))
        shots = (shot for shot in chain([gentlest], higher) if isinstance(shot, Shot))
        return next(
            (s for s in shots if not strays_from_floor(self.geometry, s, self.radius)), gentlest
        )

    def _over_floor(self, level: float) -> Flight:
        lander, up = self.lander, self.world.up
        lift = up * self.radius * (lander.contact.part == "BOTTOM")

        def end_at(time: float) -> Array:
            return lander.target(time)[:3, 3] + lift

        if end_at(0.0) @ up < level - self.radius - 1e-3:
            raise ThrowError("The target is below the floor that it would bounce on; raise it.")
        flight = self._flight(self._shot(level, end_at, lander.noise))
        for _ in range(4 if self.settings.whole_frames and lander.destination.moves else 0):
            # Snapping changed the arrival time, and with it where the target is.
            end = end_at((flight.land_frame - flight.release_frame) * self.world.frame_time)
            if length(across(flight.positions(flight.land_frame) - end, up)) < 1e-4:
                break
            flight = self._flight(self._shot(level, lambda _time, end=end: end, 0.0))  # type: ignore[misc]
        return flight

    def _shot(self, level: float, end_at: Callable[[float], Array], noise: float) -> Shot:
        lander, rule, bounces = self.lander, self.lander.rule(), self.settings.bounces
        shortest = SHORTEST_FLIGHT * self.world.frame_time
        family = OverBounces(
            lander.start, end_at, self._landing_spin, level, bounces or None, noise, shortest
        )
        if isinstance(rule, Angle) and rule.sine < 0:
            family = family.downward()
        gravity = self._likely_gravity(rule, family, end_at(0.0))
        outcome = shoot(
            rule, lambda used: family.with_ball(lander.ball(used)), gravity, lander.frame_after
        )
        if outcome.refusal or outcome.shot is None:
            fewer = "give more Bounciness or fewer Bounces, or lower the target"
            remedy = fewer if bounces else "give an arc that goes up first"
            raise ThrowError(
                outcome.refusal or f"The target is out of reach {family.hindrance}; {remedy}."
            )
        if isinstance(rule, LeastSpeed) and outcome.shot.climb >= 0:
            return self._lowest_on_the_floor(outcome.shot, family)
        return _lasting(outcome.shot, rule.duration) if isinstance(rule, Deadline) else outcome.shot

    def _likely_gravity(self, rule: Rule, family: OverBounces, end: Array) -> float:
        """Return the scene's gravity, or else one near that which a height and a time call for."""
        lander, up, ceiling = self.lander, self.world.up, ceiling_of(rule)
        if ceiling is None:
            return lander.gravity
        reach = Reach.of(end - lander.start, up)
        family.expect_height(ceiling.top(reach)[0])
        gravity = rule.timing(Reach(reach.out, min(reach.rise, 0.0))).gravity
        if lander.air is None or (isinstance(rule, Height) and rule.apex_time is None):
            return gravity
        # Without air it is quick to solve, and a hop that is too low then is too low with air.
        airless = shoot(
            rule,
            lambda used: family.with_ball(replace(lander.ball(used), air=None)),
            gravity,
            lander.frame_after,
        )
        if airless.refusal and lander.air.wind @ up <= 0 and not lander.destination.moves:
            raise ThrowError(needs_more_time_or_height(family))
        return airless.shot.arc.gravity if airless.shot else gravity

    def _spin(self, arc: Path) -> Spin:
        travel = self.lander.target(0.0)[:3, 3] - self.release.origin
        return self.lander.spins.choose(arc, travel, quaternions.IDENTITY)

    def _landing_spin(self, arc: Path) -> Array:
        if self.settings.spin == "NONE":
            return np.zeros(3)
        return final_spin(self._spin(arc), arc.duration)

    def _flight(self, shot: Shot) -> Flight:
        self.lander.check_duration(shot.duration)
        if refusal := strays_from_floor(self.geometry, shot, self.radius):
            raise ThrowError(refusal)
        return replace(
            self.lander.flight(shot.arc, self._spin(shot.arc)),
            legs=shot.legs,
            legs_to_target=len(shot.legs),
            snaps_to_frames=self.settings.whole_frames,
        )


def _lasting(shot: Shot, duration: float) -> Shot:
    """Take up the solver's last microseconds, so that the arrival is right on its frame."""
    *legs, last = shot.legs
    path = last.path.lasting(max(last.path.duration + duration - shot.duration, 0.0))
    return replace(shot, legs=(*legs, replace(last, path=path)))


def floor_levels(world: Surroundings, spots: list[Array], up: Array) -> list[float]:
    """Return the heights of the level surfaces straight below the spots, without repeats."""
    levels: list[float] = []
    for spot in spots:
        triangle = world.first_along(triple(spot), triple(-up))
        if triangle is not None and np.ptp(triangle @ up) < _ON_FLOOR / 5:
            level = float((triangle @ up).mean())
            if all(abs(level - known) > _ON_FLOOR for known in levels):
                levels.append(level)
    return levels


def strays_from_floor(world: Surroundings, shot: Shot, radius: float) -> str | None:
    """Return a refusal if the real geometry is not where the shot touches down."""
    for number, leg in enumerate(shot.legs, 1):
        path = leg.path
        is_hop = abs(float(path.velocity @ shot.arc.up)) > 1e-9
        count = 1 if is_hop else min(int(length(path.velocity) * path.duration / radius) + 2, 24)
        for centre in (
            path.state(path.duration * step / max(count - 1, 1))[0] for step in range(count)
        ):
            gap = world.free_distance(centre, 2 * radius + _ON_FLOOR) - radius
            if abs(gap) > _ON_FLOOR:
                what = f"Bounce {number} would land" if is_hop else "It would roll"
                spot = ", ".join(figure(round(value, 2)) for value in centre)
                where = "off the floor" if gap > 0 else "into something"
                return (
                    f"{what} {where} at ({spot}); change the arc, or give it a clear, level floor."
                )
    return None
