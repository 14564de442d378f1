"""The outline that contacts are found with."""

import numpy as np

from arc_throw.core.collision.touch.hull_gaps import Outline
from arc_throw.core.maths.vectors import sphere_directions, unit
from arc_throw.core.motion.shape import Part, Shape


def test_many_copies_of_a_dense_mesh_have_a_light_outline_that_reaches_as_far():
    ball, random = 0.1 * sphere_directions(2000), np.random.default_rng(0)
    places = random.uniform(-1, 1, (300, 3))
    no_faces = np.empty((0, 3), dtype=np.intp)
    parts = [Part(ball, no_faces, np.column_stack([np.eye(3), place])) for place in places]
    outline = Outline.of(Shape(parts, np.zeros(3), np.eye(3)), np.zeros(3), as_ball=False)
    assert len(outline.points) < 210_000
    for way in unit(random.normal(size=(20, 3))):
        assert abs((outline.points @ way).max() - (places @ way).max() - 0.1) < 1e-3
