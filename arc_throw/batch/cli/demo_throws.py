"""The demo's throws. Its scene is built in `worker.demo`."""

from ..common.shots import ThrowRequest

DEMO_THROWS = (
    ThrowRequest("Ball", "Hoop", {"frame": 4, "land_frame": 35, "turns": -1.5}),
    # A second throw takes over in mid-flight: the net slows the ball, and it drops.
    ThrowRequest("Ball", "Basket", {"frame": 35, "land_frame": 47, "turns": -0.25}),
    ThrowRequest(
        "Knife",
        "Bullseye",
        {"frame": 12, "max_height": 0.95, "turns": 1.5, "land_rotation": "TIP_FIRST"},
    ),
    ThrowRequest("Bottle", "Coaster", {"frame": 30, "preset": "BOTTLE", "max_height": 0.65}),
    ThrowRequest(
        "Ping-Pong Ball",
        "Cup Mouth",
        {"frame": 8, "preset": "TABLE_TENNIS_BALL", "max_height": 0.4, "bounces": 2},
    ),
    ThrowRequest("Ping-Pong Ball", "Cup Floor", {"frame": 49, "land_frame": 52}),
    ThrowRequest(
        "Shuttlecock",
        "Spot",
        {"frame": 20, "preset": "SHUTTLECOCK", "max_height": 1.0, "wind": (-3.0, -4.0, 0.0)},
    ),
)
