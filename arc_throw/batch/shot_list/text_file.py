"""Read a list's file as text, whatever its encoding and line endings."""

import math
import re
from pathlib import Path

from charset_normalizer import from_bytes

from ..common.failures import UsageError, describe_error
from ..common.files import no_such_file

MAX_BYTES = 10_000_000

_SPREADSHEET_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u2060\x1a"))


def read_text(path: Path, encoding: str | None) -> str:
    content = _read_bytes(path)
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
