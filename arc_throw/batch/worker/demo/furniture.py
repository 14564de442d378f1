"""What the demo's props start from and land on."""

import math

from mathutils import Matrix

from ....core.maths.vectors import Triple
from ....scene.data.blender_types import mesh_of
from ..blend_files import add_object
from .modelling import QUARTER, Prop, circle
from .palette import BAIZE, DARK_WOOD, FLOOR, RED, SLATE, VIOLET, WHITE, WOOD, YELLOW


def add_floor(at: Triple, width: float, depth: float) -> None:
    floor = Prop("Floor")
    floor.box(FLOOR, (0, 0, -0.08), (width, depth, 0.16))
    floor.box(DARK_WOOD, (0, 0, -0.13), (width + 0.12, depth + 0.12, 0.2))
    floor.place(at)


def add_table(name: str, at: Triple, height: float, radius: float) -> Triple:
    """Return the middle of its top."""
    table = Prop(name)
    table.disc(WOOD, radius, height - 0.06, height)
    for leg in range(3):
        x, y = math.cos(leg * math.tau / 3 + 0.9), math.sin(leg * math.tau / 3 + 0.9)
        top, foot = radius * 0.55, radius * 0.55 + height * 0.17
        table.rod(DARK_WOOD, (x * foot, y * foot, -0.01), (x * top, y * top, height - 0.03), 0.025)
    table.place(at)
    return at[0], at[1], at[2] + height


def add_baize(name: str, at: Triple, width: float, depth: float) -> float:
    """Return the height of its top."""
    table = Prop(name)
    table.box(WHITE, (0, 0, 0.04), (width, depth, 0.08))
    table.box(BAIZE, (0, 0, 0.05), (width - 0.08, depth - 0.08, 0.08))
    table.place(at)
    return at[2] + 0.09


def add_hoop(at: Triple, height: float) -> None:
    hoop = Prop("Hoop Stand")
    hoop.rod(SLATE, (0.85, 0, 0), (0.85, 0, height + 0.1), 0.05)
    hoop.rod(SLATE, (0.85, 0, height + 0.05), (0.42, 0, height + 0.35), 0.04)
    hoop.box(SLATE, (0.85, 0, 0.04), (0.4, 0.4, 0.08))
    hoop.box(RED, (0.42, 0, height + 0.35), (0.04, 1.5, 1.0))
    hoop.box(WHITE, (0.41, 0, height + 0.35), (0.04, 1.4, 0.9))
    hoop.box(RED, (0.4, 0, height + 0.22), (0.04, 0.62, 0.48))
    hoop.box(WHITE, (0.39, 0, height + 0.22), (0.04, 0.52, 0.38))
    hoop.box(RED, (0.34, 0, height), (0.12, 0.14, 0.04))
    hoop.place(at, turn=0.4)

    # The ring and the net are the target, which the ball passes through.
    net = Prop("Hoop")
    net.ring(RED, 0.3, 0.02, 0)

    def knot(row: int, column: float) -> Triple:
        radius, angle = (0.3, 0.245, 0.21, 0.195)[row], (column + row / 2) * math.tau / 10
        return radius * math.cos(angle), radius * math.sin(angle), -row * 0.16

    for row in range(3):
        for column in range(10):
            for below in column - 1, column:
                net.rod(WHITE, knot(row, column), knot(row + 1, below), 0.006)
    # A net's shadow is faint, and slow to render without a graphics card.
    net.place((at[0], at[1], height), turn=0.4).display.show_shadows = False


