"""What a user does with the installed extension. This runs inside a Blender with a window."""

from pathlib import Path

import bpy
import robot
from mathutils import Vector
from staging import (
    add_box,
    handles,
    keyed,
    more,
    near,
    one_step,
    played_end,
    push,
    select,
    stage,
    thing,
    throws,
)


def dragging():
    yield from stage()
    yield from robot.screenshot("no-target")
    pick = yield from robot.find("pick_target")
    yield from robot.tap("LEFTMOUSE", pick)
    yield from robot.move(robot.pixel((4, 1, 0)))
    assert near(robot.session().preview.result.position(99), (4, 1, 0.1), 0.03)
    yield from robot.tap("ESC")
    yield from robot.rest()
    assert "Target" not in bpy.data.objects
    assert robot.session().preview is None

    yield from robot.tap("LEFTMOUSE", pick)
    yield from robot.tap("LEFTMOUSE", robot.pixel((6, 0, 0)))
    yield from robot.rest()
    assert near(thing("Target").location, (6, 0, 0), 0.03)
    yield from robot.open_page("ENDING")
    yield from robot.choose_row((yield from robot.find("ending", 0.7)), 1)
    yield from robot.open_page("ENDING")
    previewed = robot.session().preview.result
    yield from robot.click("arc_throw.throw")
    assert keyed().result == previewed
    assert near(played_end(), thing("Target").location + Vector((0, 0, 0.1)))
    yield from robot.undo()
    assert not throws()
    yield from robot.undo(redo=True)

    top = keyed().result.apex
    yield from robot.grab(handles()[0], robot.pixel(Vector(top) + Vector((0, 0, 1))))
    yield 0.4
    assert keyed().result.apex == top, "The keys wait for the end of the drag"
    yield from robot.screenshot("dragging")
    yield from robot.send("LEFTMOUSE", "RELEASE", handles()[0])
    yield from robot.rest()
    yield from one_step(
        lambda: keyed().result.apex == top,
        lambda: abs(keyed().result.apex[2] - top[2] - 1) < 0.03,
    )

    yield from robot.undo()  # so the next drag starts with something to redo
    end = played_end()
    yield from robot.grab(handles()[1], robot.pixel((5, -2, 0)))
    yield from robot.tap("ESC")
    yield from robot.send("LEFTMOUSE", "RELEASE", robot.open_space())
    yield from robot.rest()
    assert near(thing("Target").location, (6, 0, 0), 0.03)
    yield from robot.drag(handles()[1], robot.pixel((5, -2, 0)))
    yield from one_step(
        lambda: near(played_end(), end), lambda: near(played_end(), (5, -2, 0.1), 0.05)
    )

    def keyed_height():
        return keyed().result.apex[2] - 1

    height = keyed_height()
    field = yield from robot.find("shown_max_height", 0.65)
    yield from robot.grab(field, (field[0] + 40, field[1]))
    yield 0.5
    assert robot.session().preview.args.given["max_height"] > height + 0.1
    assert keyed_height() == height, "The keys wait for the end of the drag"
    yield from robot.send("LEFTMOUSE", "RELEASE", (field[0] + 40, field[1]))
    yield from robot.rest()
    yield from one_step(
        lambda: keyed_height() == height,
        lambda: keyed_height() > height + 0.1,
    )
    yield from robot.click("arc_throw.clear", 0.75)
    assert thing("Cube").animation_data is None


def bending():
    yield from stage()
    robot.module().throw(thing("Cube"), (8, 0, 0.5), preset="TABLE_TENNIS_BALL", max_height=1.5)
    yield from select("Cube")
    yield from robot.open_page("PATH")
    yield from robot.drag(handles()[2], robot.pixel((4, -0.4, 0.75)))
    yield from one_step(
        lambda: "curve" not in keyed().settings,
        lambda: abs(keyed().settings["curve"] + 0.4) < 0.03,
    )
    yield from robot.drag(handles()[2], robot.pixel((4, -3, 0.75)))
    yield from robot.rest()
    assert -2.5 < keyed().settings["curve"] < -0.5, "It stops at the most that spin gives"
    yield from robot.screenshot("curve")


