"""The operators. `throw`, `volley`, `update` and `clear` are a public interface, kept as it is."""

from . import (
    assisting,
    dragging,
    dropping,
    editing,
    holding,
    navigating,
    picking,
    throwing,
    volleys,
)

_MODULES = throwing, dropping, volleys, editing, holding, assisting, dragging, picking, navigating
CLASSES = [cls for m in _MODULES for name, cls in vars(m).items() if name.startswith("ARC_THROW_")]
