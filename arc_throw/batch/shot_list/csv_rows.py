"""Read the rows of a CSV list, as spreadsheets save it or people type it."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice, pairwise

from ...core.notes import listed
from ...core.settings.declarations import SETTINGS
from ..common.failures import UsageError
from .quantities import Notation, decimal_marks
from .rows import REQUIRED, Cell, Row, columns_of, known_column, split_heading

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 20_000  # characters from the top


def csv_rows(text: str, most: int) -> list[Row]:
    delimiter, header_number = _find_header(text)
    records = (each for each in _records(text, delimiter, True) if each[0] >= header_number)
    _, headings = next(records)
    columns = columns_of(headings, f"Row {header_number}", "column")
    if missing := [f'"{name}"' for name in REQUIRED if name not in columns]:
        raise UsageError(f"Row {header_number}: the header needs {listed(missing)} too.")
    # The header comes again where lists were pasted together.
    body = list(islice((each for each in records if each[1] != headings), most))

    mark = _decimal_mark(body, columns, delimiter)
    notations = [Notation(mark, split_heading(heading)[1]) for heading in headings]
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


def _records(text: str, delimiter: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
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
    is_header = sum(known_column(cell) is not None for cell in filled) >= len(REQUIRED)
    return not is_header and (len(filled) == 1 or line[1] in " #")


def _find_header(text: str) -> tuple[str, int]:
    """Return the delimiter and the row that make the most known headings."""
    best, found = 0, ("", 0)
    for delimiter in _DELIMITERS:
        for number, cells in _records(text[:_HEADER_WITHIN], delimiter, strict=False):
            known = len(set(map(known_column, cells)) - {None})
            if known > best:
                best, found = known, (delimiter, number)
    if best < 2:
        raise UsageError(
            "The list has no header: start it with a row like shot,file,object,target,max_height."
        )
    return found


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