def live_changes():
    yield from stage()
    add_box("Wall", (0.2, 3, 2.2), (3, 0, 1.1))
    target = bpy.data.objects.new("Target", None)
    bpy.context.scene.collection.objects.link(target)
    target.location = 6, 0, 1
    robot.module().throw(thing("Cube"), target, max_height=1, turns=1)
    yield from select("Cube")
    assert [obstacle.name for obstacle in robot.session().preview.obstacles] == ["Wall"]
    yield from robot.screenshot("obstacle")
    yield from robot.click("clear_obstacles")
    assert not robot.session().preview.obstacles
    assert keyed().settings["max_height"] > 1.2

    yield from select("Target")
    for key in "G", "Y", "ONE":
        robot.window().event_simulate(key, "PRESS", x=400, y=500, unicode="1" * (key == "ONE"))
        yield from robot.send(key, "RELEASE", (400, 500))
    yield 0.5
    assert abs(robot.session().preview.result.position(99)[1] - 1) < 1e-3
    assert near(played_end(), (6, 0, 1)), "The keys wait for the end of the move"
    yield from robot.tap("RET")
    yield from robot.rest()
    yield from one_step(
        lambda: near(played_end(), (6, 0, 1)), lambda: near(played_end(), (6, 1, 1))
    )

    yield from robot.tap("SPACE")
    thing("Target").location.y = -1
    yield 1.0
    assert near(played_end(), (6, 1, 1)), "The keys wait for the end of playback"
    yield from robot.tap("SPACE")
    yield from robot.rest()
    assert near(played_end(), (6, -1, 1))

    thing("Target").location.z = 3.5
    push("Raise")
    yield from robot.rest()
    assert "must be at least 2.5 m" in robot.session().preview.refusal
    yield from robot.screenshot("impossible")
    yield from robot.undo()

    yield from robot.tap("DEL")
    yield from robot.rest()
    yield from select("Cube")
    assert "gone" in robot.session().preview.refusal
    yield from robot.screenshot("deleted")
    for _ in range(2):
        yield from robot.undo()
    yield from select("Cube")
    assert robot.session().preview.is_keyed

    with robot.within():
        bpy.ops.wm.save_as_mainfile(filepath=str(Path.cwd() / "shot.blend"))
        bpy.ops.wm.revert_mainfile()
    yield from robot.rest()
    assert robot.session().preview.is_keyed
    assert not bpy.data.is_dirty

    live = robot.module("ui.live.handlers")
    live.wake()
    bpy.ops.preferences.addon_disable(module=robot.PACKAGE)
    assert not bpy.app.timers.is_registered(live._tick)
    thing("Target").location.y = 2
    yield from robot.tap("LEFTMOUSE")
    yield 0.5
    assert near(played_end(), (6, -1, 1))
    bpy.ops.preferences.addon_enable(module=robot.PACKAGE)
    yield from select("Cube")
    assert robot.session().picked.is_stale


def menus_and_presets():
    yield from stage()
    add_box("Board", (0.1, 1, 1), (6, 0, 1.5))
    yield from select("Board", "Cube")
    at = robot.open_space()
    yield from robot.tap("F3", at)
    yield from robot.type_text("animation throw", at)
    yield from robot.screenshot("search")
    yield from robot.send("RET", "PRESS", at)
    yield from robot.send("RET", "RELEASE", at)
    yield from robot.rest()
    assert keyed().target == thing("Board")

    hud = robot.region("HUD")
    yield from robot.tap("LEFTMOUSE", (hud.x + 40, hud.y + 12))
    yield 0.5
    yield from robot.screenshot("adjust")
    previous = keyed().result
    yield from robot.tap("LEFTMOUSE", (yield from robot.find("use_max_height", 0.49, "HUD")))
    yield from robot.rest()
    assert "max_height" in keyed().settings
    assert near(keyed().result.velocity, previous.velocity)
    field = yield from robot.find("max_height", 0.75, "HUD")
    yield from robot.drag(field, (field[0] + 40, field[1]))
    assert keyed().result.apex[2] > previous.apex[2] + 0.1
    yield from robot.enter("apex_time", "0.3", 0.75, "HUD")
    assert keyed().settings["apex_time"] == 0.3
    yield from robot.enter("shown_max_height", "2")
    last = bpy.context.window_manager.operators[-1]
    assert last.name == "Edit Throw", "Adjusting the throw would now discard that edit"
    yield from robot.undo()
    yield from robot.undo()
    assert not throws()

    settings = bpy.context.scene.arc_throw.settings
    settings.shown_preset, settings.shown_turns = "BOTTLE", 3
    with robot.within():
        bpy.ops.arc_throw.preset_add(name="Triple Flip")
    mine = robot.module("ui.forms.conversion").read(settings)
    settings.shown_preset = "KNIFE"
    yield from robot.rest()
    menu = robot.region("UI").x + 80, robot.region("UI").y + robot.region("UI").height - 72
    yield from robot.tap("LEFTMOUSE", menu)
    yield from robot.screenshot("presets")
    for key in "UP_ARROW", "UP_ARROW", "RET":
        yield from robot.send(key, "PRESS", menu)
        yield from robot.send(key, "RELEASE", menu)
    yield from robot.rest()
    assert robot.module("ui.forms.conversion").read(bpy.context.scene.arc_throw.settings) == mine

    yield from robot.click("arc_throw.throw")
    curve = robot.module("scene.data.versions").all_curves(thing("Cube").animation_data.action)[2]
    curve.keyframe_points[-1].co_ui.y += 0.5
    yield from robot.rest()
    yield from robot.click("arc_throw.apply")
    yield from robot.screenshot("overwrite")
    assert keyed().edited, "It asks first"
    yield from robot.send("RET", "PRESS", at)
    yield from robot.send("RET", "RELEASE", at)
    yield from robot.rest()
    assert not keyed().edited


