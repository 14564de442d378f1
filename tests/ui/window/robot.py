"""Work a Blender window with simulated events. This runs inside that Blender.

A scenario is a generator. It yields after each event, so that Blender handles it and redraws.
"""

import os
import shutil
import subprocess
import time
import traceback
from importlib import import_module
from pathlib import Path

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler, Vector

PACKAGE = "bl_ext.user_default.arc_throw"
PASSED = "The scenario passed"
_DIGITS = "ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE"
_KEYS = {
    " ": "SPACE",
    ".": "PERIOD",
    "-": "MINUS",
    **{str(n): key for n, key in enumerate(_DIGITS)},
}

_pointer = [0, 0]


def module(name=""):
    return import_module(f"{PACKAGE}.{name}" if name else PACKAGE)


def session():
    return module("ui.live.session").session


def window():
    return bpy.context.window_manager.windows[0]


def area():
    return next(area for area in window().screen.areas if area.type == "VIEW_3D")


def region(kind="WINDOW"):
    return next(region for region in area().regions if region.type == kind)


def within(kind="WINDOW"):
    return bpy.context.temp_override(window=window(), area=area(), region=region(kind))


def look_at(point, distance, rotation=(1.25, 0, 0.35)):
    view = area().spaces.active.region_3d
    view.view_location, view.view_distance = point, distance
    view.view_rotation = Euler(rotation).to_quaternion()


def pixel(point):
    at = location_3d_to_region_2d(region(), area().spaces.active.region_3d, Vector(point))
    return round(at.x + region().x), round(at.y + region().y)


def open_space():
    return region().x + 150, region().y + region().height - 220


def send(kind, value, at, **modifiers):
    _pointer[:] = at
    window().event_simulate(kind, value, x=round(at[0]), y=round(at[1]), **modifiers)
    yield


def move(at, **modifiers):
    yield from send("MOUSEMOVE", "NOTHING", at, **modifiers)


def tap(key, at=None, **modifiers):
    at = at or open_space()
    yield from move((at[0] + 1, at[1]))
    yield from move(at)
    for value in "PRESS", "RELEASE":
        yield from send(key, value, at, **modifiers)


def type_text(text, at):
    for letter in text:
        key = _KEYS.get(letter, letter.upper())
        window().event_simulate(key, "PRESS", x=at[0], y=at[1], unicode=letter)
        window().event_simulate(key, "RELEASE", x=at[0], y=at[1])
    yield 0.3


def grab(start, end, **modifiers):
    """Press and drag, and keep the button down."""
    yield from move((start[0] + 1, start[1]))
    yield from move(start)
    yield from send("LEFTMOUSE", "PRESS", start)
    for share in 0.25, 0.5, 0.75, 1:
        yield from move(Vector(start).lerp(Vector(end), share), **modifiers)


def drag(start, end, **modifiers):
    yield from grab(start, end, **modifiers)
    yield from send("LEFTMOUSE", "RELEASE", end)
    yield from rest()


def is_awake():
    return bpy.app.timers.is_registered(module("ui.live.handlers")._tick)


def rest():
    """Wait until the add-on has nothing left to do."""
    limit = time.monotonic() + 60
    yield
    yield
    while is_awake():
        assert time.monotonic() < limit, "The add-on never comes to rest"
        yield
    yield


def undo(redo=False):
    yield from tap("Z", ctrl=True, shift=redo)
    yield from rest()


def open_tab():
    yield from tap("N")
    yield 0.5
    sidebar = region("UI")
    for y in range(sidebar.y + sidebar.height - 20, sidebar.y, -30):
        if sidebar.active_panel_category == "Arc Throw":
            break
        yield from tap("LEFTMOUSE", (sidebar.x + sidebar.width - 10, y))
    yield from rest()


