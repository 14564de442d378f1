"""Check files without Blender, name unfinished ones, and lock a folder."""

import errno
import hashlib
import os
import re
import secrets
import shutil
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


def as_given(path: Path) -> Path:
    """Make a path absolute but keep its links, as Blender reads "//" from the path as given."""
    current = Path(os.environ.get("PWD", ""))  # the system's own answer has its links resolved
    if current.is_absolute() and current.resolve() == Path.cwd():
        path = current / path
    given, real = Path(os.path.normpath(path.absolute())), Path(os.path.realpath(path))
    # They differ where ".." follows a link.
    return given if Path(os.path.realpath(given)) == real else real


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
