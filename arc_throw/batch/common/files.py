"""Check files without Blender, name unfinished ones, and lock a folder."""

import errno
import hashlib
import os
import re
import secrets
import shutil
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...core.notes import did_you_mean
from .failures import ShotError, UsageError, describe_error

LOCK = ".lock"

_PARTIAL = ".partial-"
# Blender adds "@" to the name of a .blend file while it saves.
_PARTIAL_NAME = re.compile(r"\.partial-[0-9a-f]{12}(\.[a-z0-9]+@?)?")
_BLEND_STARTS = (b"BLENDER", b"\x28\xb5\x2f\xfd", b"\x1f\x8b")  # plain, Zstandard, gzip
_PNG_START = b"\x89PNG\r\n\x1a\n"
_PNG_END = b"IEND\xaeB`\x82"


def partial_name() -> str:
    """Return a name for unfinished work that no other process or machine is using."""
    return _PARTIAL + secrets.token_hex(6)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def remove_partials(folder: Path) -> None:
    """Remove what a stopped process left unfinished."""
    for path in folder.glob(f"{_PARTIAL}*"):
        if not _PARTIAL_NAME.fullmatch(path.name):
            continue
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)


def no_such_file(path: Path) -> str:
    neighbours: list[str] = []
    with suppress(OSError):
        neighbours = [other.name for other in path.parent.iterdir() if other.is_file()]
    return f"There is no file {path}{did_you_mean(path.name, neighbours)}"


def check_source(path: Path) -> None:
    """Raise ShotError unless this is a readable file that starts like a .blend file."""
    try:
        if not path.is_file():
            raise ShotError(no_such_file(path))
        with path.open("rb") as file:
            start = file.read(8)
    except OSError as error:
        raise ShotError(describe_error(error)) from None
    if not start.startswith(_BLEND_STARTS):
        raise ShotError(f"{path} is not a .blend file: open or import it in Blender and save it.")


def is_whole_png(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            start = file.read(len(_PNG_START))
            file.seek(-len(_PNG_END), os.SEEK_END)
            return start == _PNG_START and file.read() == _PNG_END
    except OSError:
        return False


def is_cut_off_png(path: Path) -> bool:
    """Tell whether the file is the start of a PNG, or empty like a farm's placeholder."""
    try:
        with path.open("rb") as file:
            return _PNG_START.startswith(file.read(len(_PNG_START))) and not is_whole_png(path)
    except OSError:
        return False


def png_size(path: Path) -> tuple[int, int]:
    with path.open("rb") as file:
        width, height = struct.unpack(">16xII", file.read(24))
    return width, height


def is_whole_mp4(path: Path) -> bool:
    """Tell whether the MP4 boxes add up to the file's size and include "moov", written last."""
    kinds, offset = set(), 0
    try:
        with path.open("rb") as file:
            while header := file.read(16):
                size, kind, large_size = struct.unpack(">I4sQ", header.ljust(16, b"\0"))
                size = large_size if size == 1 else size
                if size < 8:
                    return False
                kinds.add(kind)
                offset = file.seek(offset + size)
        return b"moov" in kinds and offset == path.stat().st_size
    except (OSError, ValueError):
        return False


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other runs out of a folder. The system drops the lock when this process ends."""
    with (folder / LOCK).open("ab") as file:
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            # Other errors mean storage without locks, which is no reason not to work.
            if error.errno in (errno.EAGAIN, errno.EACCES):
                raise UsageError(
                    f"Another run is writing to {folder}: wait for it, or give another --out."
                ) from None
        yield