def add_board(at: Triple, height: float) -> None:
    board = Prop("Board")
    for foot in (-0.1, -0.45, 0), (-0.1, 0.45, 0), (0.65, 0, 0):
        board.rod(DARK_WOOD, (foot[0] + 0.12, foot[1], -0.01), (0.14, 0, height + 0.2), 0.03)
    board.transform = Matrix.Translation((0, 0, height)) @ Matrix.Rotation(-QUARTER, 4, "Y")
    board.disc(WOOD, 0.56, -0.1, -0.01, sides=64)
    for ring, colour in enumerate((WHITE, RED, WHITE, RED, YELLOW)):
        board.disc(colour, 0.5 - ring * 0.1, -0.02, ring * 0.002 - 0.008, sides=64)
    board.place(at, turn=0.45)
    # On the face, from which the depth of the point is measured.
    add_object("Bullseye", None, (at[0], at[1], height))


def add_mark(name: str, at: Triple, radius: float) -> None:
    """Add an empty to aim at, with a ring around it that is too thin to trip anything."""
    ring = Prop(f"{name} Ring")
    ring.lathe(YELLOW, [(radius, 0.0002), (radius * 0.88, 0.0002)], sides=64)
    ring.place(at)
    add_object(name, None, at)


def add_cup(at: Triple) -> None:
    cup = Prop("Cup")
    cup.lathe(RED, [(0, 0), (0.1, 0), (0.14, 0.18), (0.13, 0.18), (0.093, 0.01), (0, 0.01)])
    cup.ring(WHITE, 0.135, 0.009, 0.18)
    cup.place(at)
    add_object("Cup Mouth", None, (at[0], at[1], at[2] + 0.17))


def add_mat(at: Triple) -> None:
    mat = Prop("Mat")
    mat.disc(YELLOW, 0.3, 0, 0.01)
    # The flag shows the wind.
    mat.rod(SLATE, (0.42, 0.3, 0), (0.42, 0.3, 0.85), 0.012)
    mat.transform = Matrix.Translation((0.42, 0.3, 0.7)) @ Matrix.Rotation(-2.2, 4, "Z")
    mat.plate(YELLOW, [(0, -0.06), (0.5, 0.04), (0, 0.14)], 0.008)
    mat.place(at)
    add_object("Spot", None, (at[0], at[1], at[2] + 0.01))


def add_defenders(at: Triple) -> None:
    wall = Prop("Defenders")
    for x in -0.3, 0.0, 0.3:
        wall.transform = Matrix.Translation((x, 0, 0))
        wall.lathe(VIOLET, [(0, 0), (0.1, 0), (0.14, 0.55), (0.05, 0.66), (0, 0.66)], sides=16)
        wall.lathe(WOOD, [(x, 0.74 + z) for x, z in circle(0.09, 8, math.pi)], sides=16)
    wall.place(at)


def add_goal(at: Triple) -> None:
    goal = Prop("Goal")
    for x in -0.9, 0.9:
        goal.rod(WHITE, (x, 0, 0), (x, 0, 1), 0.025)
        goal.rod(WHITE, (x, 0, 1), (x, 0.5, 0), 0.012)
    goal.rod(WHITE, (-0.92, 0, 1), (0.92, 0, 1), 0.025)
    for step in range(1, 12):
        goal.rod(WHITE, (step * 0.15 - 0.9, 0, 1), (step * 0.15 - 0.9, 0.5, 0), 0.004)
    for share in 0.2, 0.4, 0.6, 0.8:
        goal.rod(WHITE, (-0.9, share / 2, 1 - share), (0.9, share / 2, 1 - share), 0.004)
    # The net takes the ball's speed, so its place in the goal is its origin.
    corner = (0.6, 0, 0.75)
    placed = goal.place((at[0] + corner[0], at[1], at[2] + corner[2]))
    mesh_of(placed).transform(Matrix.Translation(corner).inverted())


def add_basket(at: Triple) -> None:
    basket = Prop("Basket")
    basket.rod(SLATE, (0, 0, 0), (0, 0, 0.5), 0.03)
    basket.lathe(
        YELLOW, [(0, 0.5), (0.42, 0.5), (0.48, 0.58), (0.46, 0.58), (0.41, 0.52), (0, 0.52)]
    )
    basket.place(at)
    add_object("Basket Mark", None, (at[0], at[1], at[2] + 0.68))
