"""Refusals of settings as data, and when a setting applies."""

import pytest

from arc_throw.core.errors import ThrowError
from arc_throw.core.settings.declarations import SETTINGS
from arc_throw.core.settings.validation import check_settings


def note_on(given):
    with pytest.raises(ThrowError) as refusal:
        check_settings(given)
    return refusal.value.note


@pytest.mark.parametrize(
    ("given", "kind", "suggestion"),
    [
        ({"bounciness": 3}, "bad_value", ("bounciness", 1)),
        ({"bounces": 2.2}, "bad_value", ("bounces", 2)),
        ({"spin": "tumbel"}, "bad_value", ("spin", "TUMBLE")),
        ({"lob": True}, "misplaced", ("lob", False)),
        ({"height_from": "WORLD"}, "misplaced", ("height_from", "RELEASE")),
        ({"wind": (1, 0, 0)}, "misplaced", ("wind", (0, 0, 0))),
        ({"spin": "NONE", "turns": 2, "land_rotation": "TARGET"}, "misplaced", ("spin", "TUMBLE")),
        ({"bounces": 1, "contact": "TIP"}, "clash", ("contact", "AUTO")),
    ],
    ids=str,
)
def test_a_suggestion_is_accepted(given, kind, suggestion):
    note = note_on(given)
    assert (note.kind, note.suggestion) == (kind, suggestion)
    check_settings(given | dict([note.suggestion]))


def test_the_figures_name_the_settings():
    assert note_on({"speed": 3, "angle": 1}).figures["settings"] == ("speed", "angle")
    assert note_on({"{hight}": 1}).figures["setting"] == "{hight}"
    assert note_on({"speed": -2}).figures["value"] == -2


@pytest.mark.parametrize(
    "given",
    [
        {"spin": "AIM", "land_rotation": "TIP_FIRST"},
        {"spin": "NONE", "turns": 0, "spin_axis": "X"},
        {"bounciness": 0.2, "pivot": "ORIGIN"},
    ],
    ids=str,
)
def test_a_setting_that_does_not_apply_is_accepted_if_nothing_is_lost(given):
    settings = check_settings(given)
    assert not all(SETTINGS[name].applies(settings) for name in given)
