"""Scenes as plain data, to solve throws in without Blender. They run at 24 fps from frame 1."""

import math
from itertools import product

import numpy as np
from scipy.integrate import solve_ivp
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from arc_throw.core.collision.bodies import Body
from arc_throw.core.collision.triangles import offset_from
from arc_throw.core.motion.clock import Clock
from arc_throw.core.motion.shape import Part, Shape
from arc_throw.core.motion.situation import UNVARIED, Course, Destination, Release, World
from arc_throw.core.settings.validation import check_settings
from arc_throw.core.solve.solver import solve_flight

G = 9.81
EARTH = World(np.array([0.0, 0.0, 1.0]), G, Clock(1 / 24), (1, 250))


def placed(location=(0, 0, 0), euler=(0, 0, 0)):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_euler("xyz", euler).as_matrix(), location
    return matrix


def hull(points):
    """Return a convex solid whose triangles all face outward."""
    points = np.array(points, dtype=float)
    found = ConvexHull(points)
    a, b, c = points[found.simplices].transpose(1, 0, 2)
    is_inward = (np.cross(b - a, c - a) * found.equations[:, :3]).sum(axis=1) < 0
    return Part(points, np.where(is_inward[:, None], found.simplices[:, ::-1], found.simplices))


def cuboid(size, offset=(0, 0, 0)):
    return hull(np.array(list(product((-0.5, 0.5), repeat=3))) * size + offset)


def thing(part=None, location=(0, 0, 0), euler=(0, 0, 0)):
    """Return an object at rest; without a part, an empty."""
    matrix = placed(location, euler)
    parts = [part.transformed(matrix[:3, :3])] if part else []
    return Release("Thing", 1.0, matrix, np.zeros((4, 4)), 1.0, lambda: Shape.of(parts))


def ball(location=(0, 0, 0), radius=0.1):
    rings = product(np.arange(1, 8) * math.pi / 8, np.arange(16) * math.tau / 16)
    points = [(np.sin(a) * np.cos(b), np.sin(a) * np.sin(b), np.cos(a)) for a, b in rings]
    return thing(hull(radius * np.array([*points, (0, 0, 1), (0, 0, -1)])), location)


def knife(location=(0, 0, 0), euler=(0, 0, 0)):
    """A pyramid from y = -0.1 to its point at y = 0.3, so its centre of mass is the origin."""
    base = product((-0.02, 0.02), [-0.1], (-0.005, 0.005))
    return thing(hull([*base, (0, 0.3, 0)]), location, euler)


class FewTriangles:
    """The solver's `Mesh`, by testing every triangle."""

    def __init__(self, triangles):
        self.triangles = triangles
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        self.few_facets = np.concatenate([triangles, normals[:, None]], axis=1).tolist()

    def nearest(self, point):
        return min((math.hypot(*offset_from(f, point)), i) for i, f in enumerate(self.few_facets))

    def distance(self, point):
        return self.nearest(point)[0]

    def cast(self, point, direction):
        hits = []
        for index, (a, b, c) in enumerate(self.triangles):
            axes = np.column_stack([b - a, c - a, np.negative(direction)])
            if abs(np.linalg.det(axes)) > 1e-12:
                u, v, distance = np.linalg.solve(axes, point - a)
                if min(u, v, 1 - u - v, distance) >= -1e-12:
                    hits.append((distance, index))
        return min(hits, default=None)

    def facets_within(self, point, reach):
        return self.few_facets


def body(part, location=(0, 0, 0), euler=(0, 0, 0)):
    points = Part(part.vertices, part.triangles, placed(location, euler)[:3]).points
    mesh = FewTriangles(points[part.triangles])
    return Body("Body", np.array([points.min(axis=0), points.max(axis=0)]), lambda: mesh)


def floor(size=200, location=(0, 0, 0), euler=(0, 0, 0)):
    corners = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * size / 2
    return body(Part(corners, np.array([(0, 1, 2), (0, 2, 3)])), location, euler)


def target(location, euler=(0, 0, 0), velocity=(0, 0, 0)):
    start = placed(location, euler)

    def matrix_at(frame):
        matrix = start.copy()
        matrix[:3, 3] += np.multiply(velocity, (frame - 1) / 24)
        return matrix

    return Destination("Target", matrix_at, moves=any(velocity))


def fly(release, to, bodies=(), world=EARTH, variation=UNVARIED, **settings):
    """Return the flight to a point or a `target`."""
    to = to if isinstance(to, Destination) else target(to)
    via, bank = settings.get("via"), settings.get("bank")
    via = via if via is None or isinstance(via, Destination) else target(via)
    inputs = check_settings(settings), world, release, to, lambda _: bodies, variation
    return solve_flight(*inputs, course=Course(via, [bank] if bank else ()))


def solve(*arguments, **settings):
    return fly(*arguments, **settings).result()


def gap(a, b):
    return float(np.linalg.norm(np.subtract(a, b), axis=-1).max())


def steps(flight, step=0.25):
    """Return frames from the release to the arrival."""
    return np.append(np.arange(flight.release_frame, flight.land_frame, step), flight.land_frame)


def integrated(throw, frames, terminal, wind=(0, 0, 0)):
    """Fly a throw's launch through air with SciPy, and return rows of position and velocity."""

    def rates(_, state):
        air = state[3:] - wind
        drag = np.linalg.norm(air) * air / terminal**2
        return np.r_[state[3:], -throw.gravity * (drag + np.array([0, 0, 1]))]

    times = (frames - frames[0]) / 24
    start = np.r_[throw.position(frames[0]), throw.velocity]
    return solve_ivp(rates, (0, times[-1]), start, "DOP853", times, rtol=1e-10, atol=1e-10).y.T


def measured(throw, release_height):
    """Return the values of the arc's settings that a throw has."""
    return {
        "max_height": throw.apex[2] - release_height,
        "apex_time": (throw.apex_frame - 1) / 24,
        **{name: getattr(throw, name) for name in ("land_frame", "angle", "speed")},
    }


def energy_gain(flight, radius):
    """Return the most that a ball's energy grows from one leg to the next."""
    energies = [
        leg.path.velocity @ leg.path.velocity / 2
        + 0.2 * radius**2 * leg.spin @ leg.spin
        + G * leg.path.start[2]
        for leg in flight.segments[1:]
    ]
    return np.diff(energies).max(initial=0)
