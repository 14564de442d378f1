"""The pieces of work that a Blender process can be given, here or on a farm.

A task may run twice, as when a machine drops out, so it must give the same files each time.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .failures import ShotError
from .folders import ShotFolder
from .shots import RenderOptions, Shot


@dataclass(frozen=True, kw_only=True)
class Task:
    folder: ShotFolder | None = None  # its log takes Blender's own output
    allow_scripts: bool = False


@dataclass(frozen=True, kw_only=True)
class Bake(Task):
    """Solve a shot's throws and, given a folder, save them there. The answer is a `Baked`."""

    shot: Shot
    options: RenderOptions


@dataclass(frozen=True)
class Baked:
    """The result of a bake. Resume records store these fields by name."""

    throws: list[dict[str, Any]]  # each one's object, target and Throw, in the shot's order
    pictured: list[int]  # the indices of the throws that the strobe picture shows
    summaries: list[str]
    warnings: list[str]
    frames: list[int]  # the arguments of range()
    fps: int
    fps_base: float
    dependencies: list[str]  # libraries, textures and other files that the scene reads
    frame_suffix: str = ".png"
    pixel_aspect: float = 1.0  # width over height
    contacts: list[dict[str, Any]] = field(default_factory=list)  # of all that flies in the file
    unlisted: int = 0  # instances that are not among the `throws`


@dataclass(frozen=True, kw_only=True)
class Render(Task):
    """Work on a baked file. The answer is a `Rendered`."""

    folder: ShotFolder
    device: str | None = None


@dataclass(frozen=True)
class Rendered:
    device: str | None = None  # what Cycles rendered on
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class RenderFrames(Render):
    """Render those of the frames that are missing."""

    frames: range


@dataclass(frozen=True, kw_only=True)
class RenderStrobe(Render):
    flights: tuple[tuple[str, float, float], ...]  # what flies, with its first and last frame


@dataclass(frozen=True, kw_only=True)
class EncodeMovie(Render):
    frames: range


@dataclass(frozen=True)
class Tile:
    name: str
    picture: Path | None  # None for a shot that failed
    pixel_aspect: float = 1.0


@dataclass(frozen=True, kw_only=True)
class DrawContactSheet(Task):
    path: Path
    tiles: tuple[Tile, ...]


@dataclass(frozen=True, kw_only=True)
class BuildDemo(Task):
    path: Path


@dataclass(frozen=True)
class Outcome:
    """What a task returned, or why it failed."""

    answer: Any = None  # it travels as JSON, so a dataclass arrives as a dict
    error: str | None = None
    crashed: bool = False

    def unwrap(self) -> Any:
        """Return the answer, or raise ShotError."""
        if self.error:
            raise ShotError(self.error)
        return self.answer
