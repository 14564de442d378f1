"""What happens on arrival. Each entry of `ENDING_KINDS` names its class in this folder."""

from functools import cache
from importlib import import_module

from ...settings.ending_kinds import EndingKind
from .stop import Stop


@cache
def ending_of(kind: EndingKind) -> Stop:
    module, name = kind.solved_by.split(".")
    return getattr(import_module(f".{module}", __package__), name)()
