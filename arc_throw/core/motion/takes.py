"""A simulated landing, as it is chosen and stored."""

from typing import NamedTuple

from ..maths.vectors import Array
from ..notes import Note


class Take(NamedTuple):
    """The poses of one simulation, at even steps."""

    step: float  # seconds
    positions: Array  # of the centre of mass
    rotations: Array  # since the release, as continuous quaternions
    outcome: str  # "rests", "moving" when the time ran out, or "left" the simulated region

    @property
    def duration(self) -> float:
        return self.step * (len(self.positions) - 1)


class Landing(NamedTuple):
    """A chosen take. Landings are chaotic, so it is used again for as long as its inputs hold."""

    take: Take
    inputs: Array  # figures of the throw, and of the geometry along the take
    notes: tuple[Note, ...] = ()  # on how it rests
