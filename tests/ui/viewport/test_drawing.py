"""The drawing code on a real GPU context, and the shapes that it is given."""

import subprocess
import sys
from pathlib import Path

import bpy  # before the modules that it provides

import arc_throw
from tests.support import figures
from tests.ui.driving import select, wait

# isort: split
import bmesh
import gpu
import numpy as np
import pytest

from arc_throw.scene.data.subjects import Subject
from arc_throw.ui.live import ghosts
from arc_throw.ui.live.session import session
from arc_throw.ui.viewport import overlay
from tests.support import building, playback
from tests.ui.driving import look


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    if not hasattr(gpu, "init"):
        pytest.skip("This Blender cannot draw without a window")
    path = tmp_path_factory.mktemp("drawing") / "pictures.npz"
    command = [sys.executable, "-m", "tests.ui.viewport.offscreen", path]
    done = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return dict(np.load(path))


def around(picture, x, z, reach=1):
    """Return the pixels at a world point."""
    column, row = round(50 + 50 * x), round(50 + 50 * z)
    return picture[row - reach : row + reach + 1, column - reach : column + reach + 1].reshape(
        -1, 3
    )


def ghost_poses():
    return overlay.ghost_poses(bpy.context, look(), session.focus.ghost)[1]


def has_orange(pixels):
    red, green, blue = pixels.T
    return ((red > 200) & (green > 110) & (green < 200) & (blue < 90)).any()


def has_red(pixels):
    red, green, _blue = pixels.T
    return ((red > 200) & (green < 90)).any()


def test_the_arc_is_drawn_where_it_flies(pictures):
    for x in np.linspace(0.5, 7.5, 29):
        assert has_orange(around(pictures["keyed"], x, 2 - (x - 4) ** 2 / 8))
    assert not around(pictures["keyed"], 4, 0.7, reach=20).any()


def test_the_landing_pose_the_current_frame_and_the_labels_are_drawn(pictures):
    keyed = pictures["keyed"]
    assert around(keyed, 8.2, 0.2).any(axis=1).all()
    assert (around(keyed, 0, 0)[:, 2] > 200).all()
    for x, z in (4, 2.5), (8, -0.5):
        assert (around(keyed, x, z, reach=10) > 180).all(axis=1).sum() > 10


def test_an_obstacle_is_marked_in_red(pictures):
    assert has_red(around(pictures["blocked"], 1.6, 1.3, reach=10))
    assert not has_red(pictures["keyed"].reshape(-1, 3))


def test_an_impossible_throw_is_red_and_has_no_arc(pictures):
    assert has_red(around(pictures["refused"], 2, 1.5, reach=12))
    assert not has_orange(pictures["refused"].reshape(-1, 3))


@pytest.mark.parametrize("turns", [1, 3, 6])
def test_ghosts_show_the_spin_and_end_in_the_landing_pose(panel, turns):
    panel.shown_turns = turns
    flight, poses = look().flight, ghost_poses()
    assert 30 < playback.degrees_apart(poses[0], poses[1]) < 100
    assert poses[-1] == pytest.approx(flight.matrices(flight.land_frame))


def test_a_dense_mesh_gets_a_light_ghost_of_the_same_shape(scene):
    mesh = building.mesh_of(
        lambda shape: bmesh.ops.create_icosphere(shape, subdivisions=6, radius=2)
    )
    ghost = ghosts.read_ghost(Subject(building.add("Rock", mesh)), scene, 1)
    assert 500 < len(ghost.corners) / 3 <= ghosts.MOST_TRIANGLES < len(mesh.polygons)
    assert np.ptp(ghost.corners, axis=0) == pytest.approx([4, 4, 4], abs=0.2)


def test_a_ghost_has_the_creases_of_a_mesh_or_the_axes_of_an_empty(scene):
    assert len(ghosts.read_ghost(Subject(building.box()), scene, 1).lines) == 2 * 12
    assert len(ghosts.read_ghost(Subject(building.empty()), scene, 1).lines) == 2 * 3


@pytest.mark.parametrize("size", [0.5, 1, 2])
def test_ghosts_keep_clear_of_each_other_and_of_the_object(hoop, size):
    select(building.box(size=(size,) * 3, location=(0, 0, 1)))
    bpy.ops.arc_throw.throw(target="Hoop", turns=4)
    places = np.vstack([(0, 0, 1), ghost_poses()[:, :3, 3]])
    assert len(places) > 2
    assert np.linalg.norm(np.diff(places, axis=0), axis=1).min() > 1.5 * size
    bpy.context.scene.frame_set(15)
    now = np.array(bpy.context.object.matrix_world.translation)
    assert np.linalg.norm(ghost_poses()[:, :3, 3] - now, axis=1).min() > 0.8 * size


def test_the_ghosts_of_a_character_take_the_pose_of_their_frames(hoop):
    select(rig := figures.acrobat())
    arc_throw.throw(rig, hoop, pivot="BODY", land_frame=30)
    preview, ghost = wait(), session.focus.ghost
    frames, _matrices = overlay.ghost_poses(bpy.context, preview, ghost)
    assert [ghost.on(frame).frame for frame in frames] == frames.round().tolist()
    assert max(np.abs(ghost.on(frame).corners - ghost.corners).max() for frame in frames) > 0.1
