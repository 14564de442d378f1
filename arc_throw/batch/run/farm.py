"""Send tasks to a Dask cluster whose workers share this machine's storage."""

import asyncio
import logging
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

from ...core.notes import listed
from ..common.failures import UsageError
from ..common.files import partial_name
from ..common.tasks import Outcome, Task
from ..common.version import Release, release_name, version
from .blender import find_blender, running_executable
from .process import BlenderProcess
from .runners import Runner

_CONNECT_SECONDS = 5
_FIRST_WORKER_SECONDS = 10
_INSTALL = 'in a checkout of Arc Throw, run pip install ".[farm]"'


@contextmanager
def farm_runner(address: str, blender: str | None) -> Iterator[Runner]:
    """Connect, and check that every worker can do the job. `blender` is a path on the workers."""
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
        release = _check_workers(client, blender)
        # Closing the client cancels its tasks, and so does the death of this process.
        submit = partial(client.get_executor(pure=False).submit, _run_on_worker, blender, release)
        slots = max(1, sum(client.nthreads().values()))
        yield Runner(submit, slots, release, partial(_check_storage, client))


def _connect(address: str) -> Any:
    """Return a Dask client, most of whose methods have no types."""
    if running_executable():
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
        # Asked first, as a client cannot even connect to a scheduler that is much older.
        _check_dask("The scheduler", asyncio.run(_scheduler_versions(address)))
        with warnings.catch_warnings(action="ignore"):
            return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError):
        raise UsageError(
            f"No Dask scheduler answers at {address}: "
            "check the address, or start one with dask scheduler."
        ) from None


async def _scheduler_versions(address: str) -> Any:
    from distributed import Security, rpc

    security = Security().get_connection_args("client")  # type: ignore[no-untyped-call]
    async with rpc(address, timeout=_CONNECT_SECONDS, connection_args=security) as scheduler:  # type: ignore[no-untyped-call]
        return await asyncio.wait_for(scheduler.versions(), 2 * _CONNECT_SECONDS)


def _check_dask(who: str, versions: Any) -> None:
    theirs, ours = versions["packages"]["distributed"], metadata.version("distributed")
    if theirs != ours:
        raise UsageError(
            f"{who} has Dask {theirs} and this machine {ours}, but they must be the same: "
            f"run pip install distributed=={ours} there, or distributed=={theirs} here."
        )


def _check_workers(client: Any, blender: str | None) -> Release:
    """Return the workers' release of Blender, or raise UsageError if any version differs."""
    for worker, versions in client.get_versions()["workers"].items():
        _check_dask(f"Worker {worker}", versions)
    for worker, answer in client.run(version, on_error="return").items():
        if isinstance(answer, Exception):
            raise UsageError(f"Worker {worker} cannot load Arc Throw ({answer}): {_INSTALL} there.")
        if answer != version():
            raise UsageError(f"Worker {worker} has Arc Throw {answer}: install {version()} there.")
    releases: set[Release] = set()
    for worker, answer in client.run(find_blender, blender, on_error="return").items():
        if isinstance(answer, Exception):
            raise UsageError(f"Worker {worker}: {answer}")
        releases.add(answer.release)
    if len(releases) > 1:
        raise UsageError(
            f"The workers have Blender {listed(map(release_name, sorted(releases)))}, "
            "whose frames would not match: install the same on all of them."
        )
    return releases.pop()


def _check_storage(client: Any, out: Path, inputs: Sequence[Path]) -> None:
    # A new file proves that a worker's folder is this one, and not another of the same name.
    probe = out / partial_name()
    probe.touch()
    try:
        answers = client.run(_first_unseen, probe, inputs)
    finally:
        probe.unlink()
    for worker, unseen in answers.items():
        if unseen:
            raise UsageError(
                f"Worker {worker} cannot see {unseen}: "
                "mount the shared storage at the same path on every machine."
            )


def _first_unseen(probe: Path, inputs: Sequence[Path]) -> str:
    unseen = [path for path in inputs if not path.exists()] if probe.exists() else [probe.parent]
    return str(unseen[0]) if unseen else ""


def _run_on_worker(named: str | None, release: Release, task: Task) -> Outcome:
    """Run a task in a child of its own, so that an idle farm holds no Blender."""
    from distributed import get_worker

    worker = get_worker()
    # It may have joined after the checks.
    if (blender := find_blender(named)).release != release:
        theirs, others = release_name(blender.release), release_name(release)
        return Outcome(error=f"Worker {worker.address} has Blender {theirs}, and not {others}.")
    if task.folder and not task.folder.path.exists():
        return Outcome(error=f"Worker {worker.address} cannot see {task.folder.path}.")
    key = worker.get_current_task()
    process = BlenderProcess(blender)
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
