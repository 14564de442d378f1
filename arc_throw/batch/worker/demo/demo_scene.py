"""The demo's scene: a ball, a knife, a bottle, a table-tennis ball and a shuttlecock, with targets.

The props are larger than life, so that their turns can be read in a small picture.
"""

import math
from typing import Any, cast

import bpy
from bpy.types import SunLight
from mathutils import Matrix, Vector

from ....core.maths.vectors import Triple
from ....scene.data import versions
from ...common.tasks import BuildDemo
from ..blend_files import add_object, empty_scene, save_blend
from .modelling import Prop, circle

_FLOOR, _SLATE, _INK = "#3f5878", "#8b9bb4", "#2b1c16"
_WHITE, _STEEL, _WOOD, _DARK_WOOD = "#fbf6ec", "#f0f6ff", "#e2b57c", "#a8713f"
_ORANGE, _RED, _YELLOW, _GREEN = "#ff8a2b", "#ee4b42", "#ffd046", "#3fd6a4"
_BAIZE = "#2b7f66"

_BALL_RADIUS = 0.17
_QUARTER = math.pi / 2


def build_demo(task: BuildDemo) -> None:
    scene = empty_scene()
    floor = Prop("Floor")
    floor.box(_FLOOR, (0, -1, -0.08), (8.3, 6.0, 0.16))
    floor.box(_DARK_WOOD, (0, -1, -0.13), (8.42, 6.12, 0.2))
    floor.place((0, 0, 0))

    _table("Ball Stand", (-3.65, 1.3, 0), height=1.35, radius=0.2)
    _ball((-3.65, 1.3, 1.35 + _BALL_RADIUS))
    _hoop((3.0, 1.0, 0), height=2.35)

    _table("Knife Stand", (-3.2, 0, 0), height=0.95, radius=0.2)
    _knife((-3.2, 0, 0.95 + 0.24))
    _board((1.55, 0, 0), height=1.35)

    _table("Left Table", (-2.75, -1.5, 0), height=0.25, radius=0.28)
    _table("Right Table", (0.15, -1.5, 0), height=0.25, radius=0.28)
    _bottle((-2.75, -1.5, 0.25))
    add_object("Coaster", None, (0.15, -1.5, 0.25))

    _table_tennis((-1.6, -3.4, 0))
    _badminton((0.9, -2.9, 0), (3.5, -2.4, 0))

    _set_up_render(scene)
    scene.frame_end = 108
    save_blend(task.path)


def _table(name: str, at: Triple, height: float, radius: float) -> None:
    table = Prop(name)
    table.disc(_WOOD, radius, height - 0.06, height)
    for leg in range(3):
        x, y = math.cos(leg * math.tau / 3 + 0.9), math.sin(leg * math.tau / 3 + 0.9)
        top, foot = radius * 0.55, radius * 0.55 + height * 0.17
        table.rod(_DARK_WOOD, (x * foot, y * foot, -0.01), (x * top, y * top, height - 0.03), 0.025)
    table.place(at)


def _ball(at: Triple) -> None:
    ball = Prop("Ball")
    ball.lathe(_ORANGE, circle(_BALL_RADIUS, 20, math.pi))
    ball.ring(_INK, _BALL_RADIUS - 0.003, 0.007)
    ball.transform = Matrix.Rotation(_QUARTER, 4, "Y")
    ball.ring(_INK, _BALL_RADIUS - 0.003, 0.007)
    for side in -1, 1:
        ball.ring(_INK, _BALL_RADIUS * 0.76, 0.007, side * _BALL_RADIUS * 0.62)
    ball.place(at)


