"""The swept sphere: move a ball along a path until it hits something or loses its support."""

import math
from collections.abc import Container, Sequence
from typing import NamedTuple

from ...maths.cubics import Cubic, hermite
from ...maths.float_vectors import dot, length, minus, scaled
from ...maths.vectors import Triple
from ...motion.paths.forces import Path
from ..bodies import Mesh, Surroundings
from ..movers import Mover, MoverPose, Movers, Stretch
from ..triangles import TOUCH, Facet, rises_above, time_to_leave, time_to_meet

_LIFT_OFF = 2e-4  # support is lost at a gap this wide

Plane = tuple[Triple, float]  # its normal, and its level along that


class Touch(NamedTuple):
    """A surface that a ball touches or is sunk into."""

    normal: Triple
    gap: float
    facet: Facet

    def plane(self, centre: Triple, radius: float) -> Plane:
        """Return the plane behind which lies all that is part of the same flat surface."""
        return self.normal, dot(centre, self.normal) - radius - self.gap + TOUCH


def touching(
    world: Surroundings, centre: Triple, radius: float, slack: float = TOUCH
) -> list[Touch]:
    """Return the surfaces at a ball, the deepest first."""
    found: list[Touch] = []
    for distance, offset, facet in world.around(centre, radius + slack):
        # The seams of one flat surface are no edges.
        if distance > 1e-12 and all(rises_above(facet, *t.plane(centre, radius)) for t in found):
            found.append(Touch(scaled(offset, 1 / distance), distance - radius, facet))
    return found


def flight_time(movers: Movers, now: float, path: Path, radius: float, limit: float) -> float:
    """Return when a flying ball first hits something, or the limit."""
    for start, duration, motion in path.cubics(limit):
        hit = _first_hit(movers.still, motion, radius, duration, ())
        hit = min(hit, time_to_mover(movers, now + start, motion, radius, min(hit, duration)))
        if hit <= duration:
            return start + hit
    return limit


def time_to_mover(
    movers: Movers,
    now: float,
    motion: Cubic,
    radius: float,
    limit: float,
    but: Container[Mover | None] = (),
) -> float:
    """Return when a ball first meets something that moves; inf if not in time."""
    time, hit = 0.0, math.inf
    while movers.all and time < limit and hit == math.inf:
        end = min(movers.frame_end(now + time) - now, limit)
        for mover in movers.in_box(now + time, *motion.after(time).box(end - time, radius)):
            start = end if mover in but else time
            while start < min(end, hit):
                stretch = mover.stretch(now + start)
                until = min(max(stretch.end - now, start + 1e-7), end)
                seen = seen_from(stretch, now + start, motion.after(start), until - start)
                hit = min(hit, start + _first_hit(mover.alone, seen, radius, until - start, ()))
                start = until
        time = end
    return hit


def seen_from(stretch: Stretch, now: float, motion: Cubic, duration: float) -> Cubic:
    """Return a path as a moving body sees it, so that one search tree serves at all times."""
    pose = stretch.pose(now)
    start, velocity = _relative(pose, motion)
    if stretch.is_still or duration < 1e-4:
        square, cube = minus(motion.square, stretch.track(start, now).square), motion.cube
        return Cubic(start, velocity, pose.own_vector(square), pose.own_vector(cube))
    end, last_velocity = _relative(stretch.pose(now + duration), motion.after(duration))
    ends = zip(start, end, velocity, last_velocity, strict=True)
    return Cubic(*zip(*(hermite(duration, *axis) for axis in ends), strict=True))


def _relative(pose: MoverPose, motion: Cubic) -> tuple[Triple, Triple]:
    own = pose.own(motion.start)
    return own, pose.own_vector(minus(motion.velocity, pose.velocity(own)))


def rolling_time(
    world: Surroundings, motion: Cubic, radius: float, limit: float, supports: Sequence[Touch]
) -> float:
    """Return when a ball that runs along surfaces hits another or leaves one, or the limit."""
    planes = [support.plane(motion.start, radius) for support in supports]
    facets = [support.facet for support in supports]
    time, onward = 0.0, motion
    while True:
        left = limit - time
        stride = left
        for facet in facets:
            stride = time_to_leave(facet, onward, radius + 1.25 * _LIFT_OFF, _LIFT_OFF, stride)
        if (hit := _first_hit(world, onward, radius, stride, planes)) <= stride:
            return time + hit
        if stride >= left:
            return limit
        time += stride
        onward = motion.after(time)
        close = world.around(onward.start, radius + _LIFT_OFF)
        facets = []
        for normal, _ in planes:
            under = (f for _, offset, f in close if dot(offset, normal) > radius - 2 * _LIFT_OFF)
            if (successor := next(under, None)) is None or not stride:
                return time
            facets.append(successor)


def _first_hit(
    world: Surroundings, motion: Cubic, radius: float, limit: float, beside: Sequence[Plane]
) -> float:
    """Return when it first meets anything that is not behind the planes; inf if not in time."""
    hit, bodies = math.inf, world.in_box(*motion.box(limit, radius))
    if len(bodies) > 1:
        # The nearest first, as an early hit spares loading those that lie beyond it.
        bodies.sort(key=lambda index: world.box_distance(index, motion.start))
    for index in bodies:
        if hit < math.inf and not world.is_in_box(index, *motion.box(hit, radius)):
            continue
        hit = min(hit, _first_in_mesh(world.mesh(index), motion, radius, min(hit, limit), beside))
    return hit


def _first_in_mesh(
    mesh: Mesh, motion: Cubic, radius: float, limit: float, beside: Sequence[Plane]
) -> float:
    """Return when it first meets a mesh. It strides, and looks at triangles only when near."""
    if mesh.few_facets is not None:
        return _first_among(mesh.few_facets, motion, radius, limit, beside)
    time = 0.0
    while time < limit:
        onward = motion.after(time)
        distance, nearest = mesh.nearest(onward.start)
        a, b, _ = mesh.triangles[nearest].tolist()
        grain = min(max(length(minus(a, b)), radius / 4), 4 * radius + 0.1)
        step = onward.time_to_travel(max(distance - radius, grain), limit - time)
        if distance - radius < grain:
            facets = mesh.facets_within(onward.at(step / 2), radius + onward.spread(step))
            if (hit := _first_among(facets, onward, radius, step, beside)) <= step:
                return time + hit
        if step >= limit - time:
            break
        time += step
    return math.inf


def _first_among(
    facets: Sequence[Facet], motion: Cubic, radius: float, limit: float, beside: Sequence[Plane]
) -> float:
    for normal, level in beside:
        facets = [facet for facet in facets if rises_above(facet, normal, level)]
    hit = math.inf
    for facet in facets:
        if (time := time_to_meet(facet, motion, radius, limit)) <= limit:
            hit = limit = time
    return hit
