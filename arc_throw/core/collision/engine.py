"""What the solver asks of a rigid-body engine. Blender's is handed to it."""

from collections.abc import Callable, Generator, Sequence
from typing import NamedTuple, Protocol

from ..maths.vectors import Array
from ..motion.paths.forces import Force
from ..motion.situation import Release
from ..motion.takes import Landing, Take
from .hull import Hull


class Start(NamedTuple):
    position: Array  # of the centre of mass
    velocity: Array
    rotation: Array  # since the release
    spin: Array


class Collider(NamedTuple):
    triangles: Array
    motion: Callable[[Array], Array] | None = None  # its moves, by seconds from the start


class Stage(NamedTuple):
    """All that a simulation needs but the starts."""

    hull: Hull
    colliders: Sequence[Collider]
    region: Array  # the least and the greatest corner; a take ends where its centre leaves this
    gravity: Array
    bounciness: float
    friction: float
    rolling_resistance: float
    fastest_spin: float  # radians a second; any more is damped away
    seconds: float
    air: Force | None = None  # in place of plain gravity; for one start at a time
    restless_until: float = 0.0  # seconds in which something may yet push it


class Engine(Protocol):
    most_takes: int  # that can run at once

    def hull_of(self, release: Release) -> Hull: ...

    def run(self, stage: Stage, starts: Sequence[Start]) -> Generator[tuple[int, Take], None, None]:
        """Yield each start's index and its take, in the order in which they end."""

    def burst(
        self, stage: Stage, hulls: Sequence[Hull], starts: Sequence[Start], delays: Array
    ) -> list[Take]:
        """Return the takes of hulls that meet each other, each from its own delay in seconds."""

    def report(self, fraction: float) -> None:
        """Take note of how far a search has come."""


class LandingSource(NamedTuple):
    """Where a hull's landing comes from. With neither, the flight ends unfinished on arrival."""

    engine: Engine | None = None
    stored: Landing | None = None


NO_LANDINGS = LandingSource()
