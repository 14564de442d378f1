"""Everyday jobs, done with the mouse and then undone step by step. Python only builds the set."""

from contextlib import suppress

import bpy
import robot
from mathutils import Vector
from staging import add_box, keyed, near, played_end, presets, select, stage, thing, throws


def state():
    """Return what the panel shows and what is keyed, in a form that outlasts undo."""
    preview = robot.session().preview
    api = robot.module()
    stored = [
        (obj.name, [each.result for each in api.stored(obj)], len(api.holds(obj)))
        for obj in bpy.data.objects
    ]
    form = bpy.context.scene.arc_throw.shown
    shown = robot.module("ui.forms.conversion").read(form).given
    return stored, {n: getattr(v, "name", v) for n, v in shown.items()}, preview and preview.refusal


class Steps:
    def __init__(self):
        self._before = []

    def do(self, action):
        self._before.append(state())
        yield from action
        yield from robot.rest()

    def undo_all(self):
        for expected in reversed(self._before):
            yield from robot.undo()
            assert state() == expected, (state(), expected)


def pick(point):
    yield from robot.tap("LEFTMOUSE", (yield from robot.find("pick_target")))
    yield from robot.tap("LEFTMOUSE", robot.pixel(point))


def choose_preset(name):
    presets_by_name = robot.module("core.settings.presets").PRESETS
    names = [each for each in presets_by_name if each != "FRISBEE"]  # which the menu hides
    yield from robot.choose(presets(), 2 + names.index(name))


def choose(field, row):
    yield from robot.choose_row((yield from robot.find(field, 0.7)), row)


def go_to(frame):
    """Click in the Timeline's ruler."""
    timeline = next(a for a in robot.window().screen.areas if a.type == "DOPESHEET_EDITOR")
    region = next(region for region in timeline.regions if region.type == "WINDOW")
    x = region.x + region.view2d.view_to_region(frame, 0, clip=False)[0]
    yield from robot.tap("LEFTMOUSE", (x, region.y + region.height - 10))
    assert bpy.context.scene.frame_current == frame


def pose(name, frame):
    bpy.context.scene.frame_set(frame)
    return thing(name).matrix_world.copy()


def first_throw():
    """The default cube, on a floor."""
    yield
    add_box("Floor", (30, 14, 0.1), (5, 0, -1.05))
    robot.look_at((6.5, 0, 1), 22)
    yield from select("Cube")
    yield from robot.open_tab()
    yield from robot.screenshot("first-0")
    steps = Steps()
    yield from steps.do(pick((10, 0, -1)))
    yield from robot.screenshot("first-1")
    yield from steps.do(robot.click("arc_throw.throw"))
    assert keyed().settings["ending"] == "SETTLE"
    assert near(played_end(), (10, 0, 0), 0.05)
    yield from robot.open_page("FLIGHT")
    yield from steps.do(choose("spin", 2))
    assert keyed().settings["turns"] == 0.5
    yield from robot.screenshot("first-2")
    for height in "1.5", "1.8", "-1":
        yield from steps.do(robot.enter("shown_max_height", height))
    yield from robot.screenshot("first-3")
    yield from steps.undo_all()


def die():
    yield from stage()
    bpy.data.objects.remove(thing("Cube"))
    add_box("Die", (0.016,) * 3, (0, 0, 0.25))
    add_box("Mark", (0.06, 0.06, 0.0002), (0.6, 0, 0))
    robot.look_at((0.4, 0, 0.1), 1.2)
    yield from select("Die")
    steps = Steps()
    yield from steps.do(choose_preset("DIE"))
    yield from steps.do(pick((0.6, 0, 0)))
    yield from robot.open_page("ENDING")
    yield from steps.do(choose("rest_up", 2))
    yield from steps.do(robot.click("arc_throw.throw"))
    yield from robot.screenshot("die")
    assert near(played_end("Die"), (0.6, 0, 0.008), 0.005)
    assert near(pose("Die", 200).col[0].xyz, (0, 0, 1), 0.01)
    bpy.context.scene.frame_set(1)
    yield from steps.undo_all()


def add_character(name, x, swing):
    """A post with one arm, whose hand swings by the angles on the frames."""
    with robot.within():
        bpy.ops.object.armature_add(location=(x, 0, 0), enter_editmode=True)
        rig = bpy.context.object
        rig.name, bones = name, rig.data.edit_bones
        bones[0].tail.z = 1.5
        arm, hand = bones.new("arm"), bones.new("hand")
        arm.head, arm.tail, arm.parent = (0, -0.3, 1.4), (0, -0.3, 2.0), bones[0]
        hand.head, hand.tail, hand.parent = arm.tail, (0, -0.3, 2.2), arm
        bpy.ops.object.mode_set(mode="OBJECT")
    arm = rig.pose.bones["arm"]
    arm.rotation_mode = "XYZ"
    for frame, angle in swing.items():
        arm.rotation_euler.z = angle
        arm.keyframe_insert("rotation_euler", frame=frame)


