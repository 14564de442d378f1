"""What a landing needs of the set: the triangles near it, and figures that tell when it changes."""

from collections.abc import Callable, Iterator

import numpy as np

from ...collision.bodies import Body, Surroundings, box_distances
from ...collision.engine import Collider
from ...collision.movers import is_followed, is_rigid
from ...maths.geometry import distances_along
from ...maths.vectors import Array, length, lengths
from ...motion.takes import Take

FramesAt = Callable[[Array], Array]  # by seconds from the start of a take

_MOST_PROBES = 150
_STILL = 1e-5  # in a frame


def colliders_in(
    world: Surroundings, region: Array, frames_at: FramesAt, seconds: float
) -> Iterator[Collider]:
    """Yield what is in a region, or passes through it within that time."""
    frames = frames_at(np.linspace(0, seconds, int(8 * max(seconds, 0.0)) + 2))
    for index, body in enumerate(world.bodies):
        moves = moves_of(body, frames)
        if moves is None and world.is_in_box(index, *region.tolist()):
            yield Collider(world.triangles_in(index, region))
        elif moves is not None and (motion := body.motion):
            corners = (moves[:, :3] @ body.corners).swapaxes(1, 2).reshape(-1, 3)
            if ((corners.min(axis=0) <= region[1]) & (corners.max(axis=0) >= region[0])).all():
                yield Collider(world.mesh(index).triangles, lambda t, m=motion: m(frames_at(t)))  # type: ignore[misc]


def moves_of(body: Body, frames: Array) -> Array | None:
    """Return its moves on the frames, or None if it counts as standing still on them."""
    moves = body.motion(frames) if body.motion and is_followed(body) else None
    is_still = moves is None or np.abs(moves - np.eye(4)).max() < 1e-6 or not is_rigid(moves).all()
    return None if is_still else moves


def unsteady_near(world: Surroundings, take: Take, reach: float) -> list[str]:
    """Name the bodies within reach of a take that change in ways which it could not follow."""
    points = take.positions[:: len(take.positions) // _MOST_PROBES + 1]
    names = [
        body.name
        for number, body in enumerate(world.bodies)
        if body.is_unsteady or (body.rigid and body.rigid.is_loose)
        for point in points[box_distances(points, body.box) < reach].tolist()
        if world.mesh(number).distance(point) < reach
    ]
    return list(dict.fromkeys(names))


def disturbed_frames(world: Surroundings, centre: Array, radius: float, frames: Array) -> Array:
    """Return those of the frames after which a body moves within reach of something at rest."""
    is_disturbed = np.zeros(len(frames), dtype=bool)
    for number, body in enumerate(world.bodies):
        if (moves := moves_of(body, frames)) is None:
            continue
        own = seen_from(moves, centre)
        turning = np.abs(np.diff(moves[:, :3, :3], axis=0)).max(axis=(1, 2))
        travel = lengths(np.diff(own, axis=0)) + radius * turning
        is_near = (travel > _STILL) & (box_distances(own[:-1], body.box) < radius + travel)
        for i in np.flatnonzero(is_near).tolist():
            is_disturbed[i] |= world.mesh(number).distance(own[i].tolist()) < radius + travel[i]
    return frames[is_disturbed]


def seen_from(moves: Array, points: Array) -> Array:
    """Return where points would have been before the moves, were they fixed to the body."""
    offsets = points - moves[:, :3, 3]
    return (moves[:, :3, :3].transpose(0, 2, 1) @ offsets[..., None])[..., 0]


def nearness_along(world: Surroundings, take: Take, reach: float, frames_at: FramesAt) -> Array:
    """Return, for points along a take, how far the bodies come within reach of each.

    To that is added how far a moving one has gone.
    """
    travelled = distances_along(take.positions)
    count = min(int(2 * travelled[-1] / reach) + 2, _MOST_PROBES)
    index = np.searchsorted(travelled, np.linspace(0, travelled[-1], count)[:-1])
    index = np.append(index, len(travelled) - 1)
    points, nearness = take.positions[index], np.zeros(count)
    low, high = points.min(axis=0) - reach, points.max(axis=0) + reach
    in_box = set(world.in_box(low.tolist(), high.tolist()))
    for number, body in enumerate(world.bodies):
        own = points
        if (moves := moves_of(body, frames_at(index * take.step))) is not None:
            own = seen_from(moves, points)
        elif number not in in_box:
            continue
        for probe in np.flatnonzero(box_distances(own, body.box) < reach).tolist():
            if (gap := world.mesh(number).distance(own[probe].tolist())) < reach:
                moved = length(own[probe] - points[probe])
                nearness[probe] += reach - gap + moved * (1 - gap / reach)
    return nearness
