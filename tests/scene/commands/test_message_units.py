"""Messages are in the units that the scene shows."""

import re

import pytest

import arc_throw
from tests.support import building

FOOT = 0.3048


@pytest.fixture
def imperial(scene):
    scene.unit_settings.system = "IMPERIAL"


def refusal(call, *arguments, **settings):
    with pytest.raises(arc_throw.ThrowError) as refused:
        call(*arguments, **settings)
    return str(refused.value)


@pytest.mark.parametrize("call", [arc_throw.throw, arc_throw.solve, arc_throw.volley])
def test_a_limit_works_as_shown_and_as_python_takes_it(imperial, call):
    ball = building.ball()
    text = refusal(call, ball, (6, 0, 0), speed=10 * FOOT)
    assert "out of reach at 10 ft/s" in text
    shown, plain = map(float, re.search(r"least (\S+) ft/s \(speed=(\S+)\)", text).groups())
    assert shown == pytest.approx((6 * 9.81) ** 0.5 / FOOT, abs=0.01)
    for speed in shown * FOOT, plain:
        assert arc_throw.solve(ball, (6, 0, 0), speed=speed).speed == pytest.approx(speed)


@pytest.mark.parametrize(
    ("system", "unit", "scale", "rise"),
    [
        ("METRIC", "METERS", 1, "3 m"),
        ("METRIC", "ADAPTIVE", 0.01, "0.03 m"),
        ("METRIC", "CENTIMETERS", 0.01, "3 cm"),
        ("METRIC", "MILLIMETERS", 1, "3000 mm"),
        ("IMPERIAL", "INCHES", 0.0254, "3 in"),
        ("IMPERIAL", "FEET", 1, "9.843 ft"),
    ],
)
def test_lengths_follow_the_unit_and_the_scale(scene, system, unit, scale, rise):
    units = scene.unit_settings
    units.system, units.length_unit, units.scale_length = system, unit, scale
    text = refusal(arc_throw.throw, building.ball(), (6, 0, 3), max_height=1)
    assert f"is {rise} above" in text


def test_a_scene_with_no_units_is_not_told_metres(scene):
    scene.unit_settings.system = "NONE"
    assert "is 3 units above" in refusal(arc_throw.throw, building.ball(), (6, 0, 3), max_height=1)


@pytest.mark.parametrize("call", [arc_throw.throw, lambda *a, **k: arc_throw.volley(*a, **k)[0]])
def test_warnings_and_the_printed_result_follow_too(imperial, call):
    box = building.box(size=(FOOT, FOOT, FOOT))
    made = call(box, (6, 0, 0), speed=40 * FOOT, depth=3 * FOOT, spin="AIM")
    for result in made, arc_throw.stored(box)[0].result:
        assert "40.00 ft/s" in repr(result)
        assert "gravity 32.19 ft/s²" in repr(result)
        assert "A Depth of 3 ft buries" in repr(result)
