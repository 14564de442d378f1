"""contacts.csv: every impact of a shot in order of time, for the sound department."""

import csv
import re
from operator import itemgetter

from ..common.folders import ShotFolder
from ..common.ownership import atomically
from ..common.tasks import Baked

_COLUMNS = "shot", "object", "other", "frame", "seconds", "speed", "x", "y", "z"
# What a spreadsheet takes for a formula, a number, a date or a truth value.
_NOT_TEXT = re.compile(
    r"[\W\d]|(true|false)\s*\Z|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d",
    re.IGNORECASE,
)


def write_contacts(folder: ShotFolder, baked: Baked) -> None:
    # Excel reads a file with no byte order mark in the system's code page.
    with (
        atomically(folder.contacts) as partial,
        partial.open("w", encoding="utf-8-sig", newline="") as file,
    ):
        table = csv.writer(file)
        table.writerow(_COLUMNS)
        for contact in sorted(baked.contacts, key=itemgetter("frame")):
            seconds = (contact["frame"] - baked.frames[0]) * baked.fps_base / baked.fps
            figures = contact["frame"], seconds, contact["speed"], *contact["position"]
            names = map(_as_text, (folder.path.name, contact["object"], contact["other"]))
            table.writerow([*names, *(f"{figure:z.3f}" for figure in figures)])


def _as_text(name: str) -> str:
    return f"'{name}" if _NOT_TEXT.match(name) else name
