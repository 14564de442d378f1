"""Find the files that count as ours though they have no receipt.

They are damaged records, cut-off frames, and what Arc Throw 0.1.0 made, as it wrote no receipts.
"""

import json
import math
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from ..common.folders import REPORT, ShotFolder, existing_sheets, safe_name
from ..common.media import is_cut_off_picture
from ..common.ownership import has_any_receipt, is_ours
from . import resume
from .plan import Plan

_REPORT_FIELDS = {"name", "file", "status", "error", "warnings", "throws"}
_LOGGED_FRAME = re.compile(rb"\.partial-[0-9a-f]{12}[/\\]([0-9]{4,})\.png")
_LOGGED_SAVE = re.compile(rb'\.partial-[0-9a-f]{12}\.blend"\s*\Z')
_SHEET_CORNER = bytes((56, 69, 89))  # the colour of a contact sheet's background
_PNG_HEAD = 65536  # bytes; enough to reach the first pixel


def adoptable_files(plan: Plan) -> list[Path]:
    """Return them in an order that survives a kill: a record or report after what it proves."""
    report = plan.out / REPORT
    statuses = _statuses_in_old_report(report)
    # A run writes its report last, so anything newer in a finished shot is someone else's.
    ended = report.stat().st_mtime if statuses else math.inf
    paths: list[Path] = []
    for name in dict.fromkeys([*statuses, *(shot.name for shot in plan.shots)]):
        folder = ShotFolder(plan.out / name)
        if name in statuses:
            paths += _left_by_unfinished_bake(folder)
        paths += _in_shot_folder(folder, ended if statuses.get(name) == "done" else math.inf)
    if statuses:
        sheets = filter(_looks_like_contact_sheet, existing_sheets(plan.out))
        paths += [*(sheet for sheet in sheets if _is_no_newer(sheet, ended)), report]
    return [path for path in paths if path.is_file() and not path.is_symlink()]


def _in_shot_folder(folder: ShotFolder, ended: float) -> Iterator[Path]:
    record = resume.read(folder)
    if record is None:
        if has_any_receipt(folder.record):
            yield folder.record
        return
    frames = range(*record.baked.frames)
    # A farm machine that dies leaves a cut-off frame, which is of no use to anybody.
    paths = folder.frame_files(record.baked.frame_suffix)
    yield from (path for path in paths if int(path.stem) in frames and is_cut_off_picture(path))
    if not is_ours(folder.record):
        if not has_any_receipt(folder.record):
            yield from _made_without_receipts(folder, frames, ended)
        yield folder.record


def _made_without_receipts(folder: ShotFolder, frames: range, ended: float) -> Iterator[Path]:
    yield folder.log
    if _is_blend_unchanged_since(folder, folder.record):
        yield folder.blend
    renders = []
    logged = set(map(int, _LOGGED_FRAME.findall(_read_log(folder))))
    if logged:  # otherwise another tool rendered the frames
        # The whole range counts, as a kill can cost the log its last lines.
        renders += [
            p for p in folder.frame_files(".png") if int(p.stem) in logged or int(p.stem) in frames
        ]
    if folder.frames.is_dir() and folder.strobe.exists():  # otherwise the shot was only baked
        renders += [folder.strobe, folder.movie]
    yield from (path for path in renders if _is_no_newer(path, ended))


def _left_by_unfinished_bake(folder: ShotFolder) -> Iterator[Path]:
    """Yield the log, and the baked file if the run was killed before it could record that."""
    yield folder.log
    if _LOGGED_SAVE.search(_read_log(folder)) and _is_blend_unchanged_since(folder, folder.log):
        yield folder.blend


def _is_blend_unchanged_since(folder: ShotFolder, later_file: Path) -> bool:
    """Compare the baked file's date with that of a file written just after the bake."""
    has_backup = folder.blend.with_suffix(".blend1").exists()  # only the user's saves leave one
    return _is_no_newer(folder.blend, later_file.stat().st_mtime) and not has_backup


def _statuses_in_old_report(report: Path) -> dict[str, str]:
    """Return each shot's status by its name, if this is a report of ours with no receipt."""
    if has_any_receipt(report):
        return {}
    try:
        content = json.loads(report.read_bytes())
        shots = content["shots"]
        if content.keys() == {"shots"} and all(
            shot.keys() == _REPORT_FIELDS and shot["name"] == safe_name(shot["name"])
            for shot in shots
        ):
            return {shot["name"]: shot["status"] for shot in shots}
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        pass
    return {}


def _read_log(folder: ShotFolder) -> bytes:
    try:
        return folder.log.read_bytes()
    except OSError:
        return b""


def _looks_like_contact_sheet(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            packed = file.read(_PNG_HEAD).partition(b"IDAT")[2]
        # A row starts with its filter's number, and no filter changes the very first pixel.
        return zlib.decompressobj().decompress(packed, 4)[1:] == _SHEET_CORNER
    except (OSError, zlib.error):
        return False


def _is_no_newer(path: Path, time: float) -> bool:
    return path.is_file() and path.stat().st_mtime <= time
