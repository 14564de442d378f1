"""Every setting, declared once for Python, the panel, operators, flags and columns."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from enum import Enum, auto
from typing import Any

from .ending_kinds import ENDING_KINDS, EndingKind

MAX_FRAMES = 10_000
MAX_TURNS = 1_000
MAX_SPIN = 150  # turns a second
MAX_LIFT = 20
MAX_BOUNCES = 200
MAX_OBJECTS = 100_000
MAX_INSTANCES = 1_000_000
LAST_FRAME = 1_048_574  # Blender's own limit, on both sides of zero
LARGEST = 1e9
EARTH_GRAVITY = 9.81  # m/s²
SHORTEST_EASE = 0.25  # frames; keys cannot hold a much shorter blend
CONTROLS = THROWER_CONTROL, CATCHER_CONTROL = "thrower_control", "catcher_control"
WARPS = "hang", "delay", "slow_motion"
WAYPOINTS = "via", "bank"
SPINNING = "topspin", "sidespin", "curve"  # these give a ball its lift
STEERING = "bank", "via", "curve", "sidespin"  # these rule each other out, but for a few pairs
_NEEDS_TUMBLE = "Spin {spin} clashes with {labels}: set Spin to TUMBLE, or drop {them}."
_NEEDS_STAYING = "Only the endings STOP and STICK take {labels}: choose one, or drop {them}."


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
    SLOW_MOTION = auto()  # two shares of the flight, and a speed
    FLAG = auto()
    CHOICE = auto()
    PLACE = auto()  # an object, a pose bone or a world point
    COLLECTION = auto()


TRIPLES = Kind.VELOCITY, Kind.SLOW_MOTION


class Section(Enum):
    """The part of the sidebar that has a setting's field.

    Fields are in the order declared. Declare one after those that decide whether it applies, so
    that showing it moves nothing under the pointer.
    """

    PRESETS = auto()
    TARGET = auto()
    RELEASE = auto()
    MAIN = auto()
    LAUNCH = auto()
    SPIN = auto()
    ENDING = auto()
    AIR = auto()
    PATH = auto()
    STYLE = auto()
    VOLLEY = auto()
    PREVIEW = auto()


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
    initial: float | None = None  # what its field starts from, if there is no default
    positive: bool = False  # zero is refused too
    section: Section = Section.LAUNCH
    choice_labels: Mapping[str, str] = field(default_factory=dict)  # if not in title case
    needs: str = ""  # a number that the sidebar switches on when this is typed in
    # Whether it makes a difference beside the rest of its dataclass. If not, its field is hidden.
    applies: Callable[[Any], bool] = lambda _settings: True
    refusal: str = ""  # for giving it where it does not apply; without one, it is ignored there


def _declare(kind: Kind, description: str, default: object = None, **rest: object) -> Any:
    """Take the fields of a `Setting`. The label is the name in title case, unless it is given."""
    return field(default=default, metadata={"kind": kind, "description": description, **rest})


@dataclass(frozen=True)
class Settings:
    """The checked settings of one throw; see `validation.check_settings`."""

    max_height: float | None = _declare(
        Kind.LENGTH,
        "Height of the top of the arc. The object arrives on the way down",
        section=Section.MAIN,
    )
    apex_time: float | None = _declare(
        Kind.TIME, "Seconds from the release to the top of the arc", minimum=0, section=Section.MAIN
    )
    land_frame: float | None = _declare(
        Kind.FRAME,
        "Frame on which the object arrives. Also serves flat and downward throws",
        minimum=-LAST_FRAME,
        maximum=LAST_FRAME,
        section=Section.MAIN,
    )
    speed: float | None = _declare(Kind.SPEED, "Launch speed", positive=True)
    angle: float | None = _declare(
        Kind.ANGLE, "Launch elevation above the level", minimum=-math.pi / 2, maximum=math.pi / 2
    )
    lob: bool = _declare(
        Kind.FLAG,
        "Take the high arc of the two that have this launch speed",
        False,
        applies=lambda settings: settings.speed is not None,
        refusal="Lob picks the high arc for a launch speed: give Speed too, or drop Lob.",
    )
    height_from: str = _declare(
        Kind.CHOICE,
        "What Max Height is measured from",
        "RELEASE",
        choices={
            "RELEASE": "The point of release",
            "HIGHEST": "The higher end of the flight",
            "WORLD": "The world's origin",
        },
        applies=lambda settings: settings.max_height is not None,
        refusal="Height From (height_from) needs a Max Height (max_height) to measure.",
    )
    apex: Any = _declare(
        Kind.PLACE, "Top of the arc, in place of a target. The object comes down at release height"
    )
    frame: float | None = _declare(
        Kind.FRAME,
        "Frame on which the flight starts; the current frame unless given",
        minimum=-LAST_FRAME,
        maximum=LAST_FRAME,
        label="Release Frame",
        section=Section.RELEASE,
    )
    velocity: tuple[float, float, float] | None = _declare(
        Kind.VELOCITY,
        "Launch velocity of a throw with no target, along the world's axes",
        section=Section.RELEASE,
    )
    inherit: float = _declare(
        Kind.NUMBER,
        "With no target, the share of the velocity that the object already has which is added",
        0.0,
        minimum=0,
        maximum=10,
        section=Section.RELEASE,
    )
    ease: float = _declare(
        Kind.NUMBER,
        "Frames over which velocity and spin blend in from the hand's, and out into the catcher's",
        0.0,
        minimum=0,
        maximum=MAX_FRAMES,
        section=Section.RELEASE,
    )
    thrower_control: Any = _declare(
        Kind.PLACE,
        "Object or bone that moves the throwing hand. With it, the hand follows through and the "
        "thrown object keeps its true arc",
        section=Section.RELEASE,
        applies=lambda settings: (
            settings.ease > 0 and not settings.inherit and settings.spin != "INHERIT"
        ),
        refusal="Thrower Control needs an Ease, such as 3 frames, and a throw that inherits "
        "nothing from the hand.",
    )
    catcher_control: Any = _declare(
        Kind.PLACE,
        "Object or bone that moves the catching hand. With it, the hand gives with the catch and "
        "the thrown object keeps its true arc",
        section=Section.RELEASE,
        applies=lambda settings: settings.ease > 0 and settings.ending_kind.follows_target,
        refusal="Catcher Control needs an Ease, such as 3 frames, and the ending STICK.",
    )
    gravity_scale: float = _declare(Kind.NUMBER, "Factor on the scene's gravity", 1.0, minimum=0)
    whole_frames: bool = _declare(
        Kind.FLAG,
        "Arrive on the nearest whole frame along the same path; time and gravity give way",
        False,
    )
    spin: str = _declare(
        Kind.CHOICE,
        "How the object turns in flight. Giving Turns or Land Rotation implies Tumble",
        "NONE",
        choices={
            "NONE": "Do not turn the object",
            "TUMBLE": "Turn at a steady rate",
            "AIM": "Keep the tip along the velocity, like an arrow",
            "FREE": "Wobble and flip as the mesh's own inertia makes it",
            "INHERIT": "Keep the spin that it has at release, free of torque",
        },
        section=Section.SPIN,
    )
    turns: float | None = _declare(
        Kind.NUMBER,
        "Turns in the flight, negative for backspin; what suits the distance unless given. "
        "With Aim, turns about the tip's axis",
        minimum=-MAX_TURNS,
        maximum=MAX_TURNS,
        section=Section.SPIN,
        applies=lambda settings: settings.spin not in ("NONE", "INHERIT"),
        refusal=_NEEDS_TUMBLE,
    )
    spin_axis: str = _declare(
        Kind.CHOICE,
        "Axis that the object tumbles about",
        "AUTO",
        choices={
            "AUTO": "End over end, along the direction of travel",
            **{axis: f"The object's {axis} axis at release" for axis in "XYZ"},
        },
        section=Section.SPIN,
        applies=lambda settings: settings.spin not in ("NONE", "AIM", "INHERIT"),
        refusal=_NEEDS_TUMBLE,
    )
    land_rotation: str = _declare(
        Kind.CHOICE,
        "Orientation on arrival, reached with the number of turns nearest to Turns",
        "ANY",
        choices={
            "ANY": "Wherever the turns end",
            "TARGET": "Oriented like the target",
            "TIP_FIRST": "The tip along the arrival velocity",
            "EDGE_FIRST": "Like an axe: the edge bites, with the handle down and back",
        },
        section=Section.SPIN,
        applies=lambda settings: (
            settings.spin not in ("NONE", "AIM", "INHERIT") and not settings.keeps_grip
        ),
        refusal=_NEEDS_TUMBLE,
    )
    tip_axis: str = _declare(
        Kind.CHOICE,
        "The object's axis whose far end is the tip. With Edge First, the side that has the edge",
        "AUTO",
        choices={
            "AUTO": "The longest axis, at the end that is further from the origin",
            **{axis: f"The far end along {axis}" for axis in ("X", "Y", "Z", "-X", "-Y", "-Z")},
        },
        section=Section.SPIN,
        applies=lambda settings: settings.spin != "NONE" or settings.touches_with_tip,
    )
    pivot: str = _declare(
        Kind.CHOICE,
        "The point that flies the arc",
        "MASS",
        choices={
            "MASS": "The centre of mass, children included, if it turns; otherwise the origin",
            "ORIGIN": "The object's origin",
            "BODY": "A character's centre of mass as it is posed, also with no spin",
        },
        section=Section.SPIN,
    )
    ending: str = _declare(
        Kind.CHOICE,
        "What happens on arrival",
        "STOP",
        choices={name: kind.description for name, kind in ENDING_KINDS.items()},
        choice_labels={name: kind.label for name, kind in ENDING_KINDS.items()},
        section=Section.ENDING,
    )
    grip: str = _declare(
        Kind.CHOICE,
        "How the object lies in the catcher",
        "FREE",
        choices={
            "FREE": "However it arrives",
            "SAME": "As it lay in the thrower's hand, in place of Land Rotation and Contact",
        },
        section=Section.ENDING,
        applies=lambda settings: settings.ending_kind.follows_target,
        refusal="Grip SAME needs a catch: set Ending to STICK, or drop Grip.",
    )
    contact: str = _declare(
        Kind.CHOICE,
        "The part of the object that touches the target",
        "AUTO",
        choices={
            "AUTO": "The tip with Tip First, Edge First, Aim or a Depth, otherwise the origin",
            "ORIGIN": "The object's origin",
            "TIP": "The far end along Tip Axis or, with Edge First, the edge",
            "BOTTOM": "The lowest point on arrival",
        },
        section=Section.ENDING,
        applies=lambda settings: not settings.keeps_grip,
    )
    shape: str = _declare(
        Kind.CHOICE,
        "What bounces",
        "AUTO",
        choices={
            "AUTO": "A ball if the mesh is round, otherwise its hull",
            "BALL": "A ball around the whole object",
            "HULL": "The convex hull of the object and its children",
        },
        section=Section.ENDING,
        applies=lambda settings: settings.ending_kind.bounces,
    )
    rest_up: str = _declare(
        Kind.CHOICE,
        "The object's axis that points up once it has settled",
        "ANY",
        choices={
            "ANY": "Whichever way it comes to lie",
            **{axis: f"Its {axis} axis points up" for axis in ("X", "Y", "Z", "-X", "-Y", "-Z")},
        },
        section=Section.ENDING,
        applies=lambda settings: settings.ending_kind.rests_on_target,
        refusal="Rest Up (rest_up) needs the ending SETTLE, in which it comes to rest.",
    )
    take: int = _declare(
        Kind.COUNT,
        "Another number gives a hull another landing that meets the same demands",
        0,
        minimum=0,
        maximum=2**31 - 1,
        section=Section.ENDING,
        applies=lambda settings: settings.ending_kind.bounces and settings.shape != "BALL",
    )
    depth: float | None = _declare(
        Kind.LENGTH,
        "How far the tip ends past the first surface of the target that it meets, along its path. "
        "A target with no mesh is itself that surface",
        minimum=0,
        initial=0.03,
        section=Section.ENDING,
        applies=lambda settings: settings.ending_kind.stays and not settings.is_body,
        refusal=_NEEDS_STAYING,
    )
    quiver: float = _declare(
        Kind.ANGLE,
        "The first swing about the point of entry. It dies away within a second",
        0.0,
        minimum=0,
        maximum=math.pi / 4,
        section=Section.ENDING,
        applies=lambda settings: settings.ending_kind.stays and not settings.is_body,
        refusal=_NEEDS_STAYING,
    )
    bounces: int = _declare(
        Kind.COUNT,
        "Bounces on the floor before the object comes down on the target",
        0,
        minimum=0,
        maximum=MAX_BOUNCES,
        section=Section.ENDING,
        applies=lambda settings: (
            settings.bounces > 0
            or not (settings.ending_kind.rests_on_target or settings.keeps_grip or settings.is_body)
        ),
    )
    bounciness: float = _declare(
        Kind.NUMBER,
        "The share of its speed into a surface that a bounce gives back",
        0.6,
        minimum=0,
        maximum=1,
        section=Section.ENDING,
        applies=lambda settings: settings.collides or settings.ending_kind.simulates,
    )
    friction: float = _declare(
        Kind.NUMBER,
        "Grip at each contact, which trades speed for spin",
        0.3,
        minimum=0,
        maximum=10,
        section=Section.ENDING,
        applies=lambda settings: settings.collides or settings.ending_kind.simulates,
    )
    rolling_resistance: float = _declare(
        Kind.NUMBER,
        "How hard rolling slows it, as a share of gravity",
        0.1,
        positive=True,
        maximum=10,
        section=Section.ENDING,
        applies=lambda settings: settings.ending_kind.bounces,
    )
    absorb: float = _declare(
        Kind.NUMBER,
        "The share of its speed that the target takes, as a net does. The object then passes "
        "through the target's own mesh",
        0.0,
        minimum=0,
        maximum=1,
        section=Section.ENDING,
        applies=lambda settings: settings.ending == "BOUNCE" and settings.apex is None,
        refusal="Absorb slows what goes on from a target: give a target and the ending BOUNCE, "
        "or drop Absorb.",
    )
    mass: float | None = _declare(
        Kind.MASS,
        "Mass for the impulse and a new rigid body; the body's own, or else 1, unless given",
        positive=True,
        section=Section.ENDING,
        applies=lambda settings: settings.ending_kind.simulates,
    )
    carry_on: bool = _declare(
        Kind.FLAG,
        "Let its later animation go on from where it lands, and not return to where it was keyed",
        False,
        section=Section.ENDING,
        applies=lambda settings: (
            not (settings.ending_kind.follows_target or settings.ending_kind.simulates)
        ),
        refusal="Carry On (carry_on) needs an ending that leaves the object to its own animation, "
        "such as STOP.",
    )
    hang: float = _declare(
        Kind.NUMBER,
        "The share of its speed that it loses at the top of each arc. It still arrives on time",
        0.0,
        minimum=0,
        maximum=0.9,
        section=Section.STYLE,
    )
    delay: float = _declare(
        Kind.NUMBER,
        "Frames by which it arrives later on the same path, or earlier if negative",
        0.0,
        minimum=-MAX_FRAMES,
        maximum=MAX_FRAMES,
        section=Section.STYLE,
    )
    squash: float = _declare(
        Kind.NUMBER,
        "The most that it stretches in flight and flattens at a contact, as a share of its size",
        0.0,
        minimum=0,
        maximum=0.9,
        section=Section.STYLE,
    )
    slow_motion: tuple[float, float, float] | None = _declare(
        Kind.SLOW_MOTION,
        "Start, end and speed: between those shares of the flight, time runs at that speed",
        section=Section.STYLE,
    )
    colliders: Any = _declare(
        Kind.COLLECTION,
        "Collection to bounce on and to check clearance against; all visible meshes unless given",
        section=Section.PREVIEW,
    )
    terminal_speed: float | None = _declare(
        Kind.SPEED,
        "Speed at which the air holds the falling object back; no air unless given",
        positive=True,
        section=Section.AIR,
    )
    wind: tuple[float, float, float] = _declare(
        Kind.VELOCITY,
        "Velocity of the air. Needs a Terminal Speed",
        (0.0, 0.0, 0.0),
        section=Section.AIR,
        needs="terminal_speed",
        applies=lambda settings: settings.terminal_speed is not None,
        refusal="Wind needs air to push with: give a Terminal Speed (terminal_speed) too.",
    )
    bank: Any = _declare(
        Kind.PLACE,
        "Object that the ball hits once on its way to the target, such as a backboard or a wall",
        section=Section.PATH,
        applies=lambda settings: settings.apex is None and not settings.bounces,
        refusal="Bank needs a target, and no Bounces: drop one of them.",
    )
    via: Any = _declare(
        Kind.PLACE,
        "Place that the flight passes through. It sets the height and, in air, the curve",
        section=Section.PATH,
        applies=lambda settings: settings.bank is None and not settings.bounces,
        refusal="Via clashes with Bank and with Bounces: drop one of them.",
    )
    curve: float | None = _declare(
        Kind.LENGTH,
        "How far the path bows to the left, or if negative to the right. The spin is solved for",
        initial=0.0,
        section=Section.PATH,
        needs="terminal_speed",
        applies=lambda settings: (
            settings.via is settings.bank is settings.apex is None and not settings.bounces
        ),
        refusal="Curve clashes with Via, Bank, Bounces and Apex: drop one, or give Sidespin.",
    )
    sidespin: float | None = _declare(
        Kind.NUMBER,
        "Turns a second about the vertical, which bend it left if positive; a disc's own spin",
        minimum=-MAX_SPIN,
        maximum=MAX_SPIN,
        initial=0.0,
        section=Section.PATH,
        needs="terminal_speed",
        applies=lambda settings: settings.glides or settings.curve is settings.via is None,
        refusal="Curve and Via work the Sidespin out: drop one of them.",
    )
    topspin: float | None = _declare(
        Kind.NUMBER,
        "Turns a second forward, which make it dip and kick. Negative is backspin",
        minimum=-MAX_SPIN,
        maximum=MAX_SPIN,
        initial=0.0,
        section=Section.PATH,
        needs="terminal_speed",
        applies=lambda settings: not settings.glides,
        refusal="A flying disc takes no Topspin; its Sidespin is its own spin.",
    )
    lift: float = _declare(
        Kind.NUMBER,
        "Factor on the lift of a spinning ball or a disc",
        1.0,
        minimum=0,
        maximum=MAX_LIFT,
        section=Section.PATH,
        applies=lambda settings: settings.lifts,
    )
    preset: str | None = _declare(
        Kind.CHOICE,
        "Defaults for a kind of object, which given settings override",
        choices={
            "KNIFE": "Fast and flat, end over end, point first",
            "AXE": "Fast and flat, end over end, edge first",
            "ARROW": "The tip follows the flight",
            "BOTTLE": "One flip, to stand on the target",
            "FRISBEE": "A low arc, spinning about its own Z axis",
            "BASKETBALL": "The weight, drag and bounce of a basketball",
            "TENNIS_BALL": "The weight, drag and bounce of a tennis ball",
            "TABLE_TENNIS_BALL": "The weight, drag and bounce of a table-tennis ball",
            "BASEBALL": "The weight, drag and bounce of a baseball",
            "FOOTBALL": "The weight, drag and bounce of a football",
            "FLYING_DISC": "Glides, banks and fades as a real disc does",
            "SHUTTLECOCK": "Heavy drag, with the tip following the flight",
            "DIE": "One turn, and the bounce and grip of a die on a table",
            "COIN": "Three flips, and the bounce and grip of a coin",
            "BOOK": "No spin, a dead landing and a short slide",
            "CRATE": "Half a turn, and the weight, bounce and grip of a wooden crate",
        },
        section=Section.PRESETS,
    )

    @property
    def ending_kind(self) -> EndingKind:
        return ENDING_KINDS[self.ending]

    @property
    def keeps_grip(self) -> bool:
        return self.grip == "SAME" and self.ending_kind.follows_target

    @property
    def is_turned(self) -> bool:
        """Whether it turns on the way to the target."""
        return self.spin != "NONE" or self.keeps_grip or self.lifts

    @property
    def glides(self) -> bool:
        return self.preset == "FLYING_DISC"

    @property
    def lifts(self) -> bool:
        """Whether air and spin bend its path. A `via` does that only to what has no other spin."""
        is_steered = self.via is not None and self.spin == "NONE" and not self.is_body
        is_spun = any(getattr(self, name) is not None for name in SPINNING)
        return self.terminal_speed is not None and (self.glides or is_steered or is_spun)

    @property
    def rebounds_first(self) -> bool:
        """Whether it bounces as a ball before it flies to the target."""
        return self.bounces > 0 or self.bank is not None

    @property
    def is_body(self) -> bool:
        return self.pivot == "BODY"

    @property
    def lands_like_target(self) -> bool:
        return self.land_rotation == "TARGET" or self.keeps_grip

    @property
    def touches_with_tip(self) -> bool:
        if self.keeps_grip:
            return False
        leads = self.spin == "AIM" or self.land_rotation in ("TIP_FIRST", "EDGE_FIRST")
        is_implied = (leads or self.depth is not None) and not self.is_body
        return self.contact == "TIP" or (self.contact == "AUTO" and is_implied)

    @property
    def gives_arc(self) -> bool:
        return any(getattr(self, name) is not None for name in ARC_SETTINGS)

    @property
    def sets_launch(self) -> bool:
        """Whether the launch is given, so that there is no target and no arc to choose."""
        return self.velocity is not None or self.inherit > 0

    @property
    def collides(self) -> bool:
        """Whether it bounces at all, so that the flight depends on the scene's geometry."""
        return self.rebounds_first or self.ending_kind.bounces

    @property
    def is_trick_shot(self) -> bool:
        """Whether it bounces on the way to the target."""
        return self.rebounds_first or self.ending_kind.rests_on_target


