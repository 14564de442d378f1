"""The demo's throws. Its scene is built in `worker.demo`."""

import math

from ..common.shots import ThrowRequest

DEMO_THROWS = (
    ThrowRequest(
        "Ball",
        "Hoop",
        {
            "frame": 4,
            "land_frame": 39,
            "turns": -1.5,
            "bank": "Hoop Stand",
            "ending": "BOUNCE",
            "absorb": 0.96,
            "bounciness": 0.6,
        },
    ),
    ThrowRequest(
        "Knife",
        "Bullseye",
        {
            "frame": 12,
            "max_height": 0.95,
            "turns": 1.5,
            "land_rotation": "TIP_FIRST",
            "depth": 0.05,
            "quiver": math.radians(10),
        },
    ),
    ThrowRequest(
        "Bottle",
        "Coaster",
        {
            "frame": 6,
            "preset": "BOTTLE",
            "max_height": 1.1,
            "bounciness": 0.15,  # a little more than the preset, so that it rocks for longer
            "take": 1,  # others stand too, but this one teeters
            "ending": "SETTLE",
        },
    ),
    ThrowRequest(
        "Book",
        "Book Mark",
        {
            "frame": 26,
            "preset": "BOOK",
            "max_height": 0.4,
            "turns": 0.4,
            "spin_axis": "Z",
            "ending": "SETTLE",
            "rest_up": "Z",
        },
    ),
    # The die comes last, in a close-up.
    ThrowRequest(
        "Die",
        "Die Mark",
        {
            "frame": 64,
            "preset": "DIE",
            "max_height": 0.25,
            # With less spin or grip, so big a die slides and does not roll.
            "turns": 2,
            "friction": 0.9,
            "bounciness": 0.3,
            "ending": "SETTLE",
            "rest_up": "Z",
        },
    ),
    ThrowRequest(
        "Ping-Pong Ball",
        "Cup Mouth",
        {
            "frame": 8,
            "preset": "TABLE_TENNIS_BALL",
            "max_height": 0.4,
            "bounces": 2,
            "ending": "BOUNCE",
            "bounciness": 0.9,
            "absorb": 0.9,
        },
    ),
    ThrowRequest(
        "Football",
        "Goal",
        {
            "frame": 22,
            "preset": "FOOTBALL",
            "max_height": 0.9,
            "curve": 0.75,
            "lift": 10,  # a real ball needs a full-size pitch to bend so far
            "ending": "BOUNCE",
            "absorb": 0.97,
            "bounciness": 0.5,
            "rolling_resistance": 0.5,
        },
    ),
    ThrowRequest(
        "Disc",
        "Basket Mark",
        {"frame": 16, "preset": "FLYING_DISC", "curve": -0.4, "ending": "BOUNCE", "absorb": 0.9},
    ),
    ThrowRequest(
        "Shuttlecock",
        "Spot",
        {"frame": 20, "preset": "SHUTTLECOCK", "max_height": 1.0, "wind": (-3.0, -4.0, 0.0)},
    ),
)
