"""Which Blender does the work: the one that was named, the running one, or Python's bpy."""

import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from ..common.failures import UsageError
from ..common.version import OLDEST_BLENDER, PACKAGE_FOLDER, Release, release_name

_LAUNCHER = PACKAGE_FOLDER / "batch" / "worker" / "launch.py"
_SECONDS_TO_ANSWER = 120  # a first start from network storage is slow


@dataclass(frozen=True)
class Blender:
    executable: str  # empty for the bpy module
    release: Release

    def worker_command(self) -> list[str]:
        if not self.executable:
            # -P keeps the files beside the script from being imported as modules.
            return [sys.executable, "-P", str(_LAUNCHER)]
        flags = "-b", "--disable-autoexec", "--python-exit-code", "1", "--python"
        return [self.executable, *flags, str(_LAUNCHER)]


def running_executable() -> str:
    """Return the path of the Blender that this code runs in, or "" under a plain Python."""
    bpy = sys.modules.get("bpy")
    return str(bpy.app.binary_path) if bpy else ""


def find_blender(named: str | None) -> Blender:
    """Return the Blender to use on this machine, or raise UsageError."""
    if named:
        return _named_blender(named)
    if bpy := sys.modules.get("bpy"):
        return Blender(running_executable(), bpy.app.version[:2])
    try:
        major, minor = metadata.version("bpy").split(".")[:2]
    except metadata.PackageNotFoundError:
        raise UsageError("This Python has no bpy: install it, or give --blender PATH.") from None
    return Blender("", (int(major), int(minor)))


def _named_blender(named: str) -> Blender:
    path = Path(named).expanduser().absolute()
    inside = path / "Contents/MacOS/Blender" if path.suffix == ".app" else path / "blender"
    executable = shutil.which(inside if path.is_dir() else path) or shutil.which(named)
    if executable is None:
        raise UsageError(f"--blender: there is no program {named}; give Blender's executable.")
    try:
        answer = subprocess.run(
            [executable, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS_TO_ANSWER,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise UsageError(f"--blender: {named} does not start ({error}).") from None
    match = re.search(rb"^Blender ([0-9]+)\.([0-9]+)", answer.stdout, re.MULTILINE)
    if match is None:
        said = (answer.stderr or answer.stdout).decode(errors="replace").strip().split("\n")[-1]
        raise UsageError(f'--blender: {named} does not answer as Blender does; it says "{said}".')
    release = int(match[1]), int(match[2])
    if release < OLDEST_BLENDER:
        raise UsageError(
            f"--blender: {named} is Blender {release_name(release)}, "
            f"and Arc Throw needs {release_name(OLDEST_BLENDER)} or later."
        )
    return Blender(executable, release)
