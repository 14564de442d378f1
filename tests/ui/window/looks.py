"""How the panel looks at its fullest, at its narrowest and in the light theme."""

import bpy
import robot
from jobs import add_character
from staging import add_box, more, select, stage, thing

_LONG_NAME = "WESTERN WALL OF THE WORKSHOP WITH A NAME THAT FILLS A MESSAGE"


def one_screen():
    yield from stage()
    add_character("Thrower", 0, {1: 0, 8: 1.3, 18: -1.2})
    add_character("Catcher", 5, {25: 0.6, 50: -0.3})
    add_box(_LONG_NAME, (0.2, 3, 9), (2.5, 0, 4))
    bpy.context.scene.frame_end = 20  # for one more message
    thrower, catcher = (thing(name).pose.bones for name in ("Thrower", "Catcher"))
    api, cube = robot.module(), thing("Cube")
    api.hold(cube, thrower["hand"], 1, snap=True)
    fullest = {"turns": 1, "terminal_speed": 30, "wind": (0, 1, 0), "max_height": 1, "ease": 3}
    controls = {"thrower_control": thrower["arm"], "catcher_control": catcher["arm"]}
    api.throw(cube, catcher["hand"], frame=12, ending="STICK", **fullest, **controls)
    for frame in 60, 120, 180:
        api.throw(cube, (frame / 60, 0, 1), frame=frame)
    hold = bpy.context.scene.arc_throw
    hold.holder, hold.holder_bone = thing("Thrower"), "hand"
    bpy.context.scene.arc_throw.auto_update = False
    yield from select("Cube")
    for page in "", *robot.module("ui.sidebar.pages").PAGES:
        if page:
            yield from robot.open_page(page)
        yield from assert_fits(f"page-{page.lower()}")
    yield from robot.open_page("FLIGHT")
    shown = bpy.context.scene.arc_throw.shown
    shown.apex, shown.shown_depth = thing("Thrower"), 0.1
    yield from assert_fits("fullest")
    yield from robot.undo()
    yield from robot.open_page("ENDING")
    for ending in "BOUNCE", "SETTLE", "SIMULATE":
        bpy.context.scene.arc_throw.shown.ending = ending
        yield from assert_fits(f"ending-{ending.lower()}")
    yield from robot.open_page("PATH")
    shown = bpy.context.scene.arc_throw.shown
    shown.ending, shown.shown_topspin = "STOP", 5
    shown.via, shown.bounces = thing("Thrower"), 1
    yield from assert_fits("sport")
    yield from _fullest_without_a_bone()


def _fullest_without_a_bone():
    """A new throw from the hand: at a point, and then with a velocity and no target."""
    bpy.context.scene.frame_set(8)
    robot.session().pick(None)
    yield from robot.open_page("FLIGHT")
    shown, fill = bpy.context.scene.arc_throw.shown, robot.module("ui.forms.conversion").fill
    fill(shown, {"target": (5, 0, 2), "max_height": 1, "spin": "TUMBLE", "ease": 3})
    shown.thrower_control, shown.thrower_control_bone = thing("Thrower"), "arm"
    yield from assert_fits("fullest-point")
    yield from robot.open_page("FROM")
    shown.use_target_location, shown.velocity = False, (6, 0, 4)
    yield from assert_fits("fullest-from")
    shown.ending, shown.catcher_control = "STICK", thing("Catcher")
    yield from assert_fits("fullest-from-refused")


def assert_fits(name):
    yield from robot.rest()
    yield from robot.screenshot(name)
    assert (yield from robot.fits()), name


def crowds_on_one_screen():
    yield from stage()
    add_character("Catcher", 5, {})
    for frame in 1, 60:
        robot.module().throw(thing("Cube"), (1 + frame / 60, 0, 1), frame=frame)
    bpy.context.scene.frame_set(120)
    yield from select("Cube")
    yield from robot.click("arc_throw.edit")
    yield from robot.open_page("VOLLEY")
    options, rig = bpy.context.scene.arc_throw, thing("Catcher")
    options.mode, options.settings.target, options.settings.shown_speed = "VOLLEY", rig, 1
    volley = options.volley
    volley.copies, volley.instances, volley.close_up, volley.spread = 30, True, 2, 0
    volley.close_up_at, volley.source = rig, thing("Floor")
    yield from assert_fits("fullest-volley")
    assert robot.session().preview.refusal
    options.mode = "BURST"
    options.burst.target, options.burst_volley.copies = rig, 5
    yield from assert_fits("fullest-burst")
    for page in "FLIGHT", "ENDING":
        yield from robot.open_page(page)
        yield from assert_fits(f"burst-{page.lower()}")


def narrow_and_light():
    yield from stage()
    (theme,) = (f"{each}/Blender_Light.xml" for each in bpy.utils.preset_paths("interface_theme"))
    with robot.within():
        bpy.ops.script.execute_preset(
            filepath=theme, menu_idname="USERPREF_MT_interface_theme_presets"
        )
    robot.module().throw(thing("Cube"), (6, 0, 1), apex_time=0.705)
    yield from select("Cube")
    sidebar = robot.region("UI")
    edge = sidebar.x + 7, sidebar.y + sidebar.height - 100
    yield from robot.drag(edge, (edge[0] + sidebar.width - 200, edge[1]))
    assert abs(robot.region("UI").width - 200) < 5
    yield from robot.open_page("FLIGHT")
    yield from robot.screenshot("narrow")


def pin_and_lists():
    yield from stage()
    add_box("Wall", (0.2, 3, 9), (2.5, 0, 4))
    add_box("Crate", (0.4, 0.4, 0.4), (0, -3, 0.2))
    robot.module().throw(thing("Cube"), (6, 0, 1), frame=240, turns=40)
    robot.module().throw(thing("Crate"), (5, -3, 0), frame=30, ending="BOUNCE", contact="BOTTOM")
    yield from select("Cube")
    yield from robot.choose(more(), -1)
    yield from select("Floor")
    assert robot.session().preview.flight.release.name == "Cube"
    yield from robot.open_page("SCENE")
    obstacles = yield from robot.find("clear_obstacles")
    yield from robot.tap("LEFTMOUSE", (more()[0] - 5, obstacles[1]))
    yield from robot.screenshot("messages")
    yield from robot.press("ESC")
    tab = yield from robot.find('page="STYLE"', 0.15)
    yield from robot.tap("LEFTMOUSE", (tab[0], tab[1] - 30))
    timeline = next(a for a in robot.window().screen.areas if a.type == "DOPESHEET_EDITOR")
    edge = 600, timeline.y + timeline.height + 1
    yield from robot.drag(edge, (edge[0], edge[1] + 90))
    assert robot.session().preview.flight.release.name == "Crate"
    yield from robot.screenshot("scene")
