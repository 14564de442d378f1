"""The fixed names and orders of the stored format. docs/architecture.md says what each holds.

Files in users' hands depend on all of these, so none may be derived from the code's own types.
"""

VERSION = 2
BALLS_ONLY = 1  # the version in which everything bounced as a ball
PROPERTY = "_arc_throws"

# The figures of a result, with how many numbers each has. The packed form has them in this order.
RESULT_FIGURES = {
    "velocity": 3,
    "impact_velocity": 3,
    "velocity_before": 3,
    "impulse": 3,
    "speed": 1,
    "angle": 1,
    "gravity": 1,
    "apex": 3,
    "release_frame": 1,
    "apex_frame": 1,
    "land_frame": 1,
    "end_frame": 1,
    "flight_time": 1,
    "turns": 1,
}
# The packed form's `numbers`. Each channel's rest value follows, and then each one's key count.
PACKED_NUMBERS = {
    "frame": 1,
    "point": 3,
    "offset": 3,
    "variation": 2,
    **RESULT_FIGURES,
    "poses": 24,
    "pivot": 3,
}
PACKED_HEADER = ("token", "volley", "settings", "is_apex", "rotation_mode", "curves")
PACKED_KEY_WIDTH = 7  # a key's point and handles, and whether those are free
# Blender's own name for it, since each renaming searches all animation in the file.
PACKED_CATCH = "Child Of"

# A landing's poses: the centre's offset from its start, and the quaternion since the release.
POSE_TYPE, POSE_WIDTH = "<f4", 7

KEY = (
    *("frame", "value", "left", "right", "left_type", "right_type"),
    *("interpolation", "easing", "kind", "back", "amplitude", "period"),
)
CONTACT = ("frame", "position", "normal", "speed", "other")
VOLLEY = ("token", "frame", "options", "on_surface")
