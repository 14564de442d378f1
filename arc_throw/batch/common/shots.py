"""What the user asked for: shots, their throws, and how to render them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.errors import ThrowError
from ...core.maths.vectors import Triple
from ...core.settings.letting_go import combine_for, lets_go
from ...core.settings.validation import check_values

TypedPlace = str | Triple  # an object's name, "Rig:bone", or a world point

ENGINES = ("workbench", "eevee", "cycles")


@dataclass(frozen=True)
class ThrowRequest:
    """One throw. Its names are looked up once the file is open."""

    object: str
    target: TypedPlace | None
    settings: Mapping[str, Any]
    origin: str = ""  # where a shot list has it, such as "Row 3"


@dataclass(frozen=True)
class VolleyRequest:
    """A volley of the named objects, or else of a collection."""

    objects: tuple[str, ...]
    collection: str | None
    target: TypedPlace | None
    options: Mapping[str, Any]  # spread, stagger and so on
    settings: Mapping[str, Any]


@dataclass(frozen=True)
class Shot:
    name: str
    file: Path
    throws: tuple[ThrowRequest, ...]
    volley: VolleyRequest | None = None  # in place of single throws


@dataclass(frozen=True)
class RenderOptions:
    """Overrides of a file's render settings. None keeps the file's own."""

    engine: str | None = None
    resolution: tuple[int, int] | None = None
    samples: int | None = None
    frames: tuple[int, int] | None = None


def check_request(request: ThrowRequest | VolleyRequest) -> None:
    """Raise ThrowError for any fault that shows without opening the .blend file."""
    values, has_target = check_values(request.settings), request.target is not None
    settings = combine_for(values, has_target)
    if not has_target and settings.apex is None and not lets_go(values, has_target):
        raise ThrowError(
            "There is no target: give an object, Rig:bone or a point, or give Apex. "
            "To drop it, give Inherit or Velocity."
        )
    names = request.objects if isinstance(request, VolleyRequest) else (request.object,)
    if request.target in names:
        raise ThrowError(f'"{request.target}" cannot be its own target: give another target.')
    if isinstance(request, VolleyRequest) and "copies" in request.options and len(names) != 1:
        raise ThrowError("--copies needs exactly one --object to copy.")
