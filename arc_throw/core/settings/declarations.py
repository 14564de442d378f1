"""Every setting, declared once for Python, the panel, operators, flags and columns."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from enum import Enum, auto
from typing import Any

from .ending_kinds import ENDING_KINDS, EndingKind

MAX_FRAMES = 10_000
MAX_TURNS = 1_000
MAX_BOUNCES = 200
LAST_FRAME = 1_048_574  # Blender's own limit, on both sides of zero
LARGEST = 1e9
EARTH_GRAVITY = 9.81  # m/s²


class Kind(Enum):
    """What a setting measures, which decides its unit, its widget and how its text is read."""

    LENGTH = auto()
    TIME = auto()
    FRAME = auto()
    SPEED = auto()
    ANGLE = auto()
    MASS = auto()
    NUMBER = auto()
    COUNT = auto()
    VELOCITY = auto()  # three speeds
    FLAG = auto()
    CHOICE = auto()
    PLACE = auto()  # an object, a pose bone or a world point
    COLLECTION = auto()


@dataclass(frozen=True)
class Setting:
    """One setting's declaration. A default of None means that the throw works it out."""

    name: str
    label: str
    kind: Kind
    default: Any
    description: str
    choices: Mapping[str, str] = field(default_factory=dict)  # identifier: what it does
    minimum: float = -LARGEST
    maximum: float = LARGEST
    positive: bool = False  # zero is refused too


def _declare(label: str, kind: Kind, description: str, default: Any = None, **rest: Any) -> Any:
    metadata = {"label": label, "kind": kind, "description": description, **rest}
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class Settings:
    """The checked settings of one throw; see `checking.check_settings`."""

    max_height: float | None = _declare(
        "Max Height",
        Kind.LENGTH,
        "Height of the top of the arc. The object arrives on the way down",
    )
    height_from: str = _declare(
        "Height From",
        Kind.CHOICE,
        "What Max Height is measured from",
        "RELEASE",
        choices={
            "RELEASE": "The point of release",
            "HIGHEST": "The higher end of the flight",
            "WORLD": "The world's origin",
        },
    )
    apex_time: float | None = _declare(
        "Apex Time", Kind.TIME, "Seconds from the release to the top of the arc", minimum=0
    )
    land_frame: float | None = _declare(
        "Land Frame",
        Kind.FRAME,
        "Frame on which the object arrives. Also serves flat and downward throws",
        minimum=-LAST_FRAME,
        maximum=LAST_FRAME,
    )
    speed: float | None = _declare("Speed", Kind.SPEED, "Launch speed", positive=True)
    lob: bool = _declare(
        "Lob", Kind.FLAG, "Take the high arc of the two that have this launch speed", False
    )
    angle: float | None = _declare(
        "Angle",
        Kind.ANGLE,
        "Launch elevation above the level",
        minimum=-math.pi / 2,
        maximum=math.pi / 2,
    )
    apex: Any = _declare(
        "Apex",
        Kind.PLACE,
        "Top of the arc, in place of a target. The object comes down at release height",
    )
    frame: float | None = _declare(
        "Release Frame",
        Kind.FRAME,
        "Frame on which the flight starts; the current frame unless given",
        minimum=-LAST_FRAME,
        maximum=LAST_FRAME,
    )
    gravity_scale: float = _declare(
        "Gravity Scale", Kind.NUMBER, "Factor on the scene's gravity", 1.0, minimum=0
    )
    whole_frames: bool = _declare(
        "Whole Frames",
        Kind.FLAG,
        "Arrive on the nearest whole frame along the same path; time and gravity give way",
        False,
    )
    mass: float | None = _declare(
        "Mass",
        Kind.MASS,
        "Mass for the impulse and a new rigid body; the body's own, or else 1, unless given",
        positive=True,
    )
    spin: str = _declare(
        "Spin",
        Kind.CHOICE,
        "How the object turns in flight. Giving Turns or Land Rotation implies Tumble",
        "NONE",
        choices={
            "NONE": "Do not turn the object",
            "TUMBLE": "Turn at a steady rate",
            "AIM": "Keep the tip along the velocity, like an arrow",
            "FREE": "Wobble and flip as the mesh's own inertia makes it",
        },
    )
    turns: float | None = _declare(
        "Turns",
        Kind.NUMBER,
        "Turns in the flight, negative for backspin; what suits the distance unless given. "
        "With Aim, turns about the tip's axis",
        minimum=-MAX_TURNS,
        maximum=MAX_TURNS,
    )
    spin_axis: str = _declare(
        "Spin Axis",
        Kind.CHOICE,
        "Axis that the object tumbles about",
        "AUTO",
        choices={
            "AUTO": "End over end, along the direction of travel",
            **{axis: f"The object's {axis} axis at release" for axis in "XYZ"},
        },
    )
    land_rotation: str = _declare(
        "Land Rotation",
        Kind.CHOICE,
        "Orientation on arrival, reached with the number of turns nearest to Turns",
        "ANY",
        choices={
            "ANY": "Wherever the turns end",
            "TARGET": "Oriented like the target",
            "TIP_FIRST": "The tip along the arrival velocity",
        },
    )
    tip_axis: str = _declare(
        "Tip Axis",
        Kind.CHOICE,
        "The object's axis whose far end is the tip",
        "AUTO",
        choices={
            "AUTO": "The longest axis, at the end that is further from the origin",
            **{axis: f"The far end along {axis}" for axis in ("X", "Y", "Z", "-X", "-Y", "-Z")},
        },
    )
    pivot: str = _declare(
        "Pivot",
        Kind.CHOICE,
        "The point that flies the arc while the object turns",
        "MASS",
        choices={
            "MASS": "The centre of mass, children included",
            "ORIGIN": "The object's origin",
        },
    )
    contact: str = _declare(
        "Contact",
        Kind.CHOICE,
        "The part of the object that touches the target",
        "AUTO",
        choices={
            "AUTO": "The tip with Tip First and Aim, otherwise the origin",
            "ORIGIN": "The object's origin",
            "TIP": "The far end along Tip Axis",
            "BOTTOM": "The lowest point on arrival",
        },
    )
    ending: str = _declare(
        "Ending",
        Kind.CHOICE,
        "What happens on arrival",
        "STOP",
        choices={name: kind.description for name, kind in ENDING_KINDS.items()},
    )
    bounces: int = _declare(
        "Bounces",
        Kind.COUNT,
        "Bounces on the floor before the object comes down on the target",
        0,
        minimum=0,
        maximum=MAX_BOUNCES,
    )
    bounciness: float = _declare(
        "Bounciness",
        Kind.NUMBER,
        "The share of its speed into a surface that a bounce gives back",
        0.6,
        minimum=0,
        maximum=1,
    )
    friction: float = _declare(
        "Friction",
        Kind.NUMBER,
        "Grip at each contact, which trades speed for spin",
        0.3,
        minimum=0,
        maximum=10,
    )
    rolling_resistance: float = _declare(
        "Rolling Resistance",
        Kind.NUMBER,
        "How hard rolling slows the ball, as a share of gravity",
        0.1,
        positive=True,
        maximum=10,
    )
    colliders: Any = _declare(
        "Colliders",
        Kind.COLLECTION,
        "Collection to bounce on and to check clearance against; all visible meshes unless given",
    )
    terminal_speed: float | None = _declare(
        "Terminal Speed",
        Kind.SPEED,
        "Speed at which the air holds the falling object back; no air unless given",
        positive=True,
    )
    wind: tuple[float, float, float] = _declare(
        "Wind", Kind.VELOCITY, "Velocity of the air. Needs a Terminal Speed", (0.0, 0.0, 0.0)
    )
    preset: str | None = _declare(
        "Preset",
        Kind.CHOICE,
        "Defaults for a kind of object, which given settings override",
        choices={
            "KNIFE": "Fast and flat, end over end, point first",
            "AXE": "Fast and flat, end over end, head first",
            "ARROW": "The tip follows the flight",
            "BOTTLE": "One flip, to stand on the target",
            "FRISBEE": "A low arc, spinning about its own Z axis",
            "BASKETBALL": "The weight, drag and bounce of a basketball",
            "TENNIS_BALL": "The weight, drag and bounce of a tennis ball",
            "TABLE_TENNIS_BALL": "The weight, drag and bounce of a table-tennis ball",
            "BASEBALL": "The weight, drag and bounce of a baseball",
            "SHUTTLECOCK": "Heavy drag, with the tip following the flight",
        },
    )

    @property
    def ending_kind(self) -> EndingKind:
        return ENDING_KINDS[self.ending]

    @property
    def is_trick_shot(self) -> bool:
        """Whether it bounces on the way to the target."""
        return self.bounces > 0 or self.ending_kind.rests_on_target


