"""Where everything goes in the output folder, and which shot names are safe there."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from .failures import UsageError
from .shots import Shot

REPORT = "report.json"

_RECEIPTS = ".arc-throw-receipts"
_FRAME_NAME = re.compile(r"[0-9]{4,}\.[a-z0-9]{3,4}")
_SHEET_NAME = re.compile(r"contact_sheet(_[0-9]+)?\.png")
_LONGEST_NAME = 200  # bytes; file systems allow 255, and suffixes need some
# Windows' rules hold everywhere, as a farm's storage is shared between systems.
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f]|^[. ]|[. ]\Z')
_DEVICE_NAME = r"(con|prn|aux|nul|com[0-9]|lpt[0-9])(\..*)?"
_RESERVED = re.compile(f"{_DEVICE_NAME}|{re.escape(REPORT)}|{_SHEET_NAME.pattern}", re.IGNORECASE)


def sheet_paths(out: Path, pages: int) -> list[Path]:
    return [out / f"contact_sheet{f'_{page + 1}' if page else ''}.png" for page in range(pages)]


def existing_sheets(out: Path) -> list[Path]:
    """Return the files there that are named like contact sheets, whoever made them."""
    return sorted(path for path in out.glob("*.png") if _SHEET_NAME.fullmatch(path.name))


def receipts_folder(path: Path) -> Path:
    """Return where a file's receipt is kept. Other tools read frames/, so it holds none."""
    return (path.parent.parent if _FRAME_NAME.fullmatch(path.name) else path.parent) / _RECEIPTS


class ShotFolder:
    """The paths of one shot's output files."""

    def __init__(self, path: Path, frame_suffix: str = ".png") -> None:
        self.path = path
        self.frame_suffix = frame_suffix
        self.blend = path / f"{path.name}.blend"
        self.movie = path / f"{path.name}.mp4"
        self.log = path / f"{path.name}.log"
        self.strobe = path / "strobe.png"
        self.contacts = path / "contacts.csv"
        self.record = path / ".record.json"
        self.frames = path / "frames"

    def frame(self, number: int) -> Path:
        return self.frames / f"{number:04d}{self.frame_suffix}"

    def frame_files(self, suffix: str | None = None) -> list[Path]:
        """Return the files named like frames, whoever made them: all, or those with a suffix."""
        paths = self.frames.iterdir() if self.frames.is_dir() else ()
        return sorted(
            p for p in paths if _FRAME_NAME.fullmatch(p.name) and suffix in (None, p.suffix)
        )


def safe_name(name: str) -> str:
    """Return the nearest name that is a plain folder on every system."""
    safe = name.encode(errors="replace")[:_LONGEST_NAME].decode(errors="ignore")
    safe = _FORBIDDEN.sub("_", safe)
    return f"_{safe}" if not safe or _RESERVED.fullmatch(safe) else safe


def folder_key(name: str) -> str:
    """Return a key that is equal for names that Windows or macOS takes for the same folder."""
    return unicodedata.normalize("NFC", name).casefold()


def check_output(out: Path, shots: Sequence[Shot]) -> None:
    """Refuse an output folder that is a file, or where a baked file would replace an input."""
    if out.exists() and not out.is_dir():
        raise UsageError(f"{out} is a file: give --out a folder.")
    # Compare inodes, as a link or another letter case gives one file two names.
    inputs = {_identity(shot.file): shot.file for shot in shots}
    for shot in shots:
        source = inputs.get(_identity(ShotFolder(out / shot.name).blend))
        if source is not None:
            raise UsageError(
                f'Shot "{shot.name}" would overwrite the input {source}: give another --out.'
            )


def _identity(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return path
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()
