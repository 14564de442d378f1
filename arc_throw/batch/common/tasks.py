"""The pieces of work that a Blender process can be given, here or on a farm.

Each may run twice, as when a machine drops out, and then gives the same files.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .folders import ShotFolder
from .shots import RenderOptions, Shot

COMMAND = "arc_throw"
WORKER_ARGUMENT = "_worker"  # how the command starts its own child processes


@dataclass(frozen=True, kw_only=True)
class Task:
    log: Path | None = None  # takes Blender's own output
    allow_scripts: bool = False


@dataclass(frozen=True, kw_only=True)
class Bake(Task):
    """Write a shot's throws into a copy of its file. Answers with the fields of `Baked`."""

    shot: Shot
    options: RenderOptions
    folder: ShotFolder | None  # None solves only


@dataclass(frozen=True)
class Baked:
    throws: list[dict[str, Any]]  # each one's object, target and Throw, in the shot's order
    pictured: list[int]  # those of them that the strobe follows
    summaries: list[str]
    warnings: list[str]
    frames: list[int]  # the arguments of range()
    fps: int
    fps_base: float
    dependencies: list[str]  # libraries, textures and other files that the scene reads


@dataclass(frozen=True, kw_only=True)
class RenderFrames(Task):
    """Render those of the frames that are missing."""

    folder: ShotFolder
    frames: range


@dataclass(frozen=True, kw_only=True)
class RenderStrobe(Task):
    folder: ShotFolder
    flights: tuple[tuple[str, float, float], ...]  # what flies, with its first and last frame


@dataclass(frozen=True, kw_only=True)
class EncodeMovie(Task):
    folder: ShotFolder
    frames: range
    fps: int
    fps_base: float


@dataclass(frozen=True, kw_only=True)
class DrawContactSheet(Task):
    path: Path
    tiles: tuple[tuple[str, Path | None], ...]  # a shot's name, and its picture unless it failed


@dataclass(frozen=True, kw_only=True)
class BuildDemo(Task):
    path: Path


@dataclass(frozen=True)
class Outcome:
    answer: Any = None
    error: str | None = None
    crashed: bool = False