SETTINGS: Mapping[str, Setting] = {
    declared.name: Setting(name=declared.name, default=declared.default, **declared.metadata)
    for declared in fields(Settings)
}

# The mixes of settings that define an arc. Any other mix is refused.
ARC_ROWS: tuple[tuple[str, ...], ...] = (
    (),
    ("max_height",),
    ("apex_time",),
    ("max_height", "apex_time"),
    ("land_frame",),
    ("max_height", "land_frame"),
    ("speed",),
    ("angle",),
    ("apex",),
)
ARC_SETTINGS = tuple(dict.fromkeys(name for row in ARC_ROWS for name in row))

MAX_OBJECTS = 100_000

VOLLEY_SETTINGS = {
    setting.name: setting
    for setting in (
        Setting(
            "spread",
            "Spread",
            Kind.LENGTH,
            0.0,
            "Radius of a level disc around the target to land in",
            minimum=0,
        ),
        Setting(
            "stagger",
            "Stagger",
            Kind.NUMBER,
            0.0,
            "Number of frames over which the releases are spread",
            minimum=0,
            maximum=MAX_FRAMES,
        ),
        Setting(
            "variation",
            "Variation",
            Kind.NUMBER,
            0.0,
            "Fraction by which height or time, and turns, vary",
            minimum=0,
            maximum=1,
        ),
        Setting(
            "seed",
            "Seed",
            Kind.COUNT,
            0,
            "The same seed gives the same volley",
            minimum=-(2**31),
            maximum=2**31 - 1,
        ),
        Setting(
            "copies",
            "Copies",
            Kind.COUNT,
            None,
            "Throw this many new linked copies of the one object, and not the object itself",
            minimum=1,
            maximum=MAX_OBJECTS,
        ),
        Setting(
            "scatter",
            "Scatter",
            Kind.FLAG,
            None,
            "Land all over the target's surface; on for a mesh with no Spread, unless given",
        ),
    )
}
