"""A run replaces or deletes only its own files. Tasks run in this process, which is quicker."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from arc_throw.batch.common import ownership
from arc_throw.batch.common.media import is_whole_mp4, is_whole_picture
from arc_throw.batch.common.tasks import Bake
from arc_throw.batch.run import resume
from arc_throw.batch.worker import serving
from tests.batch.commands import (
    THROW,
    build_court,
    load,
    report,
    run,
    run_tasks_with,
    save,
    stamps,
    write_list,
)

OTHER_LOOK = ("--samples", "2")
RENDERS = ["sh010/sh010.mp4", "sh010/strobe.png", "sh010/frames/0001.png"]
# What Blender 4.5 wrote to the log of a shot that Arc Throw 0.1.0 baked and rendered.
OLD_BAKE_LOG = (
    'Read blend: "/show/court.blend"\nInfo: Saved copy as ".partial-072aad41090f.blend"\n'
)
OLD_RENDER_LOG = "Saved: '/show/out/sh010/.partial-7cf42108e26d/0001.png'\n"

needs_links = pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")


@pytest.fixture(scope="module", autouse=True)
def no_child_blender():
    with pytest.MonkeyPatch.context() as patch:
        run_tasks_with(patch, serving._perform)
        yield


@pytest.fixture(scope="module")
def shots(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ownership")
    build_court().frame_end = 2
    save(folder / "court.blend")
    return write_list(folder, "sh010,court.blend,Ball,Hoop,2")


@pytest.fixture(scope="module")
def finished(shots):
    assert run("batch", shots, "--out", shots.parent / "finished", "--render") == 0
    return shots.parent / "finished"


@pytest.fixture
def batch(shots, out):
    return lambda *flags: run("batch", shots, "--out", out, *flags)


@pytest.fixture
def rendered(finished, out):
    shutil.copytree(finished, out)


@pytest.fixture
def released(rendered, out):
    """The folder as Arc Throw 0.1.0 leaves it: no receipts, and only these fields."""
    for receipts in list(out.rglob(".arc-throw-receipts")):
        shutil.rmtree(receipts)
    (out / "sh010/contacts.csv").unlink()
    (out / "sh010/sh010.log").write_text(OLD_BAKE_LOG + OLD_RENDER_LOG)
    record = json.loads((out / "sh010/.record.json").read_text())
    baked = "throws pictured summaries warnings frames fps fps_base dependencies"
    record = {
        "recipe": {"look": record["recipe"]["look"], "frames": "None"},
        "stamps": [],
        "baked": {name: record["baked"][name] for name in baked.split()},
        "blend_is_current": True,
    }
    (out / "sh010/.record.json").write_text(json.dumps(record))
    write_old_report(out, "done")


@pytest.fixture
def refused(out, capsys):
    def check(command, *flags, naming):
        before = contents(out)
        capsys.readouterr()
        assert command(*flags) == 2
        (line,) = capsys.readouterr().err.splitlines()
        folder, _, name = naming.partition("/") if "/" in naming else ("", "", naming)
        assert f"In {out / folder}, " in line
        assert name in line
        assert contents(out) == before

    return check


def write_old_report(out, status):
    shot = {"name": "sh010", "file": "/show/court.blend", "status": status, "error": None}
    shot |= {"warnings": [], "throws": []}
    (out / "report.json").write_text(json.dumps({"shots": [shot]}))


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def put(path, content=b"mine"):
    """Write a file of the user's, dated after all that a run has written so far."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    later = path.stat().st_mtime + 5
    os.utime(path, (later, later))
    return path


def changed(before, after):
    return {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}


@pytest.mark.parametrize(
    "name",
    [*RENDERS, "sh010/sh010.blend", "sh010/sh010.log", "sh010/.record.json", "report.json"],
)
def test_a_file_of_the_users_refuses_a_first_bake(batch, out, refused, name):
    put(out / name)
    refused(batch, naming=name)


def test_every_command_refuses(shots, out, refused):
    court = shots.with_name("court.blend")
    put(out / "court/court.blend")
    put(out / "demo/demo.mp4")
    refused(run, "throw", court, *THROW, "--out", out, naming="court/court.blend")
    refused(run, "volley", court, *THROW, "--out", out, naming="court/court.blend")
    refused(run, "demo", "--out", out, naming="demo/demo.mp4")