def axe():
    yield from stage()
    bpy.data.objects.remove(thing("Cube"))
    add_character("Thrower", 0, {1: 0, 8: 1.3, 18: -1.2})
    add_character("Catcher", 5, {25: 0.6, 50: -0.3})
    add_box("Head", (0.22, 0.03, 0.14), (0.08, -0.3, 2.55))
    add_box("Axe", (0.04, 0.04, 0.6), (0, -0.3, 2.3))
    for name in "Head", "Axe":
        thing(name).select_set(True)
    with robot.within():
        bpy.ops.object.join()
    robot.look_at((3.2, 0, 1.8), 9)
    yield from select("Axe")
    steps = Steps()
    yield from robot.open_page("FROM")
    yield from steps.do(robot.enter("holder", "thrower"))
    yield from steps.do(robot.enter("holder_bone", "hand"))
    yield from steps.do(robot.click("arc_throw.hold", 0.75))
    yield from steps.do(go_to(12))
    catcher = thing("Catcher")
    yield from steps.do(pick(catcher.matrix_world @ catcher.pose.bones["hand"].center))
    yield from steps.do(robot.click("find_release_frame"))
    yield from steps.do(robot.click("arc_throw.throw"))
    yield from robot.screenshot("axe")
    assert (keyed("Axe").target.name, keyed("Axe").settings["ending"]) == ("hand", "STICK")

    def grip(name, frame):
        prop, rig = pose("Axe", frame), thing(name)
        return (rig.matrix_world @ rig.pose.bones["hand"].matrix).inverted() @ prop

    assert all(map(near, grip("Thrower", 5), grip("Catcher", 80)))
    bpy.context.scene.frame_set(12)
    yield from robot.open_page("FROM")
    yield from steps.do(robot.tap("LEFTMOUSE", robot.pixel(Vector((0, 0, 0.3)))))
    assert bpy.context.view_layer.objects.active.name == "Thrower"
    assert robot.session().preview.is_keyed
    yield from robot.screenshot("thrower")
    with robot.within(), suppress(RuntimeError):
        bpy.ops.arc_throw.throw("INVOKE_DEFAULT")  # as the menu does
    yield from robot.rest()
    assert not throws("Thrower")
    yield from steps.undo_all()
    assert not throws("Axe")


def cup():
    yield from stage()
    bpy.data.objects.remove(thing("Cube"))
    with robot.within():
        bpy.ops.mesh.primitive_cone_add(
            radius1=0.035,
            radius2=0.05,
            depth=0.12,
            end_fill_type="NOTHING",
            location=(1.6, 0, 0.06),
        )
        bpy.context.object.name = "Cup"
        bpy.ops.mesh.primitive_uv_sphere_add(radius=0.02, location=(0, 0, 0.5))
        bpy.context.object.name = "Ball"
    robot.look_at((1.3, 0, 0.1), 2.8, rotation=(0.25, 0, 0))
    yield from select("Ball")
    steps = Steps()
    yield from steps.do(pick((1.6, 0, 0)))
    yield from robot.open_page("ENDING")
    yield from robot.screenshot("cup-0")
    yield from steps.do(robot.click("clear_obstacles"))
    yield from steps.do(robot.enter("bounciness", "0.3"))
    yield from steps.do(robot.click("arc_throw.throw"))
    robot.look_at((1.1, 0, 0.7), 3.4)
    yield from robot.screenshot("cup-1")
    assert (played_end("Ball") - Vector((1.6, 0, 0.02))).length < 0.02
    yield from steps.undo_all()


def knife():
    yield from stage()
    bpy.data.objects.remove(thing("Cube"))
    add_box("Board", (0.1, 1.6, 2.2), (4, 0, 1.1))
    add_box("Grip", (0.03, 0.03, 0.12), (0, 0, 1.5))
    add_box("Knife", (0.05, 0.006, 0.22), (0, 0, 1.67))
    thing("Grip").select_set(True)
    with robot.within():
        bpy.ops.object.join()
        bpy.context.scene.cursor.location = 0, 0, 1.46
        bpy.ops.object.origin_set(type="ORIGIN_CURSOR")
    robot.area().spaces.active.overlay.show_cursor = False
    robot.look_at((2.5, 0, 1.6), 6.3, rotation=(1.4, 0, -0.4))
    yield from select("Knife")
    steps = Steps()
    yield from steps.do(pick((3.95, 0, 1.6)))
    yield from steps.do(robot.enter("shown_max_height", "0.01"))
    yield from robot.screenshot("remedy")
    yield from steps.do(robot.click("arc_throw.remedy"))
    assert not robot.session().preview.refusal
    yield from steps.do(robot.enter("shown_max_height", "0.7"))
    yield from steps.do(robot.click("arc_throw.throw"))
    yield from robot.move(robot.open_space())
    yield from robot.screenshot("viewport")
    tip = pose("Knife", 200) @ Vector((0, 0, 0.32))
    assert 3.96 < tip.x < 3.99
    bpy.context.scene.frame_set(1)
    yield from steps.undo_all()
