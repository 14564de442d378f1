"""Tell the files that we made from everyone else's, and replace or delete only ours.

Each file that we make gets a receipt: an empty file named after it and a digest of its content.
The receipt is written before the file gets its name, so no kill leaves a file of ours without one,
and the machines of a farm never write to a shared list.
"""

import errno
import glob
import hashlib
import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .files import file_digest, partial_name
from .folders import receipts_folder

_DIGEST_LENGTH = 32
_LONGEST_LOG_LINE = 1000
_PAUSES = (0.05, 0.2, 0.75)  # seconds; a virus scanner or a dashboard soon lets go of a file


def is_ours(path: Path) -> bool:
    """Tell whether we made this file and nobody has changed it. A link is never ours."""
    return _valid_receipt(path) is not None


def has_any_receipt(path: Path) -> bool:
    """Tell whether we made a file of this name, whatever has become of it."""
    return any(receipts_folder(path).glob(f"{glob.escape(path.name)}.*"))


def adopt(path: Path) -> None:
    """Write a receipt for an existing file, so that it counts as ours."""
    _write_receipt(_receipt(path, path))


def publish(partial: Path, path: Path) -> None:
    """Give a finished file its real name, unless a file that is not ours has that name."""
    with partial.open("r+b") as file:
        os.fsync(file.fileno())
    old, new = _receipt_to_give_up(path), _receipt(path, partial)
    _write_receipt(new)
    _replace(partial, path)
    if old and old != new:
        old.unlink(missing_ok=True)


def _replace(partial: Path, path: Path) -> None:
    """Rename the file or, where Windows refuses because `path` is open, copy into that."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            partial.replace(path)
            return
        time.sleep(pause)
    with _naming_other_programs(path):
        shutil.copyfile(partial, path)
    partial.unlink()


@contextmanager
def _naming_other_programs(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        cause = "Another program has this file open, or it is read-only, so close it and run again"
        raise PermissionError(errno.EACCES, cause, str(path)) from None


def remove(path: Path) -> None:
    if receipt := _receipt_to_give_up(path):
        with _naming_other_programs(path):
            path.unlink(missing_ok=True)
        receipt.unlink(missing_ok=True)


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which becomes `path` if the block succeeds."""
    partial = path.with_name(partial_name() + path.suffix)
    try:
        yield partial
        publish(partial, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        with suppress(OSError):
            partial.unlink()


def write_json(path: Path, content: object) -> None:
    with atomically(path) as partial, partial.open("w", encoding="utf-8") as file:
        json.dump(content, file, indent=2)
        file.write("\n")


def _receipt_to_give_up(path: Path) -> Path | None:
    """Return the receipt of a file to replace or delete; None if it is absent. Raise if foreign."""
    if not os.path.lexists(path):
        return None
    # Checked at the start of the run too, but the user may have saved a file since.
    if (receipt := _valid_receipt(path)) is None:
        cause = "Arc Throw did not make this file, or it has been changed, so move it away"
        raise FileExistsError(errno.EEXIST, cause, str(path))
    return receipt


def _valid_receipt(path: Path) -> Path | None:
    with suppress(OSError):
        if path.is_file() and not path.is_symlink() and (receipt := _receipt(path, path)).exists():
            return receipt
    return None


def _receipt(path: Path, content: Path) -> Path:
    if path.suffix == ".log":  # a log keeps growing, so only its first line is hashed
        with content.open("rb") as file:
            digest = hashlib.sha256(file.readline(_LONGEST_LOG_LINE)).hexdigest()
    else:
        digest = file_digest(content)
    return receipts_folder(path) / f"{path.name}.{digest[:_DIGEST_LENGTH]}"


def _write_receipt(receipt: Path) -> None:
    receipt.parent.mkdir(exist_ok=True)
    receipt.touch()
