"""A child Blender that does one task at a time.

Tasks go down its standard input, and it quits as soon as that closes, so it cannot outlive its
parent, however the parent ends. It answers with a marked line, among Blender's own output.
"""

import json
import pickle
import secrets
import signal
import subprocess
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

from ..common.tasks import Outcome, Task
from .blender import Blender

_SECONDS_TO_QUIT = 2
_NO_OPENGL = (
    " Workbench and EEVEE need OpenGL: install it (on Debian, libegl1 and libgl1-mesa-dri), "
    "or give --engine cycles."
)
# What Blender prints before a crash that has a known cause.
_HINTS = {
    b"Couldn't open libEGL": _NO_OPENGL,
    b"Couldn't open libGL": _NO_OPENGL,
    b"Unable to open a display": _NO_OPENGL,
    b"Manta::Error": " This build cannot run fluids: give --blender with one from blender.org.",
}


class BlenderProcess:
    def __init__(self, blender: Blender) -> None:
        self.tasks_done = 0
        self._process = subprocess.Popen(
            blender.worker_command(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # Ctrl+C is for the parent, which then ends its children
        )
        self._input = cast(IO[bytes], self._process.stdin)
        self._output = cast(IO[bytes], self._process.stdout)

    def run(self, task: Task) -> Outcome:
        marker = secrets.token_hex(16).encode()
        with suppress(OSError, ValueError):  # a dead child is noticed when its output ends
            self._input.write(marker + b" " + pickle.dumps(task).hex().encode() + b"\n")
            self._input.flush()
        log = task.folder.log if task.folder else None
        last_lines: deque[bytes] = deque(maxlen=40)
        for line in self._output:
            printed, marked, reply = line.partition(marker)
            if printed:
                last_lines.append(printed)
            if printed and log:
                # A full disk is for the task to report, when it writes something that matters.
                with suppress(OSError), log.open("ab") as file:
                    file.write(printed)
            if marked:
                self.tasks_done += 1
                return Outcome(**json.loads(reply))
        return Outcome(error=self._describe_crash(log, b"".join(last_lines)), crashed=True)

    def _describe_crash(self, log: Path | None, tail: bytes) -> str:
        status = self._process.wait()
        how = (signal.strsignal(-status) if status < 0 else None) or f"exit status {status}"
        last_line = tail.decode(errors="replace").strip().rpartition("\n")[2]
        if last_line.startswith(("ImportError", "ModuleNotFoundError")):
            return f"Blender could not start ({last_line}): install what is missing."
        hint = next((hint for sign, hint in _HINTS.items() if sign in tail), "")
        return f"Blender crashed ({how}){f'; see {log}' if log else ''}.{hint}"

    def stop(self) -> None:
        """End the child, even in the middle of a task. Any thread may call this."""
        with suppress(OSError):
            self._input.close()
        try:
            self._process.wait(_SECONDS_TO_QUIT)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def close(self) -> None:
        self.stop()
        self._output.close()
