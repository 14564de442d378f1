"""Feed tasks to a runner and hand back their outcomes."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from dataclasses import dataclass, replace

from ..common.failures import first_line
from ..common.tasks import Outcome, Task
from .runners import Runner

_TICK_SECONDS = 0.25
_TASKS_PER_SLOT = 4  # sent ahead, so that workers that join a farm later find work


@dataclass(frozen=True)
class _Queued:
    task: Task
    then: Callable[[Outcome], None]
    is_wanted: Callable[[], bool]
    retried: bool = False


class Dispatcher:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._waiting: deque[_Queued] = deque()
        self._sent: dict[Future[Outcome], _Queued] = {}

    def add(
        self,
        task: Task,
        then: Callable[[Outcome], None],
        is_wanted: Callable[[], bool] = lambda: True,
        first: bool = False,
    ) -> None:
        """Queue a task. `then` gets its outcome, on the thread that calls `drain`."""
        self._waiting.insert(0 if first else len(self._waiting), _Queued(task, then, is_wanted))

    def sent_tasks(self) -> list[Task]:
        return [queued.task for queued in self._sent.values()]

    def drain(self, tick: Callable[[], None]) -> None:
        """Run until nothing is left, calling `tick` a few times a second."""
        while self._waiting or self._sent:
            self._send()
            finished, _ = wait(self._sent, _TICK_SECONDS, FIRST_COMPLETED)
            for future in [future for future in self._sent if future in finished]:
                queued, outcome = self._sent.pop(future), _outcome(future)
                if outcome.crashed and not queued.retried:
                    # Try once more: a crash for lack of memory or in a driver may not recur.
                    self._waiting.appendleft(replace(queued, retried=True))
                else:
                    queued.then(outcome)
            tick()

    def _send(self) -> None:
        while self._waiting and len(self._sent) < _TASKS_PER_SLOT * self._runner.slots:
            queued = self._waiting.popleft()
            if queued.is_wanted():
                try:
                    future = self._runner.submit(queued.task)
                except Exception as error:  # Dask raises many kinds once its scheduler is gone
                    future = Future()
                    future.set_exception(error)
                self._sent[future] = queued


def _outcome(future: Future[Outcome]) -> Outcome:
    try:
        return future.result()
    except CancelledError:
        return Outcome(error="The scheduler dropped the work: check that it is running.")
    except Exception as error:
        cause = first_line(error) or type(error).__name__
        return Outcome(error=f"The work could not be run: {cause}.")
