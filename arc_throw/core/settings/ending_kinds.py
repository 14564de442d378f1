"""The endings, and what the rest of the code must know of each before it is solved."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class EndingKind:
    label: str  # in the sidebar
    description: str
    solved_by: str = "stop.Stop"  # its module and class in solve/endings
    stays: bool = False  # where it arrives, so it may sink in and quiver
    follows_target: bool = False  # so the target must be an object or a bone
    bounces: bool = False  # as a ball or a hull, on the scene's geometry
    rests_on_target: bool = False  # so its bounces come before the arrival
    simulates: bool = False  # Blender's rigid-body world takes over


ENDING_KINDS: Mapping[str, EndingKind] = {
    "STOP": EndingKind(
        "Stay Put",
        "Stay where it hits, as a blade does with a Depth",
        solved_by="stick.Stick",
        stays=True,
    ),
    "STICK": EndingKind(
        "Catch",
        "Move with the target from then on: a hand, or whatever a blade is stuck in",
        solved_by="stick.Stick",
        stays=True,
        follows_target=True,
    ),
    "BOUNCE": EndingKind(
        "Hit and Roll On",
        "Go on from the target, bouncing, tumbling and rolling to rest",
        solved_by="bounce.Bounce",
        bounces=True,
    ),
    "SETTLE": EndingKind(
        "Rest on Target",
        "Bounce and roll first, and come to rest on the target",
        bounces=True,
        rests_on_target=True,
    ),
    "SIMULATE": EndingKind(
        "Rigid Body",
        "Hand over to the rigid-body world",
        solved_by="simulate.Simulate",
        simulates=True,
    ),
}


def ending_kind(name: object) -> EndingKind:
    """Return the kind for a setting that may be missing, or not checked yet."""
    return ENDING_KINDS.get(str(name), ENDING_KINDS["STOP"])