def test_a_report_of_another_tool_is_refused(batch, out, refused):
    put(out / "report.json", b'{"shots": [{"name": "sh010", "status": "done"}]}')
    refused(batch, naming="report.json")


def test_a_contact_sheet_is_refused_only_when_one_is_drawn(batch, out, refused):
    put(out / "contact_sheet.png")
    assert batch() == 0
    refused(batch, "--render", naming="contact_sheet.png")


def test_unrelated_files_stay_and_only_our_spare_sheets_go(batch, out, rendered):
    names = ["notes.txt", ".partial-notes", "contact_sheet_2.png", "sh010/frames/best.png"]
    mine = [put(out / name) for name in names]
    ownership.adopt(put(out / "contact_sheet_3.png"))
    assert batch("--render", *OTHER_LOOK) == 0
    assert [path.read_bytes() for path in mine] == [b"mine"] * len(names)
    assert not (out / "contact_sheet_3.png").exists()


@pytest.mark.parametrize("made_by", ["rendered", "released"])
@pytest.mark.parametrize(
    "name", [*RENDERS, "sh010/frames/1001.png", "sh010/sh010.blend", "contact_sheet.png"]
)
def test_a_file_added_or_changed_later_is_refused(request, batch, out, refused, made_by, name):
    request.getfixturevalue(made_by)
    put(out / name, (out / "contact_sheet.png").read_bytes() + b"IEND\xaeB`\x82")
    refused(batch, "--render", *OTHER_LOOK, naming=name)


def test_a_movie_added_after_a_bake_is_refused_only_by_a_render(batch, out, refused):
    assert batch() == 0
    put(out / "sh010/sh010.mp4")
    assert batch() == 0
    refused(batch, "--render", naming="sh010/sh010.mp4")


def test_a_baked_file_that_was_worked_on_renders_but_is_not_baked_again(
    batch, out, rendered, refused
):
    load(out / "sh010/sh010.blend").camera.data.lens = 20
    saved = save(out / "sh010/sh010.blend").read_bytes()
    (out / "sh010/frames/0002.png").unlink()
    assert batch("--render") == 0
    assert (out / "sh010/sh010.blend").read_bytes() == saved
    refused(batch, "--frames", "1-3", naming="sh010/sh010.blend")


def test_a_file_saved_during_the_run_is_kept(batch, out, monkeypatch):
    def save_first(task):
        if isinstance(task, Bake):
            put(task.folder.blend)
        return serving._perform(task)

    run_tasks_with(monkeypatch, save_first)
    assert batch() == 1
    assert "move it away" in report(out)["sh010"]["error"]
    assert (out / "sh010/sh010.blend").read_bytes() == b"mine"


@needs_links
@pytest.mark.parametrize("name", ["sh010/sh010.blend", "sh010/sh010.log", "sh010/strobe.png"])
@pytest.mark.parametrize("is_broken", [False, True])
def test_a_link_is_not_ours(batch, tmp_path, out, rendered, refused, name, is_broken):
    target = (out / name).rename(tmp_path / "kept")
    (out / name).symlink_to(tmp_path / "nowhere" if is_broken else target)
    refused(batch, *OTHER_LOOK, naming=name)


@needs_links
def test_frames_behind_a_linked_folder_are_kept(batch, tmp_path, out, refused):
    plate = put(tmp_path / "plates/1001.png")
    (out / "sh010").mkdir(parents=True)
    (out / "sh010/frames").symlink_to(plate.parent)
    refused(batch, naming="sh010/frames/1001.png")
    assert plate.exists()


def test_a_farms_frames_are_used_and_never_deleted(batch, out, finished, refused):
    assert batch() == 0
    frames = shutil.copytree(finished / "sh010/frames", out / "sh010/frames")
    put(frames / "0002.png", (frames / "0002.png").read_bytes()[:-20])
    put(frames / "1001.png")
    before = stamps(frames)
    assert batch("--render") == 0
    assert changed(before, stamps(frames)) == {"0002.png"}
    assert is_whole_mp4(out / "sh010/sh010.mp4")
    (frames / "1001.png").unlink()
    refused(batch, *OTHER_LOOK, naming="sh010/frames/0001.png")