def _hoop(at: Triple, height: float) -> None:
    hoop = Prop("Hoop Stand")
    hoop.rod(_SLATE, (0.85, 0, 0), (0.85, 0, height + 0.1), 0.05)
    hoop.rod(_SLATE, (0.85, 0, height + 0.05), (0.42, 0, height + 0.35), 0.04)
    hoop.box(_SLATE, (0.85, 0, 0.04), (0.4, 0.4, 0.08))
    hoop.box(_RED, (0.42, 0, height + 0.35), (0.04, 1.5, 1.0))
    hoop.box(_WHITE, (0.41, 0, height + 0.35), (0.04, 1.4, 0.9))
    hoop.box(_RED, (0.4, 0, height + 0.22), (0.04, 0.62, 0.48))
    hoop.box(_WHITE, (0.39, 0, height + 0.22), (0.04, 0.52, 0.38))
    hoop.box(_RED, (0.34, 0, height), (0.12, 0.14, 0.04))
    hoop.place(at, turn=0.4)

    # The ring and the net are the target, which the ball passes through.
    net = Prop("Hoop")
    net.ring(_RED, 0.3, 0.02, 0)

    def knot(row: int, column: float) -> Triple:
        radius, angle = (0.3, 0.245, 0.21, 0.195)[row], (column + row / 2) * math.tau / 10
        return radius * math.cos(angle), radius * math.sin(angle), -row * 0.16

    for row in range(3):
        for column in range(10):
            for below in column - 1, column:
                net.rod(_WHITE, knot(row, column), knot(row + 1, below), 0.006)
    net.place((at[0], at[1], height), turn=0.4)


def _knife(at: Triple) -> None:
    knife = Prop("Knife")
    blade = [(-0.04, 0), (0.04, 0), (0.052, 0.17), (0.034, 0.28), (-0.02, 0.38), (-0.04, 0.24)]
    knife.plate(_STEEL, blade, 0.012)
    knife.box(_YELLOW, (0, 0, -0.01), (0.14, 0.04, 0.028))
    knife.box(_RED, (0, 0, -0.115), (0.058, 0.036, 0.19))
    knife.box(_YELLOW, (0, 0, -0.225), (0.075, 0.044, 0.03))
    knife.place(at)


def _board(at: Triple, height: float) -> None:
    board = Prop("Board")
    for foot in (-0.1, -0.45, 0), (-0.1, 0.45, 0), (0.65, 0, 0):
        board.rod(_DARK_WOOD, (foot[0] + 0.12, foot[1], -0.01), (0.14, 0, height + 0.2), 0.03)
    board.transform = Matrix.Translation((0, 0, height)) @ Matrix.Rotation(-_QUARTER, 4, "Y")
    board.disc(_WOOD, 0.56, -0.1, -0.01, sides=64)
    for ring, colour in enumerate((_WHITE, _RED, _WHITE, _RED, _YELLOW)):
        board.disc(colour, 0.5 - ring * 0.1, -0.02, ring * 0.002 - 0.008, sides=64)
    board.place(at, turn=0.45)
    # A little behind the face, so that the point goes in.
    add_object("Bullseye", None, (at[0] + 0.04, at[1], height - 0.02))


def _bottle(at: Triple) -> None:
    """Its origin is at its base, as a modeller would leave it."""
    bottle = Prop("Bottle")
    body = [(0, 0), (0.06, 0), (0.072, 0.012), (0.072, 0.23), (0.066, 0.265), (0.05, 0.3)]
    bottle.lathe(_GREEN, [*body, (0.032, 0.335), (0.026, 0.37), (0.026, 0.42), (0, 0.42)])
    bottle.disc(_WHITE, 0.074, 0.075, 0.185)
    bottle.disc(_YELLOW, 0.032, 0.41, 0.45)
    bottle.place(at)


