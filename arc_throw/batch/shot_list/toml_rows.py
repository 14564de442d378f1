"""Read the rows of a TOML list: its [[throw]] tables, filled in from [defaults]."""

import tomllib

from ...core.notes import did_you_mean
from ..common.failures import UsageError
from .quantities import Notation
from .rows import Cell, Row, columns_of, split_heading


def toml_rows(text: str, most: int) -> list[Row]:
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
    shared = _cells(defaults, "[defaults]")
    rows = []
    for number, throw in enumerate(throws[:most], 1):
        cells = shared | _cells(throw, f"Throw {number}")
        # An empty string takes a default away.
        rows.append(Row(f"Throw {number}", {key: cell for key, cell in cells.items() if cell.text}))
    return rows


def _cells(table: dict[str, object], where: str) -> dict[str, Cell]:
    """Turn values into text, so that both formats have one reader and the same units."""
    cells = {}
    columns = columns_of(list(table), where, "key")
    for column, (key, value) in zip(columns, table.items(), strict=True):
        if column is None:
            continue
        if isinstance(value, list) and all(isinstance(item, str | int | float) for item in value):
            text = "; ".join(map(str, value))
        elif isinstance(value, str | int | float):
            text = str(value)
        else:
            raise UsageError(f'{where}, {column}: give a number, true, false or "text in quotes".')
        cells[column] = Cell(text.strip(), Notation(unit=split_heading(key)[1]))
    return cells
