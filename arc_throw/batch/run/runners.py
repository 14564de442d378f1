"""Run tasks in child processes on this machine. `farm` gives the same `Runner` for Dask."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..common.tasks import Outcome, Task
from ..common.version import Release
from .blender import Blender
from .process import BlenderProcess

# Starting Blender costs seconds, so a process is reused, but not for ever, as it leaks memory.
_TASKS_PER_PROCESS = 40


@dataclass(frozen=True)
class Runner:
    submit: Callable[[Task], Future[Outcome]]
    slots: int  # how many tasks run at once
    release: Release
    # Raises UsageError unless every worker sees the output folder and these inputs.
    check_storage: Callable[[Path, Sequence[Path]], None] = lambda out, inputs: None


class _Processes:
    """The child processes of a local run, one for each busy thread."""

    def __init__(self, blender: Blender) -> None:
        self._blender = blender
        self._lock = threading.Lock()
        self._idle: list[BlenderProcess] = []
        self._busy: set[BlenderProcess] = set()
        self._stopped = False

    def run(self, task: Task) -> Outcome:
        with self._lock:
            if self._stopped:
                return Outcome(error="The run was stopped.")
            process = self._idle.pop() if self._idle else BlenderProcess(self._blender)
            self._busy.add(process)
        outcome = process.run(task)
        # One file's scripts must not linger into the next file.
        spent = outcome.crashed or task.allow_scripts or process.tasks_done >= _TASKS_PER_PROCESS
        with self._lock:
            self._busy.remove(process)
            if not spent and not self._stopped:
                self._idle.append(process)
                return outcome
        process.close()
        return outcome

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            busy = list(self._busy)
        for process in busy:
            process.stop()
        for process in self._idle:
            process.close()


@contextmanager
def local_runner(blender: Blender, jobs: int) -> Iterator[Runner]:
    processes = _Processes(blender)
    with ThreadPoolExecutor(jobs) as executor:
        try:
            yield Runner(lambda task: executor.submit(processes.run, task), jobs, blender.release)
        finally:
            processes.stop()
