"""Shots that need the pages, set up with the mouse. This runs inside a Blender with a window."""

import bpy
import robot
from jobs import choose_preset, pick
from staging import add_box, keyed, select, stage, thing


def add_ball(radius, location):
    bpy.data.objects.remove(thing("Cube"))
    with robot.within():
        bpy.ops.mesh.primitive_uv_sphere_add(radius=radius, location=location)
        bpy.context.object.name = "Ball"
    yield from select("Ball")


def kick():
    yield from stage()
    thing("Floor").scale = 5, 5, 1
    add_box("Goal", (0.1, 7, 2.4), (20, 0, 1.2))
    yield from add_ball(0.11, (0, 0, 0.11))
    robot.look_at((11, 0, 1), 24, rotation=(1.1, 0, -0.7))
    yield from choose_preset("FOOTBALL")
    yield from pick((19.95, 2, 1.9))
    yield from robot.open_page("PATH")
    yield from robot.enter("shown_curve", "1")
    yield from robot.screenshot("kick-1")
    yield from robot.click("arc_throw.throw")
    yield from robot.screenshot("kick-2")
    assert keyed("Ball").settings["curve"] == 1
    assert bpy.context.scene.arc_throw.shown.shown_sidespin < -1


def bank_in_slow_motion():
    yield from stage()
    add_box("Wall", (8, 0.1, 3), (3, 2, 1.5))
    yield from add_ball(0.12, (0, 0, 1))
    yield from pick((5, 0, 0))
    yield from robot.open_page("PATH")
    yield from robot.enter("bank", "wall")
    yield from robot.screenshot("bank-0")
    yield from robot.click("arc_throw.throw")
    result = keyed("Ball").result
    assert result.contacts[0].other == "Wall"
    yield from robot.open_page("STYLE")
    yield from robot.enter("slow_motion", "0.2")
    yield from robot.screenshot("bank-1")
    assert keyed("Ball").result.land_frame > result.land_frame + 5


def add_jumper():
    """A stack of boxes on five bones, which folds up around frame 12."""
    with robot.within():
        bpy.ops.object.armature_add(location=(0, 0, 0), enter_editmode=True)
        rig = bpy.context.object
        rig.name, bones = "Jumper", rig.data.edit_bones
        bones[0].tail.z = 0.35
        for index in range(1, 5):
            bone = bones.new(f"part{index}")
            bone.parent = bones[index - 1]
            bone.head, bone.tail = (0, 0, 0.35 * index), (0, 0, 0.35 * (index + 1))
        bpy.ops.object.mode_set(mode="OBJECT")
    for index, bone in enumerate(rig.pose.bones):
        add_box(f"Box{index}", (0.2, 0.3, 0.35), (0, 0, 0))
        box = thing(f"Box{index}")
        box.parent, box.parent_type, box.parent_bone = rig, "BONE", bone.name
        box.location.y, box.rotation_euler.x = -0.175, 1.5708
        bone.rotation_mode = "XYZ"
        for frame, bend in (1, 0), (12, -0.6 * bool(index)), (24, 0):
            bone.rotation_euler.z = bend
            bone.keyframe_insert("rotation_euler", frame=frame)


def jump():
    yield from stage()
    bpy.data.objects.remove(thing("Cube"))
    add_jumper()
    yield from select("Jumper")
    yield from pick((6, 0, 0))
    yield from robot.enter("shown_land_frame", "24")
    yield from robot.screenshot("jump-0")
    yield from robot.click("arc_throw.throw")
    yield from robot.open_page("ENDING")
    yield from robot.screenshot("jump-1")
    assert keyed("Jumper").settings["pivot"] == "BODY"
    assert len(robot.session().focus.ghost.poses) > 1


def instances():
    yield from stage()
    yield from robot.open_page("VOLLEY")
    yield from robot.click("mode", 0.45)
    yield from robot.screenshot("instances-0")
    yield from pick((5, 0, 0))
    yield from robot.screenshot("instances-1")
    yield from robot.enter("copies", "500")
    yield from robot.click("instances", 0.5)
    yield from robot.screenshot("instances-2")
    yield from robot.click("arc_throw.volley")
    bpy.context.scene.frame_set(20)
    yield from robot.rest()
    yield from robot.screenshot("instances-3")
    assert robot.module("api").is_instancer(thing("Cube Instances"))


def target_cleared_in_adjust():
    yield from stage()
    add_box("Board", (0.1, 1, 1), (6, 0, 1.5))
    yield from select("Board", "Cube")
    yield from robot.click("arc_throw.throw")
    hud = robot.region("HUD")
    yield from robot.tap("LEFTMOUSE", (hud.x + 40, hud.y + 12))
    yield 0.5
    _x, y = yield from robot.find("target", 0.7, "HUD")
    yield from robot.tap("LEFTMOUSE", (hud.x + hud.width - 20, y))
    yield from robot.rest()
    yield from robot.screenshot("cleared")
    assert keyed().target == thing("Board")
