"""Show how far a long call has got, on the mouse cursor."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bpy.types import Context

from ...forms.context import manager_in

_UNNOTICED = 0.1  # seconds; a quicker call would only make the cursor flicker
_LEAST = 0.01  # for 0, the cursor has no digits


@contextmanager
def showing_progress(context: Context) -> Iterator[Callable[[float], None]]:
    """Yield the `progress` argument for a call."""
    manager, started = manager_in(context), time.perf_counter()

    def show(fraction: float) -> None:
        # A search for a landing begins with 0, and may take seconds to report again.
        if fraction == 0 or time.perf_counter() - started > _UNNOTICED:
            manager.progress_update(max(fraction, _LEAST))

    manager.progress_begin(0, 1)
    try:
        yield show
    finally:
        manager.progress_end()
