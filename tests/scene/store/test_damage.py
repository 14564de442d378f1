"""Damaged and foreign records give a ThrowError or no trouble at all, and forget always works."""

import json
import math
import random
from contextlib import suppress

import bpy
import pytest

import arc_throw
from arc_throw import ThrowError
from tests.support.building import ball, box, empty, floor, fresh_scene, held_prop
from tests.support.playback import gap, place

pytestmark = pytest.mark.usefixtures("scene")
MISSING = object()
JUNK = [MISSING, None, "junk", "", -1, 7, 1e300, math.nan, True, [], [1], {}, {"a": 1}]


def places_in(data):
    """Yield each container in JSON data with a key into it, but only two items of any list."""
    for key in list(data) if isinstance(data, dict) else {0, len(data) - 1} if data else ():
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places_in(data[key])


def spoiled(text, draw):
    data = json.loads(text)
    holder, key = draw.choice(list(places_in(data)))
    holder[key] = draw.choice(JUNK)
    if holder[key] is MISSING:
        del holder[key]
    return json.dumps(data)


def thrown(kind):
    target = empty("Target", (6, 0, 0))
    obj = box() if kind == "packed" else held_prop(kind)
    throw = arc_throw.throw if kind == "parent" else arc_throw.volley
    throw(obj, target, frame=10, land_frame=20, turns=1, ending="STICK")
    return obj


def damage(stored, draw):
    name = draw.choice([*stored.keys(), *["throws" if "throws" in stored else "header"] * 12])
    if name in ("throws", "header", "place") and draw.random() < 0.9:
        stored[name] = spoiled(stored[name], draw)
    elif name in ("numbers", "keys") and draw.random() < 0.7:
        stored[name][draw.randrange(len(stored[name]))] = draw.choice([math.nan, -3, math.inf])
    else:
        del stored[name]
        if (junk := draw.choice(JUNK)) not in (MISSING, None, 7):
            stored[name] = junk


def survives_damage(kind, seed):
    fresh_scene()
    draw, obj = random.Random(seed), thrown(kind)
    damage(obj["_arc_throws"], draw)
    is_read = False
    with suppress(ThrowError):
        is_read = [(s.is_stale(), s.result.position(15)) for s in arc_throw.stored(obj)]
    with suppress(ThrowError):
        draw.choice([arc_throw.update, arc_throw.clear, lambda o: arc_throw.throw(o, (1, 2, 0))])(
            obj
        )
    arc_throw.forget(obj)
    assert "_arc_throws" not in obj
    return bool(is_read)


@pytest.mark.parametrize("kind", ["parent", "constraint", "packed"])
def test_any_wrong_field(kind):
    assert 0 < sum(survives_damage(kind, seed) for seed in range(30)) < 20


@pytest.mark.parametrize("junk", ["junk", 3, [1.0, 2.0], {"version": 2}, {"version": 1}])
def test_a_bystanders_record_blocks_nothing(junk):
    obj, ground = ball(location=(0, 0, 1)), floor(size=20)
    ground["_arc_throws"] = junk
    throw = arc_throw.throw(obj, (3, 0, 0), ending="BOUNCE", rolling_resistance=1)
    assert place(obj, throw.end_frame)[2] == pytest.approx(0.1, abs=1e-3)
    assert len(arc_throw.volley(box(), (0, 3, 1), copies=2)) == 2
    assert len(arc_throw.update(obj)) == 1
    with pytest.raises(ThrowError, match=r"damaged|newer"):
        arc_throw.stored(ground)


@pytest.mark.parametrize("kind", ["gltf", "fbx"])
def test_records_that_came_back_from_an_export_block_nothing(kind, tmp_path):
    target = empty("Target", (6, 0, 0))
    arc_throw.throw(box("At Object"), target, frame=20, ending="STICK")
    arc_throw.throw(box("At Point"), (6, 3, 0), frame=20)
    arc_throw.volley(box("Member"), target, frame=20)
    bpy.context.scene.frame_end = 60
    file = str(tmp_path / ("shot.glb" if kind == "gltf" else "shot.fbx"))
    extras = {"export_extras" if kind == "gltf" else "use_custom_props": True}
    getattr(bpy.ops.export_scene, kind)(filepath=file, **extras)
    fresh_scene()
    getattr(bpy.ops.import_scene, kind)(filepath=file)
    assert all("_arc_throws" in obj for obj in bpy.data.objects if obj.type == "MESH")
    for name in "At Object", "At Point", "Member":
        obj = bpy.data.objects[name]
        throw = arc_throw.throw(obj, (0, 5, 0), frame=5, land_frame=15, turns=1)
        assert gap(place(obj, throw.land_frame), (0, 5, 0)) < 1e-3
        arc_throw.clear(obj)
        assert not arc_throw.stored(obj)