def open_page(name):
    """Click its tab, which closes it if it is open."""
    pages = list(module("ui.sidebar.pages").PAGES)
    across = (0.17, 0.36, 0.57, 0.77)[pages.index(name) % 4]
    yield from click(f'page="{name}"', across)


def press(*keys, at=None):
    """Press keys where the pointer is, as in an open menu."""
    for key in keys:
        for value in "PRESS", "RELEASE":
            yield from send(key, value, at or _pointer)


def choose(at, row):
    """Open the menu at a pixel, and take a row, counted from 1 or from -1."""
    yield from tap("LEFTMOUSE", at)
    yield 0.2
    yield from press(*["DOWN_ARROW" if row > 0 else "UP_ARROW"] * abs(row), "RET")
    yield from rest()


def choose_row(at, row):
    """Do the same in a field's menu, which opens on its current value, by the row's number."""
    yield from tap("LEFTMOUSE", at)
    yield 0.2
    yield from press(_KEYS[str(row)])
    yield from rest()


def enter(name, text, across=0.7, kind="UI"):
    """Click a field, and type in it."""
    at = yield from find(name, across, kind)
    yield from tap("LEFTMOUSE", at)
    yield from type_text(text, at)
    yield from press("RET")
    yield from rest()


def fits():
    """Tell whether all of the sidebar is on screen, so that the wheel does not scroll it."""
    sidebar = region("UI")
    before = sidebar.view2d.region_to_view(0, 0)
    yield from tap("WHEELDOWNMOUSE", (sidebar.x + 14, sidebar.y + sidebar.height - 200))
    yield 0.2
    return sidebar.view2d.region_to_view(0, 0) == before


def _hovered(kind):
    with within(kind):
        if bpy.ops.ui.copy_python_command_button.poll():
            bpy.ops.ui.copy_python_command_button()
            return bpy.context.window_manager.clipboard
        return bpy.context.property[1] if bpy.context.property else ""


def find(name, across=0.3, kind="UI"):
    """Return the pixel of the button for an operator or a property, by pointing at each in turn."""
    holder, step = region(kind), round(15 * bpy.context.preferences.system.ui_scale)
    for y in range(holder.y + holder.height - 2 * step, holder.y, -step):
        at = round(holder.x + across * holder.width), y
        yield from move(at)
        if name in _hovered(kind):
            # What is reported may lag a move behind, or be a button's very edge: find its middle.
            inside = []
            for nearby in range(y + 2 * step, y - 2 * step, -step // 4):
                yield from move((at[0] + 1, nearby))
                yield from move((at[0], nearby))
                inside += [nearby] * (name in _hovered(kind))
            if inside:  # or else it was the button that the mouse came from
                return at[0], inside[len(inside) // 2]
    raise AssertionError(f"No button for {name}")


def click(name, across=0.3):
    yield from tap("LEFTMOUSE", (yield from find(name, across)))
    yield from rest()


def screenshot(name):
    """Keep a picture for people to look at. Blender's own is black on a virtual display."""
    if shutil.which("scrot"):
        yield 0.3
        subprocess.run(["scrot", "-o", str(Path.cwd() / f"{name}.png")], check=True)


def run(scenario):
    """Run it, and quit."""
    preferences = bpy.context.preferences
    preferences.view.show_splash, preferences.view.smooth_view = False, 0
    preferences.view.show_tooltips = preferences.view.use_save_prompt = False
    preferences.system.viewport_aa = "OFF"
    preferences.system.use_overlay_smooth_wire = False
    preferences.filepaths.temporary_directory = str(Path.cwd())
    preferences.use_preferences_save = False
    steps = scenario()

    def tick():
        try:
            return next(steps) or 0.02
        except StopIteration:
            print(PASSED, flush=True)
            bpy.ops.wm.quit_blender()
        except BaseException:
            traceback.print_exc()
            list(screenshot("failure"))
            os._exit(1)  # an exception in a timer would leave Blender running

    bpy.app.timers.register(tick, first_interval=0.5, persistent=True)
