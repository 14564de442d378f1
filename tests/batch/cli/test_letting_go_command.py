import pytest

from tests.batch.commands import report, run, save, write_list
from tests.support import building


@pytest.mark.slow
def test_flags_and_columns_let_go_and_report_the_contacts(tmp_path):
    building.fresh_scene()
    building.floor()
    building.ball(location=(0, 0, 1))
    source = save(tmp_path / "drop.blend")
    flags = "--object", "Ball", "--velocity", "-2,0,1", "--spin", "inherit", "--ending", "bounce"
    assert run("throw", source, *flags, "--out", tmp_path / "flags") == 0
    header = "shot,file,object,target,velocity,inherit,ending"
    shots = write_list(tmp_path, "drop,drop.blend,Ball,,-2 0 1,1,bounce", header=header)
    assert run("batch", shots, "--out", tmp_path / "list") == 0
    for out in "flags", "list":
        (throw,) = report(tmp_path / out)["drop"]["throws"]
        assert (throw["target"], throw["velocity"]) == (None, [-2, 0, 1])
        assert throw["contacts"][0]["other"] == "Floor"
        assert throw["contacts"][0]["speed"] == pytest.approx((1 + 2 * 9.81 * 0.9) ** 0.5, abs=1e-3)
