"""The units in which a scene shows its lengths and speeds."""

from typing import NamedTuple


class Unit(NamedTuple):
    symbol: str
    per_blender_unit: float


class Units(NamedTuple):
    length: Unit
    gap: Unit  # a very small length
    speed: Unit
    acceleration: Unit


# By Blender's names for them: each one's symbol and size in metres.
_LENGTHS = {
    "KILOMETERS": ("km", 1000.0),
    "METERS": ("m", 1.0),
    "CENTIMETERS": ("cm", 0.01),
    "MILLIMETERS": ("mm", 0.001),
    "MICROMETERS": ("µm", 1e-6),
    "MILES": ("mi", 1609.344),
    "FEET": ("ft", 0.3048),
    "INCHES": ("in", 0.0254),
    "THOU": ("thou", 2.54e-5),
}


def units_of(system: str, length_unit: str, metres: float) -> Units:
    """Return the units for a scene's unit settings. One Blender unit is `metres` long."""
    if system == "NONE":
        return Units(*(Unit(f"units{per}", 1.0) for per in ("", "", "/s", "/s²")))

    def unit(name: str, per: str = "") -> Unit:
        symbol, size = _LENGTHS[name]
        return Unit(symbol + per, metres / size)

    usual, small = ("FEET", "INCHES") if system == "IMPERIAL" else ("METERS", "MILLIMETERS")
    length = length_unit if length_unit in _LENGTHS else usual
    return Units(unit(length), unit(small), unit(usual, "/s"), unit(usual, "/s²"))


METRIC = units_of("METRIC", "METERS", 1.0)