def _table_tennis(at: Triple) -> None:
    table = Prop("Ping-Pong Table")
    table.box(_WHITE, (0, 0, 0.04), (3.9, 0.8, 0.08))
    table.box(_BAIZE, (0, 0, 0.05), (3.82, 0.72, 0.08))
    table.place(at)
    _table("Tee", (at[0] - 1.75, at[1], 0.09), height=0.2, radius=0.09)
    ball = Prop("Ping-Pong Ball")
    ball.lathe(_WHITE, circle(0.05, 12, math.pi))
    ball.place((at[0] - 1.75, at[1], 0.34))
    cup = Prop("Cup")
    cup.lathe(_RED, [(0, 0), (0.1, 0), (0.14, 0.18), (0.13, 0.18), (0.093, 0.01), (0, 0.01)])
    cup.ring(_WHITE, 0.135, 0.009, 0.18)
    cup.place((at[0] + 1.6, at[1], 0.09))
    add_object("Cup Mouth", None, (at[0] + 1.6, at[1], 0.09 + 0.17))


def _badminton(start: Triple, end: Triple) -> None:
    """The shuttlecock's origin is in its skirt, so that the cork is its tip."""
    shuttle = Prop("Shuttlecock")
    shuttle.lathe(_WHITE, [(0.085, 0), (0.03, 0.17), (0, 0.17), (0.08, 0), (0.085, 0)])
    shuttle.lathe(_RED, [(0, 0.17), (0.034, 0.17), (0.034, 0.2), (0.024, 0.222), (0, 0.232)])
    shuttle.place(start)
    mat = Prop("Mat")
    mat.disc(_YELLOW, 0.3, 0, 0.01)
    # The flag shows the wind.
    mat.rod(_SLATE, (0.42, 0.3, 0), (0.42, 0.3, 0.85), 0.012)
    mat.transform = Matrix.Translation((0.42, 0.3, 0.7)) @ Matrix.Rotation(-2.2, 4, "Z")
    mat.plate(_YELLOW, [(0, -0.06), (0.5, 0.04), (0, 0.14)], 0.008)
    mat.place(end)
    add_object("Spot", None, (end[0], end[1], 0.01))


def _set_up_render(scene: Any) -> None:  # the stubs lack Workbench and Cycles
    """Set up a quick Workbench render, with lights for anyone who picks another engine."""
    lens = bpy.data.cameras.new("Camera")
    lens.lens = 57
    eye, subject = Vector((-3.0, -18.2, 6.6)), Vector((0.2, 0, 1.07))
    scene.camera = add_object("Camera", lens, (eye.x, eye.y, eye.z))
    scene.camera.rotation_euler = (subject - eye).to_track_quat("-Z", "Y").to_euler()

    sunlight = Vector((0.2, 0.25, -1)).normalized()
    _sun("Sun", (0, 0, 6), sunlight, energy=1.1, degrees=8)
    _sun("Fill", (-3, -6, 4), subject - eye, energy=0.6, degrees=60).use_shadow = False
    scene.world = bpy.data.worlds.new("World")
    background = versions.shader_tree(scene.world).nodes["Background"].inputs["Color"]
    background.default_value = (0.006, 0.009, 0.018, 1)
    scene.world.color = background.default_value[:3]

    scene.render.engine = "BLENDER_WORKBENCH"
    scene.render.resolution_x, scene.render.resolution_y = 800, 450
    scene.render.dither_intensity = 0
    scene.view_settings.view_transform = "Standard"
    scene.display.render_aa = "5"
    scene.view_settings.exposure = 1.3  # Workbench's studio light is dim
    scene.display.light_direction = (-sunlight.x, -sunlight.z, sunlight.y)  # its own axes
    scene.display.shading.show_shadows = True
    scene.display.shading.shadow_intensity = 0.45
    scene.cycles.samples = scene.eevee.taa_render_samples = 32


def _sun(name: str, at: Triple, direction: Vector, energy: float, degrees: float) -> SunLight:
    sun = cast(SunLight, bpy.data.lights.new(name, "SUN"))
    sun.energy, sun.angle = energy, math.radians(degrees)
    add_object(name, sun, at).rotation_euler = direction.to_track_quat("-Z", "Y").to_euler()
    return sun