def volley():
    yield from stage()
    options = bpy.context.scene.arc_throw
    options.settings.target, options.settings.shown_max_height = thing("Floor"), 2
    options.volley.use_copies, options.volley.copies = True, 12
    push("Set Up")
    yield from robot.rest()
    yield from robot.open_page("VOLLEY")
    yield from robot.click("mode", 0.45)
    yield from robot.screenshot("volley")
    yield from robot.click("arc_throw.volley")
    assert len(bpy.data.collections["Cube Volley"].objects) == 12

    hud = robot.region("HUD")
    yield from robot.tap("LEFTMOUSE", (hud.x + 40, hud.y + 12))
    yield 0.5
    field = yield from robot.find("spread", 0.75, "HUD")
    yield from robot.drag(field, (field[0] + 40, field[1]))
    yield from robot.screenshot("adjust_volley")
    assert len(bpy.data.objects) == 14
    assert keyed("Cube.001").volley["spread"] > 0
    assert keyed("Cube.001").settings["max_height"] == 2
    x, y = yield from robot.find("use_max_height", 0.49, "HUD")
    switch = x, y + 10  # it is first found at its lower edge
    for is_held in False, True:
        yield from robot.tap("LEFTMOUSE", switch)
        yield from robot.rest()
        assert ("max_height" in keyed("Cube.001").settings) == is_held

    yield from select(*bpy.data.collections["Cube Volley"].objects.keys())
    yield from robot.screenshot("member")
    before = played_end("Cube.001")
    thing("Floor").location.y += 1
    push("Move")
    yield from robot.rest()
    assert near(played_end("Cube.001"), before + Vector((0, 1, 0)))
    yield from robot.undo()
    assert near(played_end("Cube.001"), before)
    yield from robot.click("arc_throw.clear", 0.7)
    assert len(bpy.data.objects) == 2


def burst():
    yield from stage()
    add_box("Crate", (0.4, 0.4, 0.4), (1, 0, 0.2))
    yield from select("Crate", "Cube")
    yield from robot.open_page("VOLLEY")
    switch = yield from robot.find("mode", 0.75)
    yield from robot.tap("LEFTMOUSE", switch)
    yield from robot.rest()
    yield from robot.screenshot("next-burst")
    assert abs((yield from robot.find("mode", 0.75))[1] - switch[1]) < 5, "The switch stays put"
    assert len(robot.session().focus.volley_preview.previews) == 2
    yield from robot.click("arc_throw.burst")
    hud = robot.region("HUD")
    yield from robot.tap("LEFTMOUSE", (hud.x + 40, hud.y + 12))
    yield 0.5
    yield from robot.enter("speed", "3", 0.75, "HUD")
    yield from robot.screenshot("burst")
    assert keyed().is_in_burst
    assert keyed().settings["speed"] == 3
    assert bpy.context.scene.arc_throw.mode == "SINGLE"


def along_x(key, **modifiers):
    """Start a transform with a key, and type X 1 Enter."""
    yield from robot.tap(key, **modifiers)
    x, y = robot.open_space()
    for typed in "X", "ONE", "RET":
        robot.window().event_simulate(typed, "PRESS", x=x, y=y, unicode="1" * (typed == "ONE"))
        yield from robot.send(typed, "RELEASE", (x, y))
    yield from robot.rest()


