import bpy
import pytest

import arc_throw
from tests.batch.commands import load, position, report, run, save, write_list
from tests.support import building
from tests.support.playback import gap, place


@pytest.mark.slow
def test_flags_and_columns_hold_and_bake(tmp_path):
    building.fresh_scene().frame_end = 80
    building.ball(location=(0, 0, 1))
    building.swinging_rig()
    source = save(tmp_path / "toss.blend")
    flags = "--object", "Ball", "--target", "4,0,0", "--frame", 10, "--holder", "Rig:hand", "--snap"
    assert run("throw", source, *flags, "--bake", "--out", tmp_path / "flags") == 0
    shots = write_list(
        tmp_path,
        "toss,,Ball,0 4 0,60,Rig:hand,50,yes,yes",
        "toss,toss.blend,Ball,4 0 0,10,Rig:hand,,yes,yes",
        "late,toss.blend,Ball,4 0 0,10,Rig:hand,20,,",
        header="shot,file,object,target,frame,holder,Hold Frame,snap,bake",
    )
    assert run("batch", shots, "--out", tmp_path / "list") == 1
    assert "comes after the release on frame 10" in report(tmp_path / "list")["late"]["error"]
    for out, held in ("flags", [5]), ("list", [5, 55]):
        load(tmp_path / out / "toss" / "toss.blend")
        hand = bpy.data.objects["Rig"].pose.bones["hand"]
        assert "Ball Baked.001" not in bpy.data.objects
        for name in "Ball", "Ball Baked":
            assert all(gap(position(name, frame), place(hand, frame)) < 1e-3 for frame in held)
            assert gap(position(name, 49), (4, 0, 0)) < 1e-3


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--snap"], "need a Holder"),
        (["--holder", "1,2,3"], "A point cannot be the Holder"),
        (["--holder", "Ball"], "cannot hold itself"),
        (["--holder", "Rig", "--hold-frame", "soon"], "--hold-frame"),
    ],
)
def test_a_faulty_hold_is_a_wrong_call(capsys, flags, words):
    assert run("throw", "x.blend", "--object", "Ball", "--target", "Hoop", *flags, "--dry-run") == 2
    assert words in capsys.readouterr().err


@pytest.mark.slow
def test_a_flag_and_a_column_find_the_release(tmp_path):
    building.fresh_scene().frame_end = 80
    ball, hand = building.ball(location=(0, 0, 1)), building.swinging_rig().pose.bones["hand"]
    source = save(tmp_path / "toss.blend")
    arc_throw.hold(ball, hand, 1, snap=True)
    with pytest.warns(UserWarning, match="match is poor"):
        best = arc_throw.find_release_frame(ball, (0, 9, 0), frame=3, within=None, step=0.25)
    flags = "--object", "Ball", "--target", "0,9,0", "--frame", 3, "--holder", "Rig:hand", "--snap"
    assert run("throw", source, *flags, "--find-release", "--out", tmp_path / "flags") == 0
    header = "shot,file,object,target,frame,holder,snap,Find Release"
    shots = write_list(tmp_path, "toss,toss.blend,Ball,0 9 0,3,Rig:hand,yes,yes", header=header)
    assert run("batch", shots, "--out", tmp_path / "list") == 0
    for out in "flags", "list":
        shot = report(tmp_path / out)["toss"]
        assert shot["throws"][0]["release_frame"] == best != 3
        assert "match is poor" in str(shot["warnings"])
