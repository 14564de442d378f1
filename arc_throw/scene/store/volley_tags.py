"""Recognise what a volley made: its copies, its instancer and the drivers that hide members."""

import re
from typing import Any

from bpy.types import Collection, FCurve, Object

from ..data.blender_types import has_property

COPY_TAG = "_arc_throw_copy"  # on the collection of a volley's copies
INSTANCES_TAG = "_arc_throw_instances"
CLOCK_NODE, SHOWN_NODE = "Volley Clock", "Most Shown"  # in an instancer's node tree
HIDING_PATHS = "hide_render", "hide_viewport"
# Worded as nobody would type it, to tell it from a driver of the user's.
HIDDEN_UNTIL = "not frame >= {:.3f}"
_HIDDEN_UNTIL = re.compile(r"not frame >= -?\d+\.\d{3}")


def is_instancer(obj: Object) -> bool:
    return has_property(obj, INSTANCES_TAG)


def volley_modifier(instancer: Object) -> Any:
    """Return the modifier that moves its instances, unless that was deleted."""
    trees = ((each, getattr(each, "node_group", None)) for each in instancer.modifiers)
    return next((each for each, tree in trees if tree and CLOCK_NODE in tree.nodes), None)


def tag_of(copy: Object) -> Any:
    """Return what a volley noted of where this copy, or this instancer, comes from."""
    tags = [copy.get(INSTANCES_TAG)]
    tags += (c.get(COPY_TAG) for c in (() if tags[0] else copy.users_collection))
    return next((tag for tag in tags if hasattr(tag, "to_dict")), {})


def named_options(copy: Object) -> dict[str, Any]:
    """Return the volley's options that are objects or points. One that was deleted is None."""

    def found(place: Any) -> object:
        if isinstance(place, Object):
            return place if place.users_collection else None
        return tuple(place) if place else None

    return {name: found(place) for name, place in tag_of(copy).get("options", {}).items()}


def sources_of(copy: Object) -> set[Object]:
    """Return the objects that a volley copied this one from, if it did."""
    source = tag_of(copy).get("source")
    return set(source.all_objects) if isinstance(source, Collection) else {source} - {None}


def is_hiding(driver: FCurve) -> bool:
    """Tell the driver that hides a volley's member until its release."""
    expression = driver.driver.expression if driver.driver else ""
    return driver.data_path in HIDING_PATHS and bool(_HIDDEN_UNTIL.fullmatch(expression))
