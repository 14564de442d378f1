"""A progress bar on a terminal, and plain lines in a log."""

import shutil
import time
from datetime import timedelta
from typing import TextIO

_PLAIN_SECONDS = 10  # between two plain lines, at least
_BAR_WIDTH = 24


def clock_time(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds))).removeprefix("0:").removeprefix("0")


class Console:
    """Progress goes to `status`, and what a reader wants to keep goes to `results`."""

    def __init__(self, results: TextIO, status: TextIO) -> None:
        self._results = results
        self._status = status
        self._on_terminal = status.isatty()
        self._bar = ""  # as it is on the screen
        self._label = self._unit = ""
        self._total = self._done_before = self._done_shown = 0
        self._started = self._shown = 0.0

    def start(self, label: str, unit: str, total: int, done: int = 0) -> None:
        self._label, self._unit, self._total, self._done_before = label, unit, total, done
        self._started = time.monotonic()
        self._show(done)

    def update(self, done: int) -> None:
        due = done == self._total or time.monotonic() - self._shown >= _PLAIN_SECONDS
        if self._on_terminal or (due and done != self._done_shown):
            self._show(done)

    def result(self, text: str) -> None:
        self.clear()
        print(text, file=self._results, flush=True)

    def problem(self, text: str) -> None:
        self.clear()
        print(text, file=self._status, flush=True)

    def clear(self) -> None:
        # Blanks and not an escape code, which older Windows consoles would print.
        if self._bar:
            print("\r" + " " * len(self._bar), end="\r", file=self._status, flush=True)
            self._bar = ""

    def _show(self, done: int) -> None:
        self._shown, self._done_shown = time.monotonic(), done
        count = f"{done}/{self._total} {self._unit}"
        if self._done_before < done < self._total:
            seconds_each = (self._shown - self._started) / (done - self._done_before)
            count += f", {clock_time(seconds_each * (self._total - done))} left"
        if not self._on_terminal:
            self.problem(f"{self._label}: {count}")
            return
        filled = "#" * (_BAR_WIDTH * done // max(self._total, 1))
        line = f"{self._label} [{filled:-<{_BAR_WIDTH}}] {count}".ljust(len(self._bar))
        line = line[: shutil.get_terminal_size().columns - 1]
        if line != self._bar:
            print("\r" + line, end="", file=self._status, flush=True)
            self._bar = line
