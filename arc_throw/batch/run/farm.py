"""Send tasks to a Dask cluster whose workers share this machine's storage."""

import logging
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any

from ...core.notes import listed
from ..common.failures import UsageError
from ..common.files import partial_name
from ..common.tasks import Outcome, Task
from ..common.version import version
from .process import BlenderProcess, blender_executable
from .runners import Runner

_CONNECT_SECONDS = 5
_FIRST_WORKER_SECONDS = 10
_INSTALL = 'in a checkout of Arc Throw, run pip install ".[farm]"'


@contextmanager
def farm_runner(address: str, out: Path, inputs: Sequence[Path]) -> Iterator[Runner]:
    """Connect, and check that every worker can do the job, before any task is sent."""
    with ExitStack() as stack:
        client = _connect(address)
        stack.callback(client.close, timeout=_CONNECT_SECONDS)
        try:
            client.run_on_scheduler(version)  # the scheduler unpickles tasks, so it needs our code
        except ImportError:
            raise UsageError(f"The scheduler cannot load Arc Throw: {_INSTALL} there.") from None
        try:
            client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
        except TimeoutError:
            raise UsageError(
                f"The scheduler at {address} has no workers: "
                f"start one with dask worker {address} --nthreads 1."
            ) from None
        _check_workers(client, out, inputs)
        # Closing the client cancels its tasks, and so does the death of this process.
        submit = client.get_executor(pure=False).submit
        slots = max(1, sum(client.nthreads().values()))
        yield Runner(lambda task: submit(_run_on_worker, task), slots)


def _connect(address: str) -> Any:
    """Return a Dask client, most of whose methods have no types."""
    if blender_executable():
        raise UsageError(
            f"--scheduler needs Dask, which Blender does not ship: {_INSTALL} and use arc-throw."
        )
    try:
        from distributed import Client
    except ImportError:
        raise UsageError(f"--scheduler needs Dask: {_INSTALL}.") from None
    # Dask logs a traceback for each fault that is reported here in a sentence.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError):
        raise UsageError(
            f"No Dask scheduler answers at {address}: "
            "check the address, or start one with dask scheduler."
        ) from None


def _check_workers(client: Any, out: Path, inputs: Sequence[Path]) -> None:
    # A new file proves that a worker's folder is this one, and not another of the same name.
    probe = out / partial_name()
    probe.touch()
    try:
        answers = client.run(_inspect_worker, probe, inputs, on_error="return")
    finally:
        probe.unlink()
    for worker, answer in answers.items():
        if isinstance(answer, Exception):
            raise UsageError(f"Worker {worker} cannot load Arc Throw ({answer}): {_INSTALL} there.")
        if answer["version"] != version():
            raise UsageError(
                f"Worker {worker} has Arc Throw {answer['version']}: install {version()} there."
            )
        if answer["unseen"]:
            raise UsageError(
                f"Worker {worker} cannot see {answer['unseen']}: "
                "mount the shared storage at the same path on every machine."
            )
    blenders = sorted({answer["blender"] for answer in answers.values()})
    if len(blenders) > 1:
        raise UsageError(
            f"The workers have Blender {listed(blenders)}, whose frames would not match: "
            "install the same bpy on all of them."
        )


def _inspect_worker(probe: Path, inputs: Sequence[Path]) -> dict[str, str]:
    unseen = [path for path in inputs if not path.exists()] if probe.exists() else [probe.parent]
    return {
        "version": version(),
        "blender": ".".join(metadata.version("bpy").split(".")[:2]),
        "unseen": str(unseen[0]) if unseen else "",
    }


def _run_on_worker(task: Task) -> Outcome:
    """Run a task in a child of its own, so that an idle farm holds no Blender."""
    from distributed import get_worker

    worker = get_worker()
    if task.folder and not task.folder.path.exists():  # it joined after the check
        return Outcome(error=f"Worker {worker.address} cannot see {task.folder.path}.")
    key = worker.get_current_task()
    process = BlenderProcess()
    finished = threading.Event()

    def stop_when_cancelled() -> None:
        # Dask cannot stop a running task; it only marks it.
        while not finished.wait(0.5):
            state = worker.state.tasks.get(key)
            if state is None or state.state == "cancelled":
                process.stop()

    threading.Thread(target=stop_when_cancelled, daemon=True).start()
    try:
        return process.run(task)
    finally:
        finished.set()
        process.close()