def moves_by_hand():
    yield from stage()
    robot.module().throw(thing("Cube"), (6, 0, 1), max_height=1)
    yield from select("Cube")
    yield from along_x("D", shift=True)
    assert near(keyed("Cube.001").result.position(1), (1, 0, 1))
    yield from robot.undo()
    assert "Cube.001" not in bpy.data.objects
    yield from robot.undo(redo=True)
    assert near(keyed("Cube.001").result.position(1), (1, 0, 1))
    yield from robot.undo()

    yield from along_x("G")
    yield from one_step(
        lambda: near(thing("Cube").location, (0, 0, 1)),
        lambda: near(keyed().result.position(1), (1, 0, 1)),
    )

    # Under a moving parent the flight is on a helper, and the cube's own channels have no keys.
    robot.module().clear(thing("Cube"))
    add_box("Board", (0.1, 1, 1), (6, 0, 1.5))
    add_box("Hand", (0.1, 0.1, 0.1), (0, 0, 0))
    for frame in 1, 30:
        thing("Hand").location.y = frame / 30
        thing("Hand").keyframe_insert("location", frame=frame)
    thing("Cube").parent = thing("Hand")
    launch = robot.module().throw(thing("Cube"), thing("Board"), frame=16, ending="STICK").velocity
    bpy.context.scene.frame_set(60)
    yield from select("Cube")
    yield from along_x("G")
    yield from robot.screenshot("waiting")
    yield from robot.tap("I")
    yield from robot.rest()
    assert near(keyed().result.velocity, launch)
    assert not keyed().is_stale()
    assert near(thing("Cube").matrix_world.translation, (7, 0, 1.5))


def letting_go():
    yield from stage()
    yield from robot.open_page("FROM")
    yield from robot.screenshot("no_target")
    yield from robot.click("arc_throw.drop")
    assert keyed().result.contacts[0].other == "Floor"
    yield from robot.choose(more(), 4)
    assert bpy.context.scene.timeline_markers
    shown = bpy.context.scene.arc_throw.shown
    shown.use_velocity, shown.velocity = True, (3, 0, 4)
    yield from robot.rest()
    assert near(keyed().result.velocity, (3, 0, 4))
    yield from robot.screenshot("dropped")


def landing():
    yield from stage()
    settings = bpy.context.scene.arc_throw.settings
    settings.use_velocity, settings.velocity = True, (3, 0, 2)
    yield from robot.rest()
    yield from robot.find("arc_throw.drop")
    yield from robot.screenshot("velocity")
    settings.use_velocity, settings.shown_preset, settings.ending = False, "BOOK", "SETTLE"
    yield from robot.rest()
    yield from robot.tap("LEFTMOUSE", (yield from robot.find("pick_target")))
    yield from robot.tap("LEFTMOUSE", robot.pixel((4, 0, 0)))
    yield from robot.rest()
    previewed = robot.session().preview.result
    yield from robot.click("arc_throw.throw")
    assert keyed().result.end_frame == previewed.end_frame
    mark = robot.pixel((3, -1, 0))
    yield from robot.grab(handles()[1], mark)
    assert robot.session().preview.awaits_landing
    yield from robot.screenshot("finding")
    yield from robot.send("LEFTMOUSE", "RELEASE", mark)
    yield from robot.rest()
    assert near(played_end().xy, thing("Target").location.xy, 2e-3)


def holding():
    yield from stage()
    with robot.within():
        bpy.ops.object.armature_add(location=(2, 0, 0.5))
    push("Rig")
    yield from select("Cube")
    yield from robot.open_page("FROM")
    form = bpy.context.scene.arc_throw
    form.holder, form.holder_bone, form.snap = thing("Armature"), "Bone", True
    push("Pick")
    yield from robot.click("arc_throw.hold", 0.75)
    assert near(thing("Cube").matrix_world.translation, (2, 0, 0.5))
    yield from robot.screenshot("held")
    yield from robot.choose(more(), -2)
    assert "Cube Baked" in bpy.data.objects
    yield from robot.undo()
    yield from robot.click("arc_throw.clear_hold", 0.83)
    assert not thing("Cube").constraints
    yield from robot.undo()
    assert len(robot.module().holds(thing("Cube"))) == 1
    yield from robot.click("arc_throw.clear(", 0.75)
    assert not thing("Cube").constraints
