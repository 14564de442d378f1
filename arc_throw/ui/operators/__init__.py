"""The operators. `throw`, `volley`, `update` and `clear` are a public interface, kept as it is."""

from . import assisting, dragging, editing, letting_go, throw_volley, throwing

_MODULES = throwing, letting_go, throw_volley, editing, assisting, dragging
CLASSES = [cls for m in _MODULES for name, cls in vars(m).items() if name.startswith("ARC_THROW_")]
