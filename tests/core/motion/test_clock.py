"""Frames, seconds and snapping."""

import numpy as np
from pytest import approx  # noqa: PT013

from arc_throw.core.motion.clock import Clock

CLOCK = Clock(1 / 24).starting(10.5)


def test_seconds_count_from_the_start():
    assert (CLOCK.frames(0.5), CLOCK.seconds(22.5)) == approx((22.5, 0.5))


def test_a_whole_duration_ends_on_a_frame_after_the_start():
    assert CLOCK.frames(CLOCK.whole_duration(np.array([0, 0.51]))) == approx([11, 23])


def test_snapping_gives_each_bounce_its_own_frame_and_stretches_the_rest():
    seconds = CLOCK.seconds(np.array([10.5, 20.2, 20.3, 20.4, 30.7]))
    assert CLOCK.joints(seconds, [1, 3, 4]) == approx([10.5, 20.2, 20.3, 20.4, 30.7])
    snapping = CLOCK.starting(10.5, snaps=True)
    assert snapping.joints(seconds, [1, 3, 4]) == approx([10.5, 20, 20.5, 21, 31])
