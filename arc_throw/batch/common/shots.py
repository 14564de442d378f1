"""What the user asked for: shots, their throws, and how to render them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...core.errors import ThrowError
from ...core.maths.vectors import Triple
from ...core.settings.declarations import SETTINGS, Kind, Setting
from ...core.settings.letting_go import combine_for, lets_go
from ...core.settings.validation import check_values

TypedPlace = str | Triple  # an object's name, "Rig:bone", or a world point

ENGINES = ("workbench", "eevee", "cycles")
FRAME_SUFFIXES = {"png": ".png", "exr": ".exr", "file": None}  # by --format
GPU_BACKENDS = ("optix", "cuda", "hip", "oneapi", "metal")  # in order of preference
DEVICES = ("cpu", "gpu", *GPU_BACKENDS)

# What a flag or a column may ask for around a throw: a hold, its best release, and a bake.
HOLD_AND_BAKE = {
    setting.name: setting
    for setting in (
        Setting("holder", "Holder", Kind.PLACE, None, "An object or Rig:bone to carry it"),
        replace(
            SETTINGS["frame"],
            name="hold_frame",
            label="Hold Frame",
            description="The frame from which it is held, if not the scene's first",
        ),
        Setting("snap", "Snap", Kind.FLAG, False, "Move it onto the holder"),
        Setting(
            "find_release",
            "Find Release",
            Kind.FLAG,
            False,
            "Release on the quarter frame of the hold when the hand best matches the launch",
        ),
        Setting("bake", "Bake", Kind.FLAG, False, "Add a copy with plain keys, for export"),
    )
}


@dataclass(frozen=True)
class ThrowRequest:
    """One throw. Its names are looked up once the file is open."""

    object: str
    target: TypedPlace | None
    settings: Mapping[str, Any]
    origin: str = ""  # where a shot list has it, such as "Row 3"
    hold_and_bake: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class VolleyRequest:
    """A volley of the named objects, or else of a collection."""

    objects: tuple[str, ...]
    collection: str | None
    target: TypedPlace | None
    options: Mapping[str, Any]  # spread, stagger and so on
    settings: Mapping[str, Any]


class BurstRequest(VolleyRequest):
    """A burst of the objects or the collection. Its `target` is the centre."""


@dataclass(frozen=True)
class StoredRequest:
    """Work on the throws that a file has: those of some objects, of a collection, or else all."""

    objects: tuple[str, ...]
    collection: str | None


@dataclass(frozen=True)
class UpdateRequest(StoredRequest):
    overwrite: bool


@dataclass(frozen=True)
class ClearRequest(StoredRequest):
    frame: float | None


@dataclass(frozen=True)
class Shot:
    name: str
    file: Path
    throws: tuple[ThrowRequest, ...]
    command: VolleyRequest | UpdateRequest | ClearRequest | None = None  # in place of `throws`
    skips_missing: bool = False  # leave out the throws of objects that the file lacks


@dataclass(frozen=True)
class RenderOptions:
    """Overrides of a file's render settings. None keeps the file's own."""

    engine: str | None = None
    resolution: tuple[int, int] | None = None
    samples: int | None = None
    frames: tuple[int, int] | None = None
    format: str = "png"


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
    if isinstance(request, ThrowRequest):
        _check_hold(request)
    elif "copies" in request.options and len(names) > 1:
        raise ThrowError("--copies needs exactly one --object to copy, or a --collection.")


def _check_hold(request: ThrowRequest) -> None:
    asked = request.hold_and_bake
    holder = asked.get("holder")
    if holder is None and (asked.get("snap") or "hold_frame" in asked):
        raise ThrowError("Snap and Hold Frame need a Holder: give an object or Rig:bone.")
    if isinstance(holder, tuple):
        raise ThrowError("A point cannot be the Holder: give an object or Rig:bone.")
    if holder == request.object:
        raise ThrowError(f'"{holder}" cannot hold itself: give another Holder.')
