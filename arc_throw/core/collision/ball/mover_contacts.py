"""A ball's contacts with surfaces that may be moving."""

from dataclasses import dataclass
from functools import cached_property

from ...maths.cubics import Cubic
from ...maths.float_vectors import dot, length, minus, scaled
from ...maths.vectors import Triple
from ..movers import STANDING, Mover, MoverPose, Movers, Stretch
from .steps import SKIM
from .sweep import Touch, touching

MOVER_SLACK = 2 * SKIM  # a gap this small is contact, as a moving surface is known less exactly
SAME_SPEED = 2e-3  # m/s


@dataclass(frozen=True)
class MoverContact:
    touch: Touch  # in the body's own space
    mover: Mover | None
    stretch: Stretch
    pose: MoverPose
    track: Cubic  # of the body's point at the ball's centre

    @cached_property
    def normal(self) -> Triple:
        normal = self.pose.vector(self.touch.normal)
        return scaled(normal, 1 / length(normal))

    def parting(self, velocity: Triple) -> float:
        """Return how fast a ball with this velocity leaves the surface."""
        return dot(minus(velocity, self.track.velocity), self.normal)

    def keeps_up_with(self, other: "MoverContact", duration: float) -> bool:
        """Tell whether this surface stays where it is, as seen from the other's body."""
        apart = minus(self.track.at(duration), other.track.at(duration))
        is_as_fast = abs(self.parting(other.track.velocity)) < 5 * SAME_SPEED
        return is_as_fast and abs(dot(apart, self.normal)) < SKIM / 2


def touches_mover(movers: Movers, now: float, centre: Triple, radius: float) -> bool:
    reach = radius + MOVER_SLACK
    return bool(movers.all) and any(
        mover.alone.free_distance(mover.stretch(now).pose(now).own(centre), radius + reach) <= reach
        for mover in movers.near(now, centre, reach)
    )


def contacts_at(movers: Movers, now: float, centre: Triple, radius: float) -> list[MoverContact]:
    found = []
    for mover in (None, *movers.near(now, centre, radius + MOVER_SLACK)):
        world, stretch = (mover.alone, mover.stretch(now)) if mover else (movers.still, STANDING)
        pose = stretch.pose(now)
        own = pose.own(centre)
        touches = touching(world, own, radius, MOVER_SLACK)
        found += [MoverContact(t, mover, stretch, pose, stretch.track(own, now)) for t in touches]
    return found
