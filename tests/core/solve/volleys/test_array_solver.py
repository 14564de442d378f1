"""The array solver takes only the settings that it knows."""

from dataclasses import dataclass, fields

import numpy as np
import pytest

from arc_throw.core.settings.declarations import Settings
from arc_throw.core.settings.ending_kinds import ENDING_KINDS
from arc_throw.core.solve.volleys.array_solver import KNOWN_SETTINGS, is_plain


def test_a_new_setting_is_not_silently_ignored():
    @dataclass(frozen=True)
    class WithLift(Settings):
        lift: float = 0.0

    assert is_plain(WithLift(max_height=2))
    assert not is_plain(WithLift(max_height=2, lift=0.5))


def test_the_known_settings_exist():
    assert KNOWN_SETTINGS.issubset(field.name for field in fields(Settings))


@pytest.mark.parametrize(
    "given",
    [{"bounces": 1}, {"terminal_speed": 9, "topspin": 3}, {"apex": np.ones(3)}, {"spin": "FREE"}],
)
def test_what_is_no_plain_parabola(given):
    assert not is_plain(Settings(**given))


def test_only_endings_with_nothing_to_solve_are_plain():
    assert [name for name in ENDING_KINDS if is_plain(Settings(ending=name))] == ["STOP", "STICK"]
