"""Make a virtual environment with one version of Blender's Python module.

The scripts start under whatever Python is at hand, so this keeps to Python 3.8's library.
"""

from __future__ import annotations

import argparse
import hashlib
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# Each Blender has wheels for one Python only. The last two are what `pip install .` gets.
BLENDERS = {
    "4.2": ("3.11", ["bpy==4.2.*"]),
    "4.5": ("3.11", ["bpy==4.5.*"]),
    "5.2": ("3.13", ["bpy==5.2.*"]),
    "pip-3.11": ("3.11", []),
    "pip-3.13": ("3.13", []),
}
# The releases that have a wheel, by system and processor, newest first.
_WHEELS = {
    ("Linux", "x86_64"): ("5.2", "4.5", "4.2"),
    ("Darwin", "arm64"): ("5.2", "4.5", "4.2"),
    ("Darwin", "x86_64"): ("4.5", "4.2"),
    ("Windows", "AMD64"): ("5.2", "4.5", "4.2"),
    ("Windows", "ARM64"): ("5.2", "4.5"),
}


def add_blender_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--blender",
        choices=BLENDERS,
        help="the version of Blender, by default the newest that suits this computer and Python; "
        "pip-3.11 and pip-3.13 are whatever pip installs on that Python",
    )


def run(command: Sequence[str | Path], folder: Path | None = None) -> int:
    """Return a command's exit status, and leave Ctrl+C to it."""
    with subprocess.Popen([str(part) for part in command], cwd=folder) as process:
        while True:
            try:
                return process.wait()
            except KeyboardInterrupt:
                continue


def prepare(blender: str | None, extras: str = "") -> Path:
    """Return the Python of an environment with this checkout installed, making it if need be."""
    running = "{}.{}".format(*sys.version_info)
    blender = choose_blender(blender, platform.system(), platform.machine(), running)
    python_version, requirements = BLENDERS[blender]
    folder = ROOT / f".venv-{blender}"
    python = _python_in(folder)
    if _version_of([str(python)]) != python_version:
        base = _find_python(python_version) or _python_from_uv(python_version)
        if base is None:
            sys.exit(
                f"Blender {blender} needs Python {python_version}, which was not found and could "
                f"not be fetched. Install Python {python_version} (from python.org, or with "
                f'"uv python install {python_version}") and run this again.'
            )
        _make_environment(base, folder)

    project = f"{ROOT}[{extras}]" if extras else str(ROOT)
    wanted = (ROOT / "pyproject.toml").read_bytes() + repr((project, requirements)).encode()
    stamp = folder / f".installed-{hashlib.sha256(wanted).hexdigest()[:16]}"
    if not stamp.exists():
        print(f"Installing Blender {blender} into {folder} (about 400 MB to download)", flush=True)
        if _install(python, [*requirements, "--editable", project]):
            sys.exit(f"Installing Blender {blender} failed; pip's message is above.")
        stamp.touch()
    _check_libraries(python)
    return python


def choose_blender(asked: str | None, system: str, machine: str, running: str) -> str:
    """Return a Blender that has a wheel for this computer, or exit and say that there is none."""
    offered = _WHEELS.get((system, machine))
    if offered is None:
        sys.exit(
            f"Blender's Python module has no wheel for {system} on {machine}. "
            "Install the extension in Blender instead; the README says how."
        )
    pythons = {BLENDERS[blender][0] for blender in offered}
    if asked is None:
        suited = (blender for blender in offered if BLENDERS[blender][0] == running)
        at_hand = (blender for blender in offered if _find_python(BLENDERS[blender][0]))
        asked = next(suited, None) or next(at_hand, offered[0])
        if running not in pythons:
            print(f"Blender has no wheel for Python {running} here; using {BLENDERS[asked][0]}")
    elif asked not in offered and (BLENDERS[asked][1] or BLENDERS[asked][0] not in pythons):
        sys.exit(
            f"Blender {asked} has no wheel for {system} on {machine}: "
            f"give --blender {' or '.join(offered)}."
        )
    return asked


def _python_in(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def _output(command: Sequence[str]) -> str:
    try:
        result = subprocess.run(command, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return ""
    return result.stdout.strip()


def _version_of(python: Sequence[str]) -> str:
    return _output([*python, "-c", "import sys; print('%d.%d' % sys.version_info[:2])"])


def _find_python(version: str) -> list[str] | None:
    return next((each for each in _candidates(version) if _version_of(each) == version), None)


def _candidates(version: str) -> Iterator[list[str]]:
    yield [sys.executable]
    yield [f"python{version}"]
    yield ["py", f"-{version}"]
    if prefix := _output(["pyenv", "prefix", version]):
        yield [str(Path(prefix, "bin", "python"))]


def _python_from_uv(version: str) -> list[str] | None:
    print(f"Fetching Python {version} with uv", flush=True)
    uv = ["uv"]
    if not shutil.which("uv"):
        folder = ROOT / ".venv-uv"
        _make_environment([sys.executable], folder)
        if _install(_python_in(folder), ["uv"]):
            return None
        uv = [str(_python_in(folder)), "-m", "uv"]
    if run([*uv, "python", "install", version]):
        return None
    found = _output([*uv, "python", "find", "--no-project", version])
    return [found] if found else None


def _make_environment(base: Sequence[str], folder: Path) -> None:
    if run([*base, "-m", "venv", "--clear", folder]):
        shutil.rmtree(folder, ignore_errors=True)  # or the next run would take it for whole
        sys.exit("Python could not make an environment. On Debian or Ubuntu, install python3-venv.")


def _install(python: Path, arguments: Sequence[str]) -> int:
    options = ["--quiet", "--no-compile", "--disable-pip-version-check"]
    return run([python, "-m", "pip", "install", *options, *arguments])


def _check_libraries(python: Path) -> None:
    """A Linux without a desktop lacks libraries that Blender links to."""
    stamp = python.parents[1] / ".imports-bpy"
    if stamp.exists():
        return
    if run([python, "-c", "import bpy"]):
        packages = " ".join((ROOT / "scripts" / "debian-packages.txt").read_text().split())
        sys.exit(f"Blender does not load. On Debian or Ubuntu: sudo apt-get install {packages}")
    stamp.touch()
