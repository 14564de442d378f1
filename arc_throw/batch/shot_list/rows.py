"""The rows and cells that both formats are read into, and the column that a heading names."""

import re
import unicodedata
from dataclasses import dataclass

from ...core.notes import did_you_mean
from ...core.settings.declarations import SETTINGS
from ..common.failures import UsageError
from ..common.shots import HOLD_AND_BAKE
from .quantities import Notation

REQUIRED = ("shot", "file", "object")
COLUMNS = (*REQUIRED, "target", *SETTINGS, *HOLD_AND_BAKE)

# Columns for people, which are not read.
_REMARKS = ("note", "notes", "comment", "comments", "remark", "remarks", "description")


@dataclass(frozen=True)
class Cell:
    text: str
    notation: Notation


@dataclass(frozen=True)
class Row:
    origin: str  # "Row 3", numbered as a spreadsheet does, or "Throw 3"
    cells: dict[str, Cell]  # by column; empty cells are left out
    fault: str = ""  # why the cells cannot be trusted


def _fold(heading: str) -> str:
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", heading)).casefold()


_COLUMN_BY_HEADING = {
    **{_fold(setting.label): name for name, setting in SETTINGS.items()},
    **{_fold(name): name for name in COLUMNS},
}


def split_heading(heading: str) -> tuple[str, str]:
    """Split "Max Height (cm)" into its name and its unit."""
    match = re.fullmatch(r"([^(\[]+)[(\[]([^()\[\]]{1,12})[)\]]", heading)
    return (match[1].strip(), match[2].strip()) if match else (heading, "")


def known_column(heading: str) -> str | None:
    return _COLUMN_BY_HEADING.get(_fold(split_heading(heading)[0]))


def columns_of(headings: list[str], where: str, noun: str) -> list[str | None]:
    """Return the column that each heading names, or None for one that is not read."""
    columns = [known_column(heading) for heading in headings]
    for heading, column in zip(headings, columns, strict=True):
        if column and columns.count(column) > 1:
            raise UsageError(f'{where}: the {noun} "{column}" is there twice: keep one.')
        if not (column or _fold(heading) in ("", *_REMARKS) or heading.startswith("#")):
            hint = did_you_mean(split_heading(heading)[0].replace(" ", "_"), COLUMNS)
            if hint == "." and noun == "column":
                hint = ": remove it, or put # before its heading to have it skipped."
            raise UsageError(f'{where}: there is no {noun} "{heading}"{hint}')
    return columns
