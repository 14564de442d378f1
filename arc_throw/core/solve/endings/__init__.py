"""What happens on arrival. Each entry of `ENDING_KINDS` names its class in this folder."""

from functools import cache
from importlib import import_module
from typing import Protocol

from ...motion.flight import Flight
from ...motion.segments import SpunArc
from ...settings.ending_kinds import EndingKind
from ..first_arc import ArcSolver


class Ending(Protocol):
    def approach(self, solver: ArcSolver) -> SpunArc:
        """Return the arc to the target, for a throw that does not bounce on its way there."""

    def extend(self, flight: Flight, solver: ArcSolver) -> Flight:
        """Return the whole flight, given its part up to the arrival."""


@cache
def ending_of(kind: EndingKind) -> Ending:
    module, name = kind.solved_by.split(".")
    return getattr(import_module(f".{module}", __package__), name)()
