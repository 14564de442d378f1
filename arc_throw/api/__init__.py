"""The calls that scripts, the operators and the command line all go through."""

from ..scene.commands.hands.hold import StoredHold
from ..scene.commands.preview import Draft, MemberDraft
from ..scene.commands.stored import StoredThrow
from ..scene.commands.volleys.stored_volley import StoredVolley, VolleyDraft
from ..scene.store.volley_tags import is_instancer
from .holding import clear_hold, hold, holds
from .queries import contacts_of, has_throws, stored, targets_of, thrown_among, thrown_in, thrown_on
from .throwing import (
    centre_of_mass,
    drop,
    find_release,
    find_release_frame,
    lowest_clear_height,
    rethrow,
    solve,
    throw,
    throw_each,
)
from .upkeep import add_markers, bake, clear, drop_caches, forget, update
from .volleys import burst, inputs_of, rethrow_volley, show_instances, volley, volleys_of

__all__ = [
    "Draft",
    "MemberDraft",
    "StoredHold",
    "StoredThrow",
    "StoredVolley",
    "VolleyDraft",
    "add_markers",
    "bake",
    "burst",
    "centre_of_mass",
    "clear",
    "clear_hold",
    "contacts_of",
    "drop",
    "drop_caches",
    "find_release",
    "find_release_frame",
    "forget",
    "has_throws",
    "hold",
    "holds",
    "inputs_of",
    "is_instancer",
    "lowest_clear_height",
    "rethrow",
    "rethrow_volley",
    "show_instances",
    "solve",
    "stored",
    "targets_of",
    "throw",
    "throw_each",
    "thrown_among",
    "thrown_in",
    "thrown_on",
    "update",
    "volley",
    "volleys_of",
]
