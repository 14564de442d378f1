"""Take tasks from the parent process until it goes away."""

import io
import json
import os
import pickle
import queue
import re
import shutil
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, NoReturn

import bpy

from ...core.errors import ThrowError
from ..common import tasks
from ..common.failures import ShotError, describe_error, first_line
from .baking.bake import bake
from .demo.demo_scene import build_demo
from .frames import render_frames
from .sequencing.contact_sheet import draw_contact_sheet
from .sequencing.movie import encode_movie
from .strobe import render_strobe

_HANDLERS: dict[type[tasks.Task], Callable[..., object]] = {
    tasks.Bake: bake,
    tasks.RenderFrames: render_frames,
    tasks.RenderStrobe: render_strobe,
    tasks.EncodeMovie: encode_movie,
    tasks.DrawContactSheet: draw_contact_sheet,
    tasks.BuildDemo: build_demo,
}


class _TaskReader(pickle.Unpickler):
    """Reads a task from a parent that may be an extension, or run on another Python."""

    def find_class(self, module: str, name: str) -> Any:
        module = re.sub(r"^bl_ext\.[^.]+\.[^.]+", "arc_throw", module)
        return super().find_class(module.replace("pathlib._local", "pathlib"), name)


def serve() -> NoReturn:
    # Blender's temporary files go in the same folder as ours, which is removed on exit.
    scratch = tempfile.tempdir = tempfile.mkdtemp(prefix="arc_throw_")
    preferences = bpy.context.preferences
    assert preferences is not None
    preferences.use_preferences_save = False
    preferences.filepaths.temporary_directory = scratch
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(lines, scratch), daemon=True).start()
    while True:
        marker, message = lines.get().decode().split()
        outcome = _perform(_TaskReader(io.BytesIO(bytes.fromhex(message))).load())
        sys.stderr.flush()
        print(marker + json.dumps(asdict(outcome)), flush=True)


def _listen(lines: queue.SimpleQueue[bytes], scratch: str) -> NoReturn:
    """Queue tasks, and exit when the input closes: even in a render, which releases the GIL."""
    for line in sys.stdin.buffer:
        lines.put(line)
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


def _perform(task: tasks.Task) -> tasks.Outcome:
    try:
        return tasks.Outcome(answer=_HANDLERS[type(task)](task))
    except (ShotError, ThrowError, OSError) as error:
        return tasks.Outcome(error=describe_error(error))
    except Exception as error:
        traceback.print_exc()  # to the log
        # Blender's operators report through RuntimeError, in words meant for users.
        kind = "Blender" if type(error) is RuntimeError else type(error).__name__
        cause = first_line(error).removeprefix("Error: ")
        return tasks.Outcome(error=f"{kind}: {cause}.")
