"""Which Blender works on a file, and what is said when it is not the file's own."""

import os
import sys

import bpy
import pytest

from arc_throw.batch.common.media import is_whole_mp4
from tests.batch.commands import PATIENCE, ROOT, THROW, load, report, run, run_here, start

RELEASE = "{}.{}".format(*bpy.app.version)
OLD_FILE = ROOT / "tests/fixtures/format-1.blend"

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script")


def stamped(path, release):
    """Return the file with another release in its header, as if that had saved it."""
    load(path)
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=False)
    ours, theirs = (
        f"{major}{minor:02d}".encode() for major, minor in (bpy.app.version[:2], release)
    )
    content = path.read_bytes()
    path.write_bytes(content[:17].replace(ours, theirs) + content[17:])
    return path


@pytest.mark.smoke
def test_a_file_from_a_newer_blender_is_warned_of(court, out):
    assert run_here("throw", stamped(court, (9, 1)), *THROW, "--out", out) == 0
    assert report(out)["court"]["warnings"] == [
        f"The file is from Blender 9.1, and Blender {RELEASE} drops what it does not know of it: "
        "give --blender with the path of Blender 9.1."
    ]


@pytest.mark.smoke
def test_a_file_from_an_older_blender_is_warned_of(out):
    assert run_here("update", OLD_FILE, "--out", out) == 0
    warnings = report(out)["format-1"]["warnings"]
    if RELEASE == "4.2":
        assert warnings == []
        return
    risk = "cannot open it" if bpy.app.version >= (5, 0) else "may lose parts of it"
    assert warnings == [
        f"The file is from Blender 4.2 but is saved by {RELEASE}, so 4.2 {risk}: "
        f"use {RELEASE} or later on the result, or give --blender with the path of Blender 4.2."
    ]


@posix_only
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (None, "there is no program"),
        ("echo 'libX11.so.6: cannot open' >&2", 'it says "libX11.so.6: cannot open"'),
        ("echo 'Blender 3.6.5 LTS'", "is Blender 3.6, and Arc Throw needs 4.2 or later"),
    ],
)
def test_a_program_that_will_not_do(tmp_path, court, out, capsys, script, cause):
    program = tmp_path / "my blender"
    if script:
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
    assert run("throw", court, *THROW, "--out", out, "--blender", program) == 2
    assert cause in capsys.readouterr().err
    assert not out.exists()


@pytest.mark.slow
def test_the_studios_own_blender_does_the_work(tmp_path, out):
    blender = os.environ.get("ARC_THROW_BLENDER")
    if not blender:
        pytest.skip("ARC_THROW_BLENDER does not name a Blender")
    (tmp_path / "profile").mkdir()  # with no extension in it
    environment = os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path / "profile")}
    flags = ("--render", "--engine", "workbench", "--resolution", "64x36", "--frames", "1")
    command = ("update", OLD_FILE, "--out", out, *flags, "--blender", blender)
    with start(*command, env=environment) as process:
        output, _ = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0, output
    assert is_whole_mp4(out / "format-1/format-1.mp4")
    # Only a Blender program prints its own name as it starts.
    assert "\nBlender " in (out / "format-1/format-1.log").read_text()
