"""Read a shot list, and check all of it that can be checked without Blender."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...core.errors import ThrowError
from ...core.settings.declarations import SETTINGS
from ..common.failures import UsageError
from ..common.files import as_given
from ..common.folders import folder_key, safe_name
from ..common.shots import HOLD_AND_BAKE, Shot, ThrowRequest, check_request
from ..common.wording import reworded
from .csv_rows import csv_rows
from .rows import Cell, Row
from .text_file import read_text
from .text_values import read_place, read_setting
from .toml_rows import toml_rows

MAX_ROWS = 10_000

_PROBLEMS_SHOWN = 20
_LONGEST_CELL = 4096  # characters; a path's limit


@dataclass
class _OpenShot:
    """A shot that later rows may still add throws to."""

    name: str
    origin: str
    file: Path | None = None
    throws: dict[tuple[str, float | None], ThrowRequest] = field(default_factory=dict)


def read_shot_list(path: Path, encoding: str | None = None) -> list[Shot]:
    """Return the shots in the order of their first rows, or raise UsageError with every fault."""
    open_shots: dict[str, _OpenShot] = {}
    problems: list[str] = []
    for row in _read_rows(path, encoding):
        problems.extend(_add_row(row, path.parent, open_shots))
    shots = []
    for shot in open_shots.values():
        if shot.file is None:
            problems.append(f'{shot.origin}, file: shot "{shot.name}" needs a .blend file.')
        else:
            shots.append(Shot(shot.name, shot.file, tuple(shot.throws.values())))
    if len(problems) == 1:
        raise UsageError(problems[0])
    if problems:
        shown = problems[:_PROBLEMS_SHOWN] + ["..."] * (len(problems) > _PROBLEMS_SHOWN)
        raise UsageError("\n  ".join([f"{path.name} has {len(problems)} problems:", *shown]))
    return shots


def _read_rows(path: Path, encoding: str | None) -> list[Row]:
    read = toml_rows if path.suffix.lower() == ".toml" else csv_rows
    rows = read(read_text(path, encoding), most=MAX_ROWS + 1)
    if not rows:
        raise UsageError("The list has no throws: add at least one.")
    if len(rows) > MAX_ROWS:
        raise UsageError(f"The list has more than {MAX_ROWS:,} throws: split it.")
    return rows


def _add_row(row: Row, folder: Path, open_shots: dict[str, _OpenShot]) -> Iterator[str]:
    """Add a row to its shot, and yield what is wrong with it."""
    if row.fault:
        yield f"{row.origin}: {row.fault}"
        return
    if missing := [column for column in ("shot", "object") if column not in row.cells]:
        yield f"{row.origin}, {missing[0]}: every throw needs one, and this is empty."
        return
    values: dict[str, Any] = {}
    for column, cell in row.cells.items():
        try:
            values[column] = _read_cell(column, cell, folder)
        except UsageError as error:
            yield f"{row.origin}, {column}: {error}"
    if len(values) < len(row.cells):
        return

    name, file = values.pop("shot"), values.pop("file", None)
    thing, target = values.pop("object"), values.pop("target", None)
    around = {column: values.pop(column) for column in HOLD_AND_BAKE if column in values}
    request = ThrowRequest(thing, target, values, row.origin, around)
    shot = open_shots.setdefault(folder_key(name), _OpenShot(name, row.origin))
    if name != shot.name:
        yield (
            f'{row.origin}, shot: "{name}" would share a folder with "{shot.name}" '
            f"({shot.origin}): spell them alike, or rename one."
        )
        return
    shot.file = shot.file or file
    if file and shot.file and os.path.realpath(file) != os.path.realpath(shot.file):
        yield f'{row.origin}, file: shot "{name}" already uses {shot.file}; a shot has one file.'
    earlier = shot.throws.setdefault((request.object, values.get("frame")), request)
    if earlier is not request:
        yield (
            f'{row.origin}: "{request.object}" is already thrown on that frame '
            f"({earlier.origin}): give another frame, or another shot."
        )
    try:
        check_request(request)
    except ThrowError as error:
        yield f"{row.origin}: {reworded(str(error), for_list=True)}"


def _read_cell(column: str, cell: Cell, folder: Path) -> Any:
    if len(cell.text) > _LONGEST_CELL or "\0" in cell.text:
        raise UsageError(f"This is not text of at most {_LONGEST_CELL} characters.")
    if setting := SETTINGS.get(column) or HOLD_AND_BAKE.get(column):
        return read_setting(setting, cell.text, cell.notation)
    if column == "target":
        return read_place(cell.text, cell.notation)
    if column in ("shot", "file"):
        try:
            os.fsencode(cell.text)
        except UnicodeError:
            raise UsageError(
                f"File names are {sys.getfilesystemencoding()} here, which cannot spell "
                f'"{cell.text}": use a UTF-8 locale.'
            ) from None
    if column == "file":
        # Lists travel between systems, so either slash separates folders.
        return as_given(folder / cell.text.replace("\\", "/"))
    if column == "shot" and safe_name(cell.text) != cell.text:
        raise UsageError(f'"{cell.text}" cannot name a folder: use "{safe_name(cell.text)}".')
    return cell.text
