import pytest

from arc_throw.batch.common.wording import reworded
from tests.batch.commands import THROW, load, report, run_here, save, write_list


@pytest.mark.parametrize(
    ("python", "flags", "columns"),
    [
        ("Max Height (max_height)", "Max Height (--max-height)", "Max Height (max_height)"),
        ("6 ft (max_height=1.829)", "6 ft (--max-height 1.829)", "6 ft (column max_height: 1.829)"),
        ("Carry On (carry_on=True)", "Carry On (--carry-on)", "Carry On (column carry_on: yes)"),
        ("use forget()", "use the sidebar's Keep Keys", "use the sidebar's Keep Keys"),
    ],
)
def test_arguments_become_flags_or_columns(python, flags, columns):
    assert (reworded(python, for_list=False), reworded(python, for_list=True)) == (flags, columns)


def test_the_users_own_names_stay():
    message = 'set (source).blend has no "Ball (ease=3)"'
    assert reworded(message, for_list=False) == message


def test_a_wrong_call_names_the_flag_once(court, capsys):
    assert run_here("throw", court, *THROW, "--wind", "1,0,0", "--dry-run") == 2
    assert "Terminal Speed (--terminal-speed)" in capsys.readouterr().err
    assert run_here("throw", court, *THROW, "--apex-time", "-1", "--dry-run") == 2
    assert "--apex-time: Apex Time must be" in capsys.readouterr().err


def test_warnings_are_reworded_in_print_and_in_the_report(court, out, capsys):
    load(court).unit_settings.scale_length = 0.01
    save(court)
    shots = write_list(court.parent, "listed,court.blend,Ball,Hoop,2")
    for call, words in (
        (("throw", court, *THROW), "(--gravity-scale 100)"),
        (("batch", shots), "(column gravity_scale: 100)"),
    ):
        assert run_here(*call, "--out", out) == 0
        assert words in capsys.readouterr().out
        (shot,) = report(out).values()
        assert words in " ".join(shot["throws"][0]["warnings"])
