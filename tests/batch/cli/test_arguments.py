import math
import subprocess
import sys

import pytest

from arc_throw.batch.cli.parser import parse
from arc_throw.core.settings.declarations import SETTINGS, VOLLEY_SETTINGS
from tests.batch.commands import ROOT, run


def test_help_lists_every_setting_under_its_section(capsys):
    assert run("volley", "--help") == 0
    groups = dict(part.partition(":\n")[::2] for part in capsys.readouterr().out.split("\n\n"))
    for name, setting in {**SETTINGS, **VOLLEY_SETTINGS}.items():
        topic = "collision" if name == "colliders" else setting.section.name.lower()
        assert "  --" + name.replace("_", "-") in groups[f"{topic} settings"]
    assert "preview settings" not in groups
    assert "--thrower-control NAME\n" in groups["release settings"]


def test_the_command_itself_does_not_load_blender():
    code = "import sys, arc_throw.batch.cli.subcommands; print('bpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b"False"


def test_the_launcher_of_the_first_release_still_starts():
    # An editable install keeps its launcher when the checkout is updated.
    code = "import sys; from arc_throw.batch.cli import main; sys.exit(main())"
    output = subprocess.check_output([sys.executable, "-c", code, "--version"], cwd=ROOT)
    assert output.startswith(b"Arc Throw ")


def test_values_may_start_with_a_minus():
    words = "throw a.blend --object A --target -1,0,2 --tip-axis -X --angle -10 --lob --dry-run"
    call = parse(words.split(), "arc-throw")
    assert (call.target, call.tip_axis, call.lob) == ((-1, 0, 2), "-X", True)
    assert call.angle == pytest.approx(math.radians(-10))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--max-hieght 2", 'no flag --max-hieght; did you mean "--max-height"?'),
        ("--max-height nan", '--max-height: "nan" is not a number'),
        ("--apex-time -1", "must be at least 0"),
        ("--max-height 2 --speed 9", "clash"),
        ("--angle 100", "Angle must be between -90° and 90°, not 100°."),
        ("--max-h 2", "no flag --max-h"),
        ("--turns 1001", "at most 1,000"),
        ("--target Ball", "its own target"),
        ("--engine cycels", 'did you mean "cycles"?'),
        ("--resolution 640", "like 640x360"),
        ("--frames 9-1", "like 1-48"),
        ("--scheduler 8786", "like tcp://HOST:8786"),
        ("--jobs 0", "from 1 to"),
        ("--jobs 2 --scheduler tcp://127.0.0.1:1", "not allowed with"),
    ],
)
def test_a_wrong_call_gets_one_sentence_and_writes_nothing(court, out, capsys, flags, message):
    arguments = ["throw", court, "--object", "Ball", "--target", "Hoop", "--out", out]
    assert run(*arguments, *flags.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not out.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "must be demo, throw, drop, volley, burst, update, clear or batch"),
        ("trow", 'did you mean "throw"?'),
        ("throw court.blend --object Ball --target Hoop", "Give --out"),
        ("throw cort.blend --object Ball --target Hoop --out o", 'did you mean "court.blend"?'),
        ("throw notes.txt --object Ball --target Hoop --out o", "is not a .blend file"),
        ("throw court.blend --object Ball --out o", "There is no target"),
        ("throw court.blend --object Ball --target Hoop --out notes.txt", "is a file"),
        ("batch shots.csv --out o", "There is no file"),
    ],
)
def test_missing_and_wrong_files(court, capsys, monkeypatch, arguments, message):
    monkeypatch.chdir(court.parent)
    (court.parent / "notes.txt").write_text("notes")
    assert run(*arguments.split()) == 2
    assert message in capsys.readouterr().err
    assert sorted(path.name for path in court.parent.iterdir()) == ["court.blend", "notes.txt"]
