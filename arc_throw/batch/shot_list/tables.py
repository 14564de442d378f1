"""Turn a CSV or TOML file, however it was saved, into rows of text cells."""

import csv
import io
import math
import re
import tomllib
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

from charset_normalizer import from_bytes

from ...core.notes import did_you_mean, listed
from ...core.settings.declarations import SETTINGS
from ..common.failures import UsageError, describe_error
from ..common.files import no_such_file
from ..common.shots import HOLD_AND_BAKE
from .quantities import Notation, decimal_marks

MAX_ROWS = 10_000
MAX_BYTES = 10_000_000

REQUIRED = ("shot", "file", "object")
COLUMNS = (*REQUIRED, "target", *SETTINGS, *HOLD_AND_BAKE)

# Columns for people, which are not read.
_REMARKS = ("note", "notes", "comment", "comments", "remark", "remarks", "description")
_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 20_000  # characters from the top
_SPREADSHEET_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u2060\x1a"))


@dataclass(frozen=True)
class Cell:
    text: str
    notation: Notation


@dataclass(frozen=True)
class Row:
    origin: str  # "Row 3", numbered as a spreadsheet does, or "Throw 3"
    cells: dict[str, Cell]  # by column; empty cells are left out
    fault: str = ""  # why the cells cannot be trusted


def read_rows(path: Path, encoding: str | None = None) -> list[Row]:
    text = _decode(_read_bytes(path), encoding)
    rows = _toml_rows(text) if path.suffix.lower() == ".toml" else _csv_rows(text)
    if not rows:
        raise UsageError("The list has no throws: add at least one.")
    if len(rows) > MAX_ROWS:
        raise UsageError(f"The list has more than {MAX_ROWS:,} throws: split it.")
    return rows


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise UsageError(no_such_file(path)) from None
    except OSError as error:
        raise UsageError(describe_error(error)) from None
    if len(content) > MAX_BYTES:
        raise UsageError(f"The list is larger than {MAX_BYTES // 10**6} MB: split it.")
    if content.startswith(_SPREADSHEET_STARTS):
        raise UsageError("The list is a spreadsheet's own format: save it as CSV.")
    return content


def _decode(content: bytes, encoding: str | None) -> str:
    try:
        text = content.decode(encoding) if encoding else _detected_text(content)
    except UnicodeError:
        text = None
    except LookupError:
        raise UsageError(f'There is no encoding "{encoding}": give one like cp1251.') from None
    if text is None or "\0" in text:
        raise UsageError(
            "The list is not readable as text: save it as CSV in UTF-8, or name its encoding, "
            "as in --encoding cp1251."
        )
    return re.sub("\r+\n?", "\n", text.translate(_INVISIBLE))


def _detected_text(content: bytes) -> str | None:
    # The library prefers the text that looks most natural, and in a short list takes the UTF-8 of
    # "Épée" for Windows-1252. So it judges only the first bytes, and the rest must be valid.
    match = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"],
        steps=1,
        chunk_size=16,
        threshold=math.inf,
        preemptive_behaviour=False,  # or a note such as "coding: ..." would count
    ).best()
    return None if match is None else str(match)


# Headings


def _fold(heading: str) -> str:
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", heading)).casefold()


_COLUMN_BY_HEADING = {
    **{_fold(setting.label): name for name, setting in SETTINGS.items()},
    **{_fold(name): name for name in COLUMNS},
}


def _split_heading(heading: str) -> tuple[str, str]:
    """Split "Max Height (cm)" into its name and its unit."""
    match = re.fullmatch(r"([^(\[]+)[(\[]([^()\[\]]{1,12})[)\]]", heading)
    return (match[1].strip(), match[2].strip()) if match else (heading, "")


def _known_column(heading: str) -> str | None:
    return _COLUMN_BY_HEADING.get(_fold(_split_heading(heading)[0]))


def _columns(headings: list[str], where: str, noun: str) -> list[str | None]:
    """Return the column that each heading names, or None for one that is not read."""
    columns = [_known_column(heading) for heading in headings]
    for heading, column in zip(headings, columns, strict=True):
        if column and columns.count(column) > 1:
            raise UsageError(f'{where}: the {noun} "{column}" is there twice: keep one.')
        if not (column or _fold(heading) in ("", *_REMARKS) or heading.startswith("#")):
            hint = did_you_mean(_split_heading(heading)[0].replace(" ", "_"), COLUMNS)
            if hint == "." and noun == "column":
                hint = ": remove it, or put # before its heading to have it skipped."
            raise UsageError(f'{where}: there is no {noun} "{heading}"{hint}')
    return columns


# CSV


