"""The demo's throws. Its scene is built in `worker.demo`."""

from ..common.shots import ThrowRequest

DEMO_THROWS = (
    ThrowRequest(
        "Ball",
        "Hoop",
        {
            "frame": 4,
            "land_frame": 35,
            "turns": -1.5,
            "ending": "BOUNCE",
            "absorb": 0.96,
            "bounciness": 0.6,
        },
    ),
    ThrowRequest(
        "Knife",
        "Bullseye",
        {"frame": 12, "max_height": 0.95, "turns": 1.5, "land_rotation": "TIP_FIRST"},
    ),
    ThrowRequest("Bottle", "Coaster", {"frame": 30, "preset": "BOTTLE", "max_height": 0.65}),
    ThrowRequest(
        "Ping-Pong Ball",
        "Cup Mouth",
        {
            "frame": 8,
            "preset": "TABLE_TENNIS_BALL",
            "max_height": 0.4,
            "bounces": 2,
            "ending": "BOUNCE",
            "absorb": 0.9,
        },
    ),
    ThrowRequest(
        "Shuttlecock",
        "Spot",
        {"frame": 20, "preset": "SHUTTLECOCK", "max_height": 1.0, "wind": (-3.0, -4.0, 0.0)},
    ),
)
