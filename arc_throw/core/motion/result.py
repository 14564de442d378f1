"""What a solved throw tells its caller."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any, NamedTuple

from ..maths.vectors import Array, Triple
from ..notes import Note
from ..units import METRIC, Unit, Units


class Contact(NamedTuple):
    """One impact, in world space."""

    frame: float
    position: Triple  # on the surface
    normal: Triple  # out of the surface
    speed: float  # of the touching point into the surface, relative to it, just before
    other: str  # the name of what was hit

    def as_dict(self) -> dict[str, Any]:
        return self._asdict() | {"position": list(self.position), "normal": list(self.normal)}


@dataclass(frozen=True, repr=False)
class Throw:
    """A solved throw, in world space. Lengths are Blender units and frames are floats.

    The pivot is the point that flies the arc: the centre of mass of a spinning object, and
    otherwise its origin.

    velocity          The pivot's launch velocity, per second.
    impact_velocity   Its velocity on arrival.
    velocity_before   The velocity that the object's centre already had, from a hand or a flight.
    impulse           Mass times the change from velocity_before to velocity.
    speed, angle      Launch speed, and elevation in radians.
    gravity           The magnitude used.
    apex, apex_frame  The highest point of the pivot's flight, and when it is there.
    release_frame     The start of the flight.
    land_frame        Arrival at the target.
    end_frame         The end of the keyed motion.
    flight_time       Seconds from release to arrival.
    turns             Turns made about the spin axis.
    contacts          Each impact: its frame, position, normal, speed and the other's name.
    warnings          Sentences on anything that deserves a look.
    notes             The same as data, each with a kind, figures and perhaps a suggestion.
    object            The object or pose bone that was thrown; None from solve().
    """

    velocity: Triple
    impact_velocity: Triple
    velocity_before: Triple
    impulse: Triple
    speed: float
    angle: float
    gravity: float
    apex: Triple
    release_frame: float
    apex_frame: float
    land_frame: float
    end_frame: float
    flight_time: float
    turns: float
    warnings: list[str]
    _locate: Callable[[float], Triple] = field(compare=False)
    object: Any = field(default=None, compare=False)
    notes: tuple[Note, ...] = field(default=(), compare=False)
    contacts: tuple[Contact, ...] = ()
    _units: Units = field(default=METRIC, compare=False)

    def position(self, frame: float) -> Triple:
        """Return where the pivot is on a frame; outside the flight, its nearer end."""
        return self._locate(min(max(frame, self.release_frame), self.end_frame))

    def with_notes(self, notes: Sequence[Note]) -> "Throw":
        warnings = [*self.warnings, *map(str, notes)]
        return replace(self, notes=(*self.notes, *notes), warnings=warnings)

    def as_dict(self) -> dict[str, Any]:
        """Return the fields as plain values, ready for JSON."""
        values = {f.name: getattr(self, f.name) for f in fields(self) if f.compare}
        return {
            name: list(value) if isinstance(value, tuple | list) else value
            for name, value in values.items()
        } | {"contacts": [contact.as_dict() for contact in self.contacts]}

    def __repr__(self) -> str:
        return throw_summary("Throw", self)


def speed_unit(throw: Throw) -> Unit:
    """Return the unit in which its scene shows speeds."""
    return throw._units.speed


def throw_summary(name: str, throw: Throw) -> str:
    """Return a line of the throw's main figures, with its warnings below."""
    spin = f", {round(throw.turns, 2):g} turns" if throw.turns else ""
    speed, pull = speed_unit(throw), throw._units.acceleration
    line = (
        f"{name}: {throw.speed * speed.per_blender_unit:.2f} {speed.symbol} "
        f"at {math.degrees(throw.angle):.1f}°, "
        f"frame {round(throw.release_frame, 2):.10g} to {round(throw.land_frame, 2):.10g} "
        f"({throw.flight_time:.2f} s){spin}, "
        f"gravity {throw.gravity * pull.per_blender_unit:.2f} {pull.symbol}"
    )
    return "\n  Warning: ".join([line, *throw.warnings])


def throws_from(
    columns: Mapping[str, Array],
    notes: Sequence[Sequence[Note]],
    locate: Callable[[int, float], Triple],
    things: Sequence[object],
    contacts: Mapping[int, tuple[Contact, ...]],
    units: Units,
) -> list[Throw]:
    """Build many throws from arrays that are named as the fields are, with a row for each."""
    values = [c.tolist() if c.ndim == 1 else map(tuple, c.tolist()) for c in columns.values()]
    return [
        Throw(
            **dict(zip(columns, figures, strict=True)),
            warnings=list(map(str, own)),
            _locate=partial(locate, row),
            object=thing,
            notes=tuple(own),
            contacts=contacts.get(row, ()),
            _units=units,
        )
        for row, (own, thing, *figures) in enumerate(zip(notes, things, *values, strict=True))
    ]
