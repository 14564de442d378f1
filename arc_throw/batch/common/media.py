"""Tell whole pictures and movies from those that were cut off, without Blender."""

import os
import struct
from pathlib import Path
from typing import BinaryIO

_PNG_START = b"\x89PNG\r\n\x1a\n"
_PNG_END = b"IEND\xaeB`\x82"
_EXR_START = b"\x76\x2f\x31\x01"
_EXR_TILED, _EXR_MULTIPART = 0x200, 0x1000
_JPEG_START, _JPEG_END = b"\xff\xd8", b"\xff\xd9"
_STARTS = {".png": _PNG_START, ".exr": _EXR_START, ".jpg": _JPEG_START}
_ENDS = {".png": _PNG_END, ".jpg": _JPEG_END}


def is_whole_picture(path: Path) -> bool:
    """Tell whether a PNG, EXR or JPEG has its end, or a file of another format is not empty."""
    start, end = _STARTS.get(path.suffix, b""), _ENDS.get(path.suffix, b"")
    try:
        with path.open("rb") as file:
            if file.read(len(start)) != start:
                return False
            if path.suffix == ".exr":
                return _exr_length(file) <= path.stat().st_size
            return file.seek(-len(end), os.SEEK_END) > 0 and file.read() == end
    except (OSError, ValueError, OverflowError, struct.error):
        return False


def is_cut_off_picture(path: Path) -> bool:
    """Tell whether the file is the start of a picture, or empty like a farm's placeholder."""
    start = _STARTS.get(path.suffix, b"")
    try:
        with path.open("rb") as file:
            return start.startswith(file.read(len(start))) and not is_whole_picture(path)
    except OSError:
        return False


def _exr_length(file: BinaryIO) -> int:
    """Return where the last chunk ends. The table of the chunks' offsets is filled in last."""
    flags = _number(file, "<I")
    while _skip_exr_header(file) and flags & _EXR_MULTIPART:
        pass
    first = last = _number(file, "<Q")
    while file.tell() < first:  # the table ends where the first chunk starts
        offset = _number(file, "<Q")
        first, last = min(first, offset), max(last, offset)
    if first != file.tell():
        raise ValueError("the table is unfinished")
    part, position = 4 * bool(flags & _EXR_MULTIPART), 16 if flags & _EXR_TILED else 4
    file.seek(last + part + position)
    return _number(file, "<I") + file.tell()


def _skip_exr_header(file: BinaryIO) -> bool:
    """Skip attributes, each a name, a type, a size and a value. Tell whether there were any."""
    count = 0
    while _skip_word(file):
        _skip_word(file)
        file.seek(_number(file, "<I"), os.SEEK_CUR)
        count += 1
    return count > 0


def _skip_word(file: BinaryIO) -> int:
    return sum(1 for _ in iter(lambda: _number(file, "B"), 0))


def _number(file: BinaryIO, layout: str) -> int:
    return int(struct.unpack(layout, file.read(struct.calcsize(layout)))[0])


def png_size(path: Path) -> tuple[int, int]:
    with path.open("rb") as file:
        width, height = struct.unpack(">16xII", file.read(24))
    return width, height


def is_whole_mp4(path: Path) -> bool:
    """Tell whether the MP4 boxes add up to the file's size and include "moov", written last."""
    kinds, offset = set(), 0
    try:
        with path.open("rb") as file:
            while header := file.read(16):
                size, kind, large_size = struct.unpack(">I4sQ", header.ljust(16, b"\0"))
                size = large_size if size == 1 else size
                if size < 8:
                    return False
                kinds.add(kind)
                offset = file.seek(offset + size)
        return b"moov" in kinds and offset == path.stat().st_size
    except (OSError, ValueError):
        return False
