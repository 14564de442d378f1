"""Write the tables of settings in docs/settings.md from their declarations. It needs no Blender."""

import json
import re
import sys
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from arc_throw.core.settings.declarations import SETTINGS, VOLLEY_SETTINGS, Setting  # noqa: E402

PAGE = ROOT / "docs" / "settings.md"
_TABLES = {"Settings": SETTINGS, "Volley settings": VOLLEY_SETTINGS}


def table(settings: Mapping[str, Setting]) -> str:
    rows = ["| Setting | Default | Meaning |", "|---|---|---|"]
    for name, setting in settings.items():
        default = setting.default
        shown = json.dumps(default) if isinstance(default, str) else repr(default)
        choices = (f"`{choice}`: {about}." for choice, about in setting.choices.items())
        meaning = "<br>".join([f"{setting.description}.", *choices])
        rows.append(f"| `{name}` | `{shown}` | {meaning} |")
    return "\n".join(rows) + "\n"


def updated(page: str) -> str:
    """Return the page with the first table under each of the headings replaced."""
    for heading, settings in _TABLES.items():
        start = page.index(f"# {heading}\n")
        old = next(re.compile(r"(^\|.*\n)+", re.MULTILINE).finditer(page, start))
        page = page[: old.start()] + table(settings) + page[old.end() :]
    return page


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
