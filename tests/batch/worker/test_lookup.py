import bpy
import pytest

from arc_throw import ThrowError
from arc_throw.batch.worker.lookup import find_settings, find_thing
from tests.batch.commands import add, add_rig


def test_an_object_named_with_a_colon_wins_over_a_bone(scene):
    rig = add_rig("set:Rig", {"hand": (0, 0, 0), "prop": (1, 0, 0)})
    namesake = add(None, "set:Rig:prop")
    assert find_thing(scene, "set:Rig:hand") == rig.pose.bones["hand"]
    assert find_thing(scene, "set:Rig:prop") == namesake


def test_what_a_cell_cannot_show_does_not_matter(scene):
    obj = add(None, "Cafe\u0301 cup ")
    assert find_thing(scene, "Caf\u00e9\u00a0cup") == obj


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ball", 'did you mean "Ball"'),
        ("Rgi:hand", 'did you mean "Rig:hand"'),
        ("8, 0", "a point needs three numbers"),
        ("Ball:hand", '"Ball" is not an armature'),
    ],
)
def test_near_misses(scene, name, message):
    add(None, "Ball")
    add_rig("Rig", {"hand": (0, 0, 0)})
    with pytest.raises(ThrowError, match=message):
        find_thing(scene, name)


def test_settings_that_are_names(scene):
    top, walls = add(None, "Top"), bpy.data.collections.new("Walls")
    found = find_settings(scene, {"apex": "Top", "colliders": "Walls", "spin": "AIM"})
    assert found == {"apex": top, "colliders": walls, "spin": "AIM"}
    with pytest.raises(ThrowError, match='no collection "Wals"; did you mean "Walls"'):
        find_settings(scene, {"colliders": "Wals"})