def test_a_damaged_record_costs_only_our_own_files(batch, out, rendered, refused):
    put(out / "sh010/.record.json", b'{"recipe": ')
    mine = put(out / "sh010/frames/1001.png")
    refused(batch, naming="sh010/frames/1001.png")
    mine.unlink()
    assert batch() == 0
    assert set(stamps(out / "sh010")) == {"sh010.blend"}


def test_a_failed_first_bake_goes_on(shots, out):
    command = ("throw", shots.with_name("court.blend"), "--out", out, "--target", "Hoop")
    assert run(*command, "--object", "Bal") == 1
    assert run(*command, "--object", "Ball") == 0


@pytest.mark.parametrize("name", ["report.json", "sh010.log", "sh010.blend", ".record.json"])
@pytest.mark.parametrize("is_named", [False, True])
def test_a_run_stopped_as_a_file_gets_its_name_goes_on(batch, monkeypatch, name, is_named):
    replace = Path.replace

    def stop_there(partial, path):
        if path.name != name or is_named:
            replace(partial, path)
        if path.name == name:
            raise KeyboardInterrupt

    for flags in (), OTHER_LOOK:
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", stop_there)
            # The log is started only once.
            assert batch(*flags) == (0 if flags and name == "sh010.log" else 130)
        assert batch(*flags) == 0


def test_receipts_do_not_pile_up(batch, out, rendered):
    count = len(contents(out))
    assert batch("--render", *OTHER_LOOK) == 0
    assert len(contents(out)) == count


def test_a_released_folder_is_resumed_and_can_be_baked_again(batch, out, released):
    (out / "sh010/frames/0002.png").unlink()
    before = stamps(out)
    assert batch("--render") == 0
    redone = {"contact_sheet.png", "sh010/frames/0002.png", "sh010/sh010.mp4"}
    assert changed(before, stamps(out)) == redone
    assert is_whole_picture(out / "sh010/frames/0002.png")
    assert batch(*OTHER_LOOK) == 0
    assert set(stamps(out / "sh010")) == {"sh010.blend"}


def test_a_released_folder_is_baked_again_by_a_newer_version(batch, out, released, monkeypatch):
    monkeypatch.setattr(resume, "version", lambda: "99.0.0")
    assert batch() == 0
    assert set(stamps(out / "sh010")) == {"sh010.blend"}


def test_a_farms_frames_in_a_released_folder_are_kept(batch, out, released, refused):
    (out / "sh010/sh010.log").write_text(OLD_BAKE_LOG)
    refused(batch, *OTHER_LOOK, naming="sh010/frames/0001.png")


@pytest.mark.parametrize("has_saved", [False, True])
def test_an_unfinished_first_bake_of_the_released_version_goes_on(batch, out, has_saved):
    (out / "sh010").mkdir(parents=True)
    if has_saved:
        (out / "sh010/sh010.blend").write_bytes(b"baked")
    (out / "sh010/sh010.log").write_text(OLD_BAKE_LOG if has_saved else "Read blend\n")
    write_old_report(out, "failed")
    assert batch() == 0


@pytest.mark.parametrize("is_writable", [True, False])
def test_a_report_that_another_program_has_open(court, out, monkeypatch, capsys, is_writable):
    """Windows refuses to replace an open file, and a spreadsheet also refuses writes to it."""
    command = ("throw", court, *THROW, "--out", out)
    assert run(*command) == 0

    def refusing(function):
        def refuse(source, target):
            if Path(target).name == "report.json":
                raise PermissionError(13, "Access is denied")
            return function(source, target)

        return refuse

    with monkeypatch.context() as patch:
        patch.setattr(ownership, "_PAUSES", (0, 0))
        patch.setattr(Path, "replace", refusing(Path.replace))
        if not is_writable:
            patch.setattr(shutil, "copyfile", refusing(shutil.copyfile))
        assert run(*command, "--land-frame", "9") == (0 if is_writable else 1)
    assert (report(out)["court"]["throws"][0]["land_frame"] == 9) == is_writable
    assert ("Another program has this file open" in capsys.readouterr().err) != is_writable
    assert run(*command, "--land-frame", "9") == 0
    assert not list(out.rglob(".partial-*"))
