import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arc_throw.batch.common.failures import UsageError
from arc_throw.batch.shot_list.quantities import Metric, Notation
from arc_throw.batch.shot_list.text_values import READERS, read_place, read_setting
from arc_throw.core.settings.declarations import SETTINGS, Kind


def read(name, text, **notation):
    return read_setting(SETTINGS[name], text, Notation(**notation))


def test_every_kind_of_setting_can_be_typed():
    assert set(READERS) == set(Kind)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("max_height", "2", 2),
        ("max_height", "6ft", 1.8288),
        ("max_height", "30 CM", 0.3),
        ("max_height", "5' 6\"", 1.6764),
        ("max_height", "1,5\u00a0m", 1.5),
        ("max_height", "\u22122", -2),
        ("max_height", ".5", 0.5),
        ("max_height", "1.5E+01", 15),
        ("max_height", "0,125", 0.125),
        ("max_height", "1.234,5", 1234.5),
        ("max_height", "1,234.5", 1234.5),
        ("land_frame", "1 001", 1001),
        ("apex_time", "500ms", 0.5),
        ("speed", "36 km/h", 10),
        ("angle", "45", math.pi / 4),
        ("angle", "45°", math.pi / 4),
        ("angle", "0.5rad", 0.5),
        ("mass", "625g", 0.625),
        ("bounces", "2", 2),
        ("wind", "36 km/h; 0; -1,5", (10, 0, -1.5)),
        ("lob", "TRUE", True),
        ("lob", "no", False),
        ("land_rotation", "tip first", "TIP_FIRST"),
        ("land_rotation", "Tip-First", "TIP_FIRST"),
        ("tip_axis", "-x", "-X"),
    ],
)
def test_typed_values(name, text, value):
    assert read(name, text) == pytest.approx(value)


def test_only_a_typed_unit_makes_a_length_metric():
    assert isinstance(read("max_height", "2m"), Metric)
    assert isinstance(read("max_height", "2", unit="m"), Metric)
    assert not isinstance(read("max_height", "2"), Metric)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("max_height", "1+1", "not a number"),
        ("max_height", "__import__('os').getcwd()", "not a number"),
        ("max_height", "nan", "not a number"),
        ("max_height", "2²", "not a number"),
        ("max_height", "1.2.3", "not a number"),
        ("max_height", "1e999", "finite"),
        ("max_height", "2s", '"s" is not a unit here: use m, cm'),
        ("max_height", "1,250", "ambiguous: write 1250 or 1.2500"),
        ("turns", "2m", "give a plain number"),
        ("apex_time", "-1", "at least 0"),
        ("angle", "100", r"not 100°\.$"),
        ("bounces", "1.5", "whole number"),
        ("wind", "5", "not three numbers"),
        ("lob", "maybe", "neither yes nor no"),
        ("spin", "tumbel", 'did you mean "TUMBLE"'),
    ],
)
def test_refused_values(name, text, message):
    with pytest.raises(UsageError, match=message):
        read(name, text)


@pytest.mark.parametrize(
    "text",
    ["1.5,0,-2", "(1.5, 0, -2)", "[1.5 0 -2]", "1,5; 0; -2", "1,5 0 -2", "150 cm, 0 m, -2m"],
)
def test_points(text):
    assert read_place(text, Notation()) == pytest.approx((1.5, 0, -2))


@pytest.mark.parametrize("text", ["Cube.001", "12", "Rig:hand.L", "Hoop, left", "3 Point Line"])
def test_names_stay_names(text):
    assert read_place(text, Notation()) == text


def test_a_point_with_commas_for_both_jobs_is_refused():
    with pytest.raises(UsageError, match="not three numbers"):
        read_place("1,5,0,2", Notation())


@given(st.sampled_from(list(SETTINGS)), st.text("0123456789.,;-+e '\"m°(x)", max_size=12))
def test_any_text_gives_a_finite_value_or_a_sentence(name, text):
    try:
        value = read(name, text)
    except UsageError as error:
        assert str(error).endswith((".", "?"))  # noqa: PT017
    else:
        assert not isinstance(value, float) or math.isfinite(value)
