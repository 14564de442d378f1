"""The things that the demo throws, each standing on the place given.

They are larger than life, so that their turns can be read in a small picture.
"""

import math

from mathutils import Matrix, Vector

from ....core.maths.vectors import Triple
from .modelling import QUARTER, Prop, circle
from .palette import GREEN, INK, ORANGE, RED, STEEL, VIOLET, WHITE, YELLOW

_BALL_RADIUS = 0.17
_DIE_SIZE = 0.32

# Opposite faces add up to seven, and the six is on Z.
_PIPS = {
    (0, 0, -1): [(0, 0)],
    (-1, 0, 0): [(-1, -1), (1, 1)],
    (0, -1, 0): [(-1, -1), (0, 0), (1, 1)],
    (0, 1, 0): [(-1, -1), (-1, 1), (1, -1), (1, 1)],
    (1, 0, 0): [(-1, -1), (-1, 1), (0, 0), (1, -1), (1, 1)],
    (0, 0, 1): [(-1, -1), (0, -1), (1, -1), (-1, 1), (0, 1), (1, 1)],
}


def _above(at: Triple, height: float) -> Triple:
    return at[0], at[1], at[2] + height


def add_ball(at: Triple) -> None:
    ball = Prop("Ball")
    ball.lathe(ORANGE, circle(_BALL_RADIUS, 16, math.pi), sides=32)
    ball.ring(INK, _BALL_RADIUS - 0.003, 0.007)
    ball.transform = Matrix.Rotation(QUARTER, 4, "Y")
    ball.ring(INK, _BALL_RADIUS - 0.003, 0.007)
    for side in -1, 1:
        ball.ring(INK, _BALL_RADIUS * 0.76, 0.007, side * _BALL_RADIUS * 0.62)
    ball.place(_above(at, _BALL_RADIUS))


def add_knife(at: Triple) -> None:
    knife = Prop("Knife")
    blade = [(-0.04, 0), (0.04, 0), (0.052, 0.17), (0.034, 0.28), (-0.02, 0.38), (-0.04, 0.24)]
    knife.plate(STEEL, blade, 0.012)
    knife.box(YELLOW, (0, 0, -0.01), (0.14, 0.04, 0.028))
    knife.box(RED, (0, 0, -0.115), (0.058, 0.036, 0.19))
    knife.box(YELLOW, (0, 0, -0.225), (0.075, 0.044, 0.03))
    knife.place(_above(at, 0.24))


def add_bottle(at: Triple) -> None:
    """Its origin is at its base, as a modeller would leave it."""
    bottle = Prop("Bottle")
    body = [(0, 0), (0.06, 0), (0.072, 0.012), (0.072, 0.23), (0.066, 0.265), (0.05, 0.3)]
    bottle.lathe(GREEN, [*body, (0.032, 0.335), (0.026, 0.37), (0.026, 0.42), (0, 0.42)])
    bottle.disc(WHITE, 0.074, 0.075, 0.185)
    bottle.disc(YELLOW, 0.032, 0.41, 0.45)
    bottle.place(at)


def add_die(at: Triple) -> None:
    """It starts with the six hidden. That face alone is red, so that it can be told from afar."""
    die = Prop("Die")
    die.box(WHITE, (0, 0, 0), (_DIE_SIZE, _DIE_SIZE, _DIE_SIZE))
    step, face = _DIE_SIZE * 0.26, _DIE_SIZE / 2
    for normal, pips in _PIPS.items():
        turn = Vector((0, 0, 1)).rotation_difference(normal).to_matrix().to_4x4()
        colour = RED if len(pips) == 6 else INK
        for x, y in pips:
            die.transform = turn @ Matrix.Translation((x * step, y * step, face))
            die.disc(colour, _DIE_SIZE * 0.1, -0.002, 0.0003, sides=16)
    die.place(_above(at, face), turn=0.35).rotation_euler.x = -QUARTER


def add_book(at: Triple) -> None:
    """It lies with its front cover, on Z, up."""
    book = Prop("Book")
    book.box(WHITE, (0, 0, 0), (0.3, 0.41, 0.07))
    book.box(VIOLET, (-0.155, 0, 0), (0.02, 0.44, 0.09))
    for side in -1, 1:
        book.box(VIOLET, (0, 0, side * 0.039), (0.33, 0.44, 0.012))
    book.box(YELLOW, (0.005, 0.08, 0.0448), (0.2, 0.1, 0.001))
    book.place(_above(at, 0.045), turn=0.3)


def add_ping_pong_ball(at: Triple) -> None:
    ball = Prop("Ping-Pong Ball")
    ball.lathe(WHITE, circle(0.05, 10, math.pi), sides=20)
    ball.place(_above(at, 0.05))


def add_shuttlecock(at: Triple) -> None:
    """Its origin is in its skirt, so that the cork is its tip."""
    shuttle = Prop("Shuttlecock")
    shuttle.lathe(WHITE, [(0.085, 0), (0.03, 0.17), (0, 0.17), (0.08, 0), (0.085, 0)])
    shuttle.lathe(RED, [(0, 0.17), (0.034, 0.17), (0.034, 0.2), (0.024, 0.222), (0, 0.232)])
    shuttle.place(at)


def add_football(at: Triple) -> None:
    ball, radius = Prop("Football"), 0.11
    ball.lathe(WHITE, circle(radius, 12, math.pi), sides=24)
    for axis in (1, 0, 0), (0, 1, 0), (0, 0, 1):
        ball.transform = Matrix.Rotation(QUARTER, 4, axis)
        ball.ring(INK, radius - 0.004, 0.006)
    ball.place(_above(at, radius + 0.003))


def add_disc(at: Triple) -> None:
    disc = Prop("Disc")
    disc.lathe(GREEN, [(0, 0), (0.18, 0), (0.18, 0.02), (0.15, 0.04), (0, 0.045)])
    for side in -1, 1:  # which show its spin
        disc.box(WHITE, (side * 0.085, 0, 0.04), (0.1, 0.04, 0.012))
    disc.place(at)
