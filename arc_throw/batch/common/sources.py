"""Check a shot's .blend file, as far as that goes without opening Blender."""

from contextlib import suppress
from pathlib import Path

from ...core.notes import did_you_mean
from .failures import ShotError, describe_os_error

_BLEND_STARTS = (b"BLENDER", b"\x28\xb5\x2f\xfd", b"\x1f\x8b")  # plain, Zstandard, gzip


def no_such_file(path: Path) -> str:
    neighbours: list[str] = []
    with suppress(OSError):
        neighbours = [other.name for other in path.parent.iterdir() if other.is_file()]
    return f"There is no file {path}{did_you_mean(path.name, neighbours)}"


def check_source(path: Path) -> None:
    try:
        if not path.is_file():
            raise ShotError(no_such_file(path))
        with path.open("rb") as file:
            start = file.read(8)
    except OSError as error:
        raise ShotError(describe_os_error(error)) from None
    if not start.startswith(_BLEND_STARTS):
        raise ShotError(f"{path} is not a .blend file: open or import it in Blender and save it.")
