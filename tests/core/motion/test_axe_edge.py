"""Axes bite with their edge, whatever their kind, their modelling and the way they are held."""

import math
from itertools import product

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy.spatial.transform import Rotation

from arc_throw.core.motion.shape import Part
from tests.support.plain import cuboid, fly, gap, hull, knife, thing

TARGET = (5, 1, 0.3)


def blade(reach, low, high, way=1):
    """A wedge from the top of the handle to an edge along Z."""
    eye = product([0], (-0.012, 0.012), (0.34, 0.39))
    return hull([*eye, (way * reach, 0, low), (way * reach, 0, high)])


HANDLE = cuboid((0.03, 0.02, 0.4), (0, 0, 0.2))
POLL = cuboid((0.05, 0.03, 0.05), (-0.025, 0, 0.365))
SPIKE = hull([*product([0], (-0.01, 0.01), (0.35, 0.38)), (-0.15, 0, 0.34)])
# Each has its edge toward +X, with the upper corner given.
AXES = {
    "hatchet": ([HANDLE, POLL, blade(0.11, 0.31, 0.4)], (0.11, 0, 0.4)),
    "bearded": ([HANDLE, blade(0.13, 0.22, 0.39)], (0.13, 0, 0.39)),
    "long spike": ([HANDLE, SPIKE, blade(0.1, 0.32, 0.41)], (0.1, 0, 0.41)),
    "proud handle": (
        [cuboid((0.025, 0.025, 0.48), (0, 0, 0.2)), blade(0.1, 0.32, 0.4)],
        (0.1, 0, 0.4),
    ),
    "double bit": ([HANDLE, blade(0.1, 0.3, 0.43), blade(0.1, 0.3, 0.43, -1)], (0.1, 0, 0.43)),
}


def joined(parts, matrix):
    starts = np.cumsum([0, *(len(part.vertices) for part in parts)])
    points = np.concatenate([part.vertices for part in parts]) @ matrix[:3, :3].T + matrix[:3, 3]
    triangles = [part.triangles + start for part, start in zip(parts, starts, strict=False)]
    return Part(points, np.concatenate(triangles))


def assert_bites(flight, modelled, corner, way=1):
    landed = flight.matrices(flight.land_frame) @ modelled
    assert gap(landed[:3] @ [*corner, 1], TARGET) < 1e-4
    heading = flight.arc.velocity_at(flight.arc.duration)
    heading /= np.linalg.norm(heading)
    facing, normal, head = landed[:3, :3].T * [[way], [1], [1]]
    assert math.degrees(math.acos(facing @ heading)) == approx(20, abs=2)
    assert head @ heading > 0.3, "the handle trails"
    assert head[2] > 0.7, "and hangs down"
    assert abs(normal[2]) < 0.02


@pytest.mark.parametrize("kind", AXES)
@pytest.mark.parametrize("seed", range(3))
def test_it_bites_and_tumbles_in_the_plane_of_its_blade(kind, seed):
    (parts, corner), random, modelled = AXES[kind], np.random.default_rng(seed), np.eye(4)
    if kind != "double bit":
        modelled[:3, :3] = Rotation.from_rotvec(random.uniform(-3, 3, 3)).as_matrix()
        modelled[:3, 3] = random.uniform(-0.2, 0.2, 3)
    release = thing(joined(parts, modelled), euler=random.uniform(-3, 3, 3))
    flight = fly(release, TARGET, preset="AXE")
    assert not flight.notes
    assert_bites(flight, modelled, corner)
    assert gap(flight.matrices(1), release.matrix) < 1e-9
    later = np.linspace((1 + flight.land_frame) / 2, flight.land_frame, 20)
    normals = (flight.matrices(later) @ modelled)[:, :3, 1]
    assert gap(normals, normals[-1]) < 0.03


@pytest.mark.parametrize("settings", [{"spin": "FREE"}, {"spin_axis": "Y"}, {"turns": -1}])
def test_other_spins_land_the_same_way(settings):
    parts, corner = AXES["hatchet"]
    flight = fly(thing(joined(parts, np.eye(4))), TARGET, preset="AXE", **settings)
    assert_bites(flight, np.eye(4), corner)


def test_tip_axis_picks_the_other_edge():
    axe = thing(joined(AXES["double bit"][0], np.eye(4)))
    assert_bites(fly(axe, TARGET, preset="AXE", tip_axis="-X"), np.eye(4), (-0.1, 0, 0.43), -1)


@pytest.mark.parametrize("release", [knife(), thing(), thing(cuboid((0.2, 0.2, 0.2)))])
def test_a_thing_with_no_head_lands_tip_first_and_says_so(release):
    flight, plain = (fly(release, TARGET, preset=name) for name in ("AXE", "KNIFE"))
    assert [note.kind for note in flight.notes] == ["no_edge"]
    assert gap(flight.matrices(flight.land_frame), plain.matrices(plain.land_frame)) < 1e-9
