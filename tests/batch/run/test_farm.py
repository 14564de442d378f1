"""A real Dask scheduler and workers, all on loopback."""

import json
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest

from arc_throw.batch.common.media import is_whole_picture
from tests.batch.commands import (
    PATIENCE,
    ROOT,
    frame_names,
    is_alive,
    movie_shape,
    report,
    start,
    wait_until,
    write_list,
)

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.slow


class Farm:
    def __init__(self, folder, stack, prefix=()):
        self._stack = stack
        address_file = folder / "scheduler.json"
        self.scheduler = self._start(
            "scheduler", "--port", "0", "--scheduler-file", str(address_file), prefix=prefix
        )
        wait_until(lambda: address_file.exists() and address_file.read_text().endswith("}"))
        self.address = json.loads(address_file.read_text())["address"]
        self._workers = 0

    def _start(self, *arguments, prefix=()):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [*prefix, sys.executable, "-m", "dask", *arguments, *local]
        process = self._stack.enter_context(subprocess.Popen(command, cwd=ROOT))
        self._stack.callback(process.kill)
        return psutil.Process(process.pid)

    def add_worker(self, prefix=(), threads=1):
        flags = ("--nthreads", str(threads), "--no-nanny")
        worker = self._start("worker", self.address, *flags, prefix=prefix)
        self._workers += 1
        with distributed.Client(self.address) as client:
            client.wait_for_workers(self._workers, timeout=PATIENCE)
        return worker

    def kill_worker(self, worker):
        worker.kill()
        self._workers -= 1


@pytest.fixture
def farm(tmp_path_factory):
    with ExitStack() as stack:
        yield Farm(tmp_path_factory.mktemp("farm"), stack)


@pytest.fixture
def send(tmp_path, court, out):
    """Start a batch of one shot on a scheduler."""
    shots = write_list(tmp_path, "a,court.blend,Ball,Hoop,2")
    with ExitStack() as stack:

        def send(address, last_frame=2):
            flags = ("--render", "--frames", f"1-{last_frame}", "--scheduler", address)
            process = stack.enter_context(start("batch", shots, "--out", out, *flags))
            stack.callback(process.kill)
            return process

        yield send


def finish(process):
    output, _ = process.communicate(timeout=PATIENCE)
    assert "Traceback" not in output
    return process.returncode, output


def test_every_frame_arrives_though_a_worker_is_killed(farm, send, out):
    # The victim starts alone, so that any folder of unfinished frames is its own.
    victim = farm.add_worker(threads=2)
    process = send(farm.address, last_frame=150)
    wait_until(lambda: any(out.glob("a/frames/*.png")))
    children = wait_until(lambda: any(out.glob("a/.partial-*/")) and victim.children())
    farm.kill_worker(victim)
    assert len(frame_names(out / "a")) < 150
    survivors = farm.add_worker(), farm.add_worker()

    assert finish(process)[0] == 0
    assert frame_names(out / "a") == [f"{frame:04d}.png" for frame in range(1, 151)]
    assert all(map(is_whole_picture, out.glob("a/frames/*")))
    assert movie_shape(out / "a/a.mp4")[2] == 150
    assert is_whole_picture(out / "contact_sheet.png")
    assert not any(map(is_alive, children))
    assert not any(survivor.children() for survivor in survivors)
    assert not list(out.rglob(".partial-*"))


def test_killing_the_command_stops_the_renders_on_the_farm(farm, send, out):
    worker = farm.add_worker()
    process = send(farm.address, last_frame=100_000)
    wait_until((out / "a/frames/0001.png").exists)
    assert worker.children()
    process.kill()
    wait_until(lambda: not worker.children())
    assert is_alive(worker)


def test_losing_the_scheduler_fails_the_shots(farm, send, out):
    farm.add_worker()
    process = send(farm.address, last_frame=100_000)
    wait_until((out / "a/frames/0001.png").exists)
    farm.scheduler.kill()
    assert finish(process)[0] == 1
    assert "scheduler" in report(out)["a"]["error"]


def test_an_unreachable_scheduler(send):
    with socket.socket() as ours:  # bound and not listening, so nothing else can be there
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        status, output = finish(send(address))
    assert status == 2
    assert output.startswith(f"Error: No Dask scheduler answers at {address}")


def test_a_worker_that_cannot_see_the_files(farm, send, tmp_path, out):
    # In this worker's own view of the disks, the test's folder is empty.
    hide = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', tmp_path]
    if not shutil.which("unshare") or subprocess.run([*hide, "true"]).returncode:
        pytest.skip("needs mount namespaces")
    farm.add_worker(prefix=hide)
    status, output = finish(send(farm.address))
    assert status == 2
    assert f"cannot see {out}: mount the shared storage" in output


def test_another_dask_is_named_as_the_cause(farm, send, tmp_path):
    old = ["dask==2024.8.0", "distributed==2024.8.0"]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    subprocess.run([*pip, "--target", tmp_path / "old", *old], check=True)
    with_old = ["env", f"PYTHONPATH={tmp_path / 'old'}"]
    farm.add_worker(prefix=with_old)
    status, output = finish(send(farm.address))
    assert (status, output[:14]) == (2, "Error: Worker ")
    assert f"has Dask 2024.8.0 and this machine {distributed.__version__}" in output
    with ExitStack() as stack:
        status, output = finish(send(Farm(tmp_path, stack, with_old).address))
    assert (status, output[:39]) == (2, "Error: The scheduler has Dask 2024.8.0 ")
