"""Lay out the demo's scene: each prop, what it starts from, and its target."""

from ...common.tasks import BuildDemo
from ..blend_files import add_object, empty_scene, save_blend
from . import furniture, props
from .furniture import add_baize, add_table
from .studio import cut_to, set_up_render


def build_demo(task: BuildDemo) -> None:
    scene = empty_scene()
    furniture.add_floor((0.2, -1.35, 0), width=14.2, depth=6.7)

    props.add_ball(add_table("Ball Stand", (-3.65, 1.3, 0), height=1.35, radius=0.2))
    furniture.add_hoop((3.0, 1.0, 0), height=2.35)

    props.add_knife(add_table("Knife Stand", (-3.2, 0.3, 0), height=0.95, radius=0.2))
    furniture.add_board((1.55, 0.3, 0), height=1.35)

    props.add_bottle(add_table("Left Table", (-1.75, -0.9, 0), height=0.25, radius=0.2))
    add_object("Coaster", None, add_table("Right Table", (0.35, -0.9, 0), height=0.25, radius=0.32))

    props.add_book(add_table("Book Stand", (-4.0, -2.4, 0), height=0.3, radius=0.2))
    x, y, top = add_table("Book Table", (-1.55, -2.4, 0), height=0.3, radius=0.68)
    add_object("Book Mark", None, (x + 0.25, y, top))  # past the middle, for room to slide

    props.add_shuttlecock((1.9, -1.6, 0))
    furniture.add_mat((4.2, -1.3, 0))

    top = add_baize("Ping-Pong Table", (-2.25, -4.0, 0), width=3.9, depth=0.8)
    props.add_ping_pong_ball(add_table("Tee", (-4.0, -4.0, top), height=0.2, radius=0.09))
    furniture.add_cup((-0.65, -4.0, top))

    # The die is at the front, where its pips are largest.
    top = add_baize("Dice Table", (2.4, -3.85, 0), width=4.4, depth=1.3)
    props.add_die(add_table("Die Stand", (0.55, -3.85, top), height=0.2, radius=0.2))
    furniture.add_mark("Die Mark", (3.9, -3.85, top), radius=0.33)

    # These two fly away from the camera, from where their curves show best.
    top = add_baize("Pitch", (-5.7, -1.35, 0), width=2.2, depth=6.5)
    props.add_football((-5.45, -4.3, top))
    furniture.add_defenders((-5.3, -1.3, top))
    furniture.add_goal((-5.7, 1.35, top))

    props.add_disc(add_table("Disc Stand", (5.7, -4.3, 0), height=0.9, radius=0.2))
    furniture.add_basket((5.7, 1.4, 0))

    set_up_render(scene)
    scene.camera = cut_to(scene, "Camera", 1, (0.2, -17.6, 11.6), (0.2, -0.7, 1.0), lens=42.5)
    cut_to(scene, "Die Camera", 60, (2.4, -8.5, 4.4), (2.4, -3.85, 0.4), lens=44)
    scene.frame_end = 108
    save_blend(task.path)