def _csv_records(text: str, delimiter: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows that hold anything but a comment, with their numbers."""
    # Hand-aligned files have blanks after a closing quote, which a strict reader refuses.
    text = re.sub(rf'" +(?={re.escape(delimiter)}|\n|\Z)', '"', text)
    lines = ("\n" if _is_comment(line, delimiter) else line for line in io.StringIO(text))
    number = 0
    try:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
        for number, record in enumerate(reader, 1):
            cells = [cell.strip() for cell in record]
            if any(cells):
                yield number, cells
    except csv.Error:
        if strict:
            raise UsageError(
                f'Row {number + 1}: a quote (") is not closed, or text follows its end.'
            ) from None


def _is_comment(line: str, delimiter: str) -> bool:
    if not line.startswith("#"):
        return False
    # "#12" can be a shot's name and "# Artist" a heading, so a comment fills only
    # one cell, or has a blank or a second # after the first.
    filled = [cell.strip(' "\n') for cell in line.split(delimiter) if cell.strip()]
    is_header = sum(_known_column(cell) is not None for cell in filled) >= len(REQUIRED)
    return not is_header and (len(filled) == 1 or line[1] in " #")


def _find_header(text: str) -> tuple[str, int]:
    """Return the delimiter and the row that make the most known headings."""
    best, found = 0, ("", 0)
    for delimiter in _DELIMITERS:
        for number, cells in _csv_records(text[:_HEADER_WITHIN], delimiter, strict=False):
            known = len(set(map(_known_column, cells)) - {None})
            if known > best:
                best, found = known, (delimiter, number)
    if best < 2:
        raise UsageError(
            "The list has no header: start it with a row like shot,file,object,target,max_height."
        )
    return found


def _csv_rows(text: str) -> list[Row]:
    delimiter, header_number = _find_header(text)
    records = (each for each in _csv_records(text, delimiter, True) if each[0] >= header_number)
    _, headings = next(records)
    columns = _columns(headings, f"Row {header_number}", "column")
    if missing := [f'"{name}"' for name in REQUIRED if name not in columns]:
        raise UsageError(f"Row {header_number}: the header needs {listed(missing)} too.")
    # The header comes again where lists were pasted together.
    body = list(islice((each for each in records if each[1] != headings), MAX_ROWS + 1))

    mark = _decimal_mark(body, columns, delimiter)
    notations = [Notation(mark, _split_heading(heading)[1]) for heading in headings]
    evenly_padded = len(body) > 1 and len({len(cells) for _, cells in body}) == 1
    return [
        Row(
            f"Row {number}",
            {
                column: Cell(cell, notation)
                for column, cell, notation in zip(columns, cells, notations, strict=False)
                if column and cell
            },
            _misalignment(cells, headings, delimiter, evenly_padded),
        )
        for number, cells in body
    ]


def _decimal_mark(
    body: list[tuple[int, list[str]]], columns: list[str | None], delimiter: str
) -> str:
    """Return the mark that settles whether 1,250 is a fraction, if the list's numbers agree."""
    texts = [
        cell
        for _, cells in body
        for column, cell in zip(columns, cells, strict=False)
        if column in SETTINGS
    ]
    marks = decimal_marks(texts)
    if not marks:  # semicolons come from spreadsheets that group thousands with a point
        return "" if delimiter == ";" else "."
    return marks.pop() if len(marks) == 1 else ""


def _misalignment(cells: list[str], headings: list[str], delimiter: str, padded: bool) -> str:
    """Say why a row's cells may not be under their headings."""
    advice = (
        'put a cell that holds a comma in quotes, as "8, 0, 1"'
        if delimiter == ","
        else f"put a cell that holds a {delimiter!r} in quotes"
    )
    for index, cell in enumerate(cells):
        if cell and not (index < len(headings) and headings[index]):
            return f'"{cell}" in column {index + 1} has no heading: add one, or {advice}.'
    # An unquoted 1,5 pushes an empty cell off the end, and would pass for 1 and 5.
    split_number = any(
        left[-1:].isdigit() and right[:1].isdigit() for left, right in pairwise(cells)
    )
    if len(cells) > len(headings) and delimiter == "," and split_number and not padded:
        return f"there are {len(cells)} cells for {len(headings)} headings: {advice}."
    return ""


# TOML


def _toml_rows(text: str) -> list[Row]:
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = " Put a path with backslashes in 'single quotes'." if "\\" in text else ""
        raise UsageError(f"The list is not valid TOML: {error}.{hint}") from None
    tables = {name.casefold(): value for name, value in document.items()}
    if len(tables) < len(document):
        raise UsageError("The list spells a table in two ways: write [defaults] and [[throw]].")
    for name in tables:
        if name not in ("defaults", "throw"):
            hint = did_you_mean(name, ("defaults", "throw"))
            raise UsageError(f'The list holds [defaults] and [[throw]] tables, not "{name}"{hint}')
    defaults, throws = tables.get("defaults", {}), tables.get("throw", [])
    if not isinstance(defaults, dict):
        raise UsageError("Write [defaults] once, with single brackets.")
    if not isinstance(throws, list) or not all(isinstance(throw, dict) for throw in throws):
        raise UsageError("Start each throw with [[throw]], in double brackets.")
    shared = _toml_cells(defaults, "[defaults]")
    rows = []
    for number, throw in enumerate(throws[: MAX_ROWS + 1], 1):
        cells = shared | _toml_cells(throw, f"Throw {number}")
        # An empty string takes a default away.
        rows.append(Row(f"Throw {number}", {key: cell for key, cell in cells.items() if cell.text}))
    return rows


def _toml_cells(table: dict[str, object], where: str) -> dict[str, Cell]:
    """Turn values into text, so that both formats have one reader and the same units."""
    cells = {}
    columns = _columns(list(table), where, "key")
    for column, (key, value) in zip(columns, table.items(), strict=True):
        if column is None:
            continue
        if isinstance(value, list) and all(isinstance(item, str | int | float) for item in value):
            text = "; ".join(map(str, value))
        elif isinstance(value, str | int | float):
            text = str(value)
        else:
            raise UsageError(f'{where}, {column}: give a number, true, false or "text in quotes".')
        cells[column] = Cell(text.strip(), Notation(unit=_split_heading(key)[1]))
    return cells
