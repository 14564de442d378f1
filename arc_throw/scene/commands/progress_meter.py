"""Tell a caller how far a long call has come."""

from collections.abc import Callable

from ...core.errors import ThrowError

Progress = Callable[[float], object]


class ProgressMeter:
    """Turns steps into the fraction that a `Progress` is told."""

    def __init__(self, progress: Progress | None, total: int) -> None:
        if progress is not None and not callable(progress):
            raise ThrowError(f"progress must be a function to call, not {progress!r}.")
        self._progress, self._total, self._done, self._told = progress, max(total, 1), 0, -1.0

    def __call__(self, steps: int) -> None:
        self._done += steps
        self._tell(self._done)

    def within(self, steps: int) -> Progress:
        """Return the progress of a task that is the next few steps."""
        return lambda fraction: self._tell(self._done + fraction * steps)

    def _tell(self, done: float) -> None:
        fraction = min(done / self._total, 1.0)
        if self._progress and (fraction - self._told >= 0.01 or self._told < fraction == 1):
            self._told = fraction
            self._progress(fraction)