@dataclass(frozen=True)
class VolleySettings:
    """What a volley takes beside the settings of a throw. They have a page to themselves."""

    copies: int | None = _declare(
        Kind.COUNT,
        "Throw this many new linked copies of the one object, or of a mix of a collection's",
        minimum=1,
        maximum=MAX_INSTANCES,
    )
    instances: bool = _declare(
        Kind.FLAG,
        "Make the copies instances on one object, moved by Geometry Nodes, and not keyed objects",
        False,
        applies=lambda settings: settings.copies is not None,
        refusal="Instances needs a number of Copies: give one, or drop Instances.",
    )
    close_up: int = _declare(
        Kind.COUNT,
        "Make keyed objects of this many of the instances: those that land nearest to Close-Up At",
        0,
        minimum=0,
        maximum=MAX_OBJECTS,
        label="Close-Up",
        applies=lambda settings: settings.copies is not None and settings.instances,
        refusal="Close-Up (close_up) picks among Instances: turn them on, or drop it.",
    )
    close_up_at: Any = _declare(
        Kind.PLACE,
        "Place near which the members of a Close-Up land; the target unless given",
        label="Close-Up At",
        applies=lambda settings: bool(settings.copies and settings.instances and settings.close_up),
        refusal="Close-Up At (close_up_at) needs a number of members: give Close-Up, or drop it.",
    )
    source: Any = _declare(
        Kind.PLACE,
        "Mesh from all over whose surface the copies start",
        applies=lambda settings: settings.copies is not None,
        refusal="Source places Copies: give a number of them, or drop Source.",
    )
    spread: float = _declare(
        Kind.LENGTH, "Radius of a level disc around the target to land in", 0.0, minimum=0
    )
    stagger: float = _declare(
        Kind.NUMBER,
        "Number of frames over which the releases are spread",
        0.0,
        minimum=0,
        maximum=MAX_FRAMES,
    )
    variation: float = _declare(
        Kind.NUMBER, "Fraction by which height or time, and turns, vary", 0.0, minimum=0, maximum=1
    )
    seed: int = _declare(
        Kind.COUNT, "The same seed gives the same volley", 0, minimum=-(2**31), maximum=2**31 - 1
    )
    scatter: bool | None = _declare(
        Kind.FLAG,
        "Land all over the target's surface; on for a mesh with no Spread, unless given",
        applies=lambda settings: not settings.spread,
    )
    on_ground: bool = _declare(
        Kind.FLAG,
        "Lay the spots onto the colliders, and end each flight at the first of them that it meets",
        False,
    )
    hide_before: bool = _declare(Kind.FLAG, "Hide each member until its release", False)


def _declared_in(group: type, **shared: object) -> Mapping[str, Setting]:
    settings = {}
    for declared in fields(group):
        details = {"label": declared.name.replace("_", " ").title(), **declared.metadata, **shared}
        settings[declared.name] = Setting(declared.name, default=declared.default, **details)
    return settings


SETTINGS = _declared_in(Settings)
VOLLEY_SETTINGS = _declared_in(VolleySettings, section=Section.VOLLEY)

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
    ("via",),
)
ARC_SETTINGS = tuple(dict.fromkeys(name for row in ARC_ROWS for name in row))
LAUNCH_SETTINGS = "velocity", "inherit"  # these define the arc of a throw with no target
