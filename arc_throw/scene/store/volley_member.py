"""What a throw keeps of being part of a volley."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ...core.maths.float_vectors import plus
from ...core.maths.vectors import Array, Triple
from ...core.motion.situation import Destination, Variation

BURST = "burst"  # among the stored options

_Thing = TypeVar("_Thing")


class Volley(NamedTuple):
    """What all of its throws share."""

    token: str
    frame: float  # of the first release
    options: dict[str, Any]  # spread, stagger and so on, as given
    on_surface: bool  # offsets are in the target's space, not the world's

    @property
    def made_copies(self) -> bool:
        return "copies" in self.options

    @property
    def is_instanced(self) -> bool:
        return bool(self.options.get("instances"))

    @property
    def is_on_ground(self) -> bool:
        return bool(self.options.get("on_ground"))

    @property
    def hides_before(self) -> bool:
        return bool(self.options.get("hide_before"))

    @property
    def is_burst(self) -> bool:
        """If so, the target is its centre, and each offset is the axis of a piece's spin."""
        return BURST in self.options


class Member(NamedTuple):
    """One throw's own share. With this, it can be solved again by itself."""

    volley: Volley
    offset: Triple
    variation: Variation
    name: str = ""  # the object's when it joined, which its duplicates do not have
    shift: Triple | None = None  # from the offset to the first surface, if it is to end there

    @property
    def spot(self) -> Triple:
        """Where it is aimed, from the target."""
        return plus(self.offset, self.shift) if self.shift else self.offset

    def aimed(self, destination: Destination) -> Destination:
        """Return the destination moved to this throw's own spot."""
        if self.volley.is_burst:
            return replace(destination, swirl=np.array(self.offset))

        def matrix_at(frame: float) -> Array:
            spot = np.array(self.spot)
            return offset_by(destination.matrix_at(frame), spot, self.volley.on_surface)

        aimed = Destination(destination.name, matrix_at, destination.moves)
        # Once shifted, the spot is itself the point of entry.
        return aimed if self.shift else replace(aimed, surface_at=destination.surface_at)


def offset_by(matrices: Array, offsets: Array, on_surface: bool) -> Array:
    moved = matrices.copy()
    moved[..., :3, 3] += (
        (matrices[..., :3, :3] @ offsets[..., None])[..., 0] if on_surface else offsets
    )
    return moved


def originals(
    claims: Mapping[_Thing, tuple[str, ...]], name_of: Callable[[_Thing], str]
) -> list[_Thing]:
    """Return the things that are not duplicates. Each claim starts with a noted name.

    Blender copies the notes along, so of those with the same claim, the original is the one that
    still has that name.
    """
    counts = Counter(claims.values())
    return [
        thing
        for thing, claim in claims.items()
        if counts[claim] == 1 or claim[0] in ("", name_of(thing))
    ]
