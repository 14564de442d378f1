"""The set-up scripts choose a wheel that exists."""

import pytest

from scripts.environment import choose_blender


@pytest.mark.parametrize(
    ("asked", "computer", "python", "chosen"),
    [
        (None, ("Linux", "x86_64"), "3.13", "5.2"),
        (None, ("Darwin", "arm64"), "3.11", "4.5"),
        (None, ("Darwin", "x86_64"), "3.13", "4.5"),
        ("pip-3.11", ("Darwin", "x86_64"), "3.13", "pip-3.11"),
    ],
)
def test_the_choice(asked, computer, python, chosen):
    assert choose_blender(asked, *computer, python) == chosen


def test_a_python_with_no_wheel_is_told_so(capsys):
    assert choose_blender(None, "Darwin", "x86_64", "3.14") == "4.5"
    assert "no wheel for Python 3.14 here; using 3.11" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("asked", "computer", "cause"),
    [
        ("5.2", ("Darwin", "x86_64"), "give --blender 4.5 or 4.2"),
        ("pip-3.13", ("Darwin", "x86_64"), "give --blender 4.5 or 4.2"),
        (None, ("Linux", "aarch64"), "no wheel for Linux on aarch64"),
    ],
)
def test_a_computer_with_no_wheel_is_told_so(asked, computer, cause):
    with pytest.raises(SystemExit, match=cause):
        choose_blender(asked, *computer, "3.13")
