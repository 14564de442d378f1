import signal
import sys

import bpy
import psutil
import pytest

from arc_throw.batch.common.folders import ShotFolder
from arc_throw.batch.common.media import is_whole_picture
from arc_throw.batch.common.ownership import adopt
from arc_throw.batch.common.shots import RenderOptions, Shot, ThrowRequest
from arc_throw.batch.common.tasks import Baked
from arc_throw.batch.run import resume
from tests.batch.commands import (
    PATIENCE,
    frame_names,
    is_alive,
    movie_shape,
    report,
    run,
    save,
    stamps,
    start,
    wait_until,
    write_list,
)

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and limits")


@pytest.mark.slow
def test_a_second_run_does_only_what_is_missing_or_changed(tmp_path, court, out):
    save(tmp_path / "edited.blend")
    rows = [f"{name},court.blend,Ball,Hoop,2" for name in ("same", "holed", "changed")]
    rows.append("edited,edited.blend,Ball,Hoop,2")
    command = ("batch", tmp_path / "shots.csv", "--out", out, "--render", "--frames", "1-3")
    write_list(tmp_path, *rows)
    assert run(*command) == 0
    before = stamps(out)

    (out / "holed/frames/0001.png").unlink()
    cut = out / "holed/frames/0003.png"
    cut.write_bytes(cut.read_bytes()[:-20])
    rows[2] = "changed,court.blend,Ball,Hoop,3"
    write_list(tmp_path, *reversed(rows))
    bpy.data.objects["Hoop"].location.x = 6
    save(tmp_path / "edited.blend")
    assert run(*command) == 0

    after = stamps(out)
    assert after.keys() == before.keys()
    assert {name for name in after if after[name] != before[name]} == {
        "contact_sheet.png",
        "holed/frames/0001.png",
        "holed/frames/0003.png",
        "holed/holed.mp4",
        *(name for name in after if name.startswith(("changed/", "edited/"))),
    }
    assert report(out)["same"]["throws"][0]["apex"][2] == pytest.approx(2)


@pytest.mark.parametrize(
    ("change", "kept"),
    [
        ({}, ["0001.png", "s.mp4", "strobe.png"]),
        ({"options": RenderOptions(frames=(1, 9))}, ["0001.png", "strobe.png"]),
        ({"options": RenderOptions(samples=9)}, []),
        ({"options": RenderOptions(engine="eevee")}, []),
        ({"options": RenderOptions(resolution=(8, 8))}, []),
        ({"options": RenderOptions(format="exr")}, []),
        ({"allow_scripts": True}, []),
        ({"release": (5, 2)}, []),
        ({"texture": b"repainted"}, []),
    ],
)
def test_what_outdates_a_render(tmp_path, change, kept):
    folder, texture = ShotFolder(tmp_path / "s"), tmp_path / "wood.jpg"
    shot = Shot("s", tmp_path / "a.blend", (ThrowRequest("Ball", "Hoop", {}),))

    def bake(options=None, allow_scripts=False, release=(4, 5)):
        options = options or RenderOptions()
        recipe = resume.recipe_for(shot, "digest", options, allow_scripts, release)
        if resume.reusable_bake(folder, recipe) is None:
            frames = [1, (options.frames or (1, 1))[1] + 1, 1]
            resume.record_bake(folder, recipe, Baked([], [], [], [], frames, 24, 1, [str(texture)]))

    folder.frames.mkdir(parents=True)
    texture.write_bytes(b"wood")
    bake()
    renders = [folder.frame(1), folder.movie, folder.strobe]
    for path in *renders, folder.blend:
        path.touch()
        adopt(path)
    if "texture" in change:
        texture.write_bytes(change["texture"])
    bake(change.get("options"), change.get("allow_scripts", False), change.get("release", (4, 5)))
    assert [path.name for path in renders if path.exists()] == kept


@pytest.mark.slow
@posix_only
@pytest.mark.parametrize(("how", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_stopped_run_leaves_no_child_and_goes_on(tmp_path, court, out, how, status):
    command = ("throw", court, "--object", "Ball", "--target", "Hoop", "--out", out, "--render")
    # Too long to finish by itself, so the children can only have ended with their parent.
    with start(*command, "--frames", "1-20000", "--jobs", "2") as process:
        try:
            wait_until((out / "court/frames/0002.png").exists)
            children = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(getattr(signal, how))
            output, _ = process.communicate(timeout=PATIENCE)
        finally:
            process.kill()
    assert (process.returncode, len(children)) == (status, 2)
    assert "Traceback" not in output
    wait_until(lambda: not any(map(is_alive, children)))
    assert report(out)["court"]["error"].startswith("Not finished")
    assert all(map(is_whole_picture, out.glob("court/frames/*")))

    before = stamps(out / "court/frames")
    last = max(int(name[:-4]) for name in before if int(name[:-4]) < 1000) + 2
    assert run(*command, "--frames", f"1-{last}") == 0
    assert before.items() <= stamps(out / "court/frames").items()
    assert movie_shape(out / "court/court.mp4")[2] == last
    assert not list(out.rglob(".partial-*"))


@pytest.mark.slow
@posix_only
def test_a_refused_write_leaves_no_broken_frame(tmp_path, court, out):
    import resource

    command = ("throw", court, "--object", "Ball", "--target", "Hoop", "--out", out)
    command += ("--resolution", "320x180", "--frames", "1-2")
    assert run(*command) == 0

    def fill_the_disk():  # room for the report, but not for a picture
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    with start(*command, "--render", preexec_fn=fill_the_disk) as process:
        output, _ = process.communicate(timeout=PATIENCE)
    assert process.returncode == 1
    assert "Traceback" not in output
    assert report(out)["court"]["status"] == "failed"
    assert frame_names(out / "court") == []

    assert run(*command, "--render") == 0
    assert frame_names(out / "court") == ["0001.png", "0002.png"]
