"""What the scenarios share. This runs inside a Blender with a window."""

import bpy
import robot
from mathutils import Vector


def thing(name):
    """Look an object up anew, as undo may have replaced it."""
    return bpy.data.objects[name]


def throws(name="Cube"):
    return robot.module().stored(thing(name))


def keyed(name="Cube"):
    (stored,) = throws(name)
    return stored


def played_end(name="Cube"):
    curves = thing(name).animation_data.action
    curves = robot.module("scene.data.versions").all_curves(curves)
    return Vector([curve.evaluate(500) for curve in curves if curve.data_path == "location"])


def near(a, b, within=1e-3):
    return (Vector(a) - Vector(b)).length < within


def select(*names):
    layer = robot.window().view_layer
    for obj in layer.objects:
        obj.select_set(obj.name in names)
    layer.objects.active = thing(names[-1])
    push("Select")
    yield from robot.rest()


def push(name):
    with robot.within():
        bpy.ops.ed.undo_push(message=name)


def add_box(name, size, location):
    with robot.within():
        bpy.ops.mesh.primitive_cube_add(size=1, scale=size, location=location)
    robot.window().view_layer.objects.active.name = name


def stage():
    """A small box above a floor, with the panel open."""
    yield
    for obj in list(bpy.data.objects):
        bpy.data.objects.remove(obj)
    add_box("Floor", (14, 8, 0.1), (3, 0, -0.05))
    add_box("Cube", (0.3, 0.6, 0.2), (0, 0, 1))
    robot.look_at((3.6, 0, 1), 10)
    # These are most of the time that a redraw takes without a graphics card.
    overlay = robot.area().spaces.active.overlay
    overlay.show_floor = overlay.show_axis_x = overlay.show_axis_y = False
    overlay.show_outline_selected = False
    push("Stage")
    yield from robot.open_tab()


def handles():
    points = robot.module("ui.viewport.targets").handle_points(robot.session().preview)
    return [robot.pixel(point) for point in points if point is not None]


def one_step(check_before, check_after):
    """One undo takes the last action back, keys and all, and one redo repeats it."""
    assert check_after()
    yield from robot.undo()
    assert check_before()
    assert not keyed().is_stale()
    yield from robot.undo(redo=True)
    assert check_after()
    assert not keyed().is_stale()
    with robot.within():
        assert not bpy.ops.ed.redo.poll()


def more():
    """Return the pixel of the menu beside the object's name."""
    sidebar = robot.region("UI")
    return sidebar.x + sidebar.width - 50, sidebar.y + sidebar.height - 48


def presets():
    sidebar = robot.region("UI")
    return sidebar.x + 80, sidebar.y + sidebar.height - 72
