"""Open, create and save .blend files, and follow the paths in them."""

import glob
import os
from pathlib import Path

import bpy
from bpy.types import ID, Object, Scene

from ...core.maths.vectors import Triple
from ...scene.data.blender_types import not_none
from ..common.failures import ShotError, first_line
from ..common.ownership import atomically

_TILE_TOKENS = {"<UDIM>": "1[0-9][0-9][0-9]", "<UVTILE>": "u[0-9]*_v[0-9]*"}


def open_blend(path: Path, allow_scripts: bool) -> Scene:
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=allow_scripts)
    except RuntimeError as error:
        cause = first_line(error).rpartition(": ")[2]
        raise ShotError(
            f"Blender {bpy.app.version_string} cannot open {path}, "
            f"which is damaged or from a newer Blender ({cause}): if newer, give --blender PATH."
        ) from None
    return not_none(bpy.context.scene)


def empty_scene() -> Scene:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
    return not_none(bpy.context.scene)


def add_object(name: str, data: ID | None, location: Triple = (0, 0, 0)) -> Object:
    obj = bpy.data.objects.new(name, data)
    obj.location, obj.empty_display_size = location, 0.15
    not_none(bpy.context.scene).collection.objects.link(obj)
    return obj


def save_blend(path: Path) -> None:
    """Save a copy whose relative paths still lead to the same textures and libraries."""
    with atomically(path) as partial:
        try:
            bpy.ops.wm.save_as_mainfile(filepath=str(partial), copy=True, relative_remap=True)
        except RuntimeError as error:
            print(error)  # only to the log, as a full disk comes out as "No such file"
            raise ShotError(f"Blender could not write {path}: is the disk full?") from None


def absolute_path(path: str, user: ID | None = None) -> Path:
    """Return where Blender looks for a path that a data-block, perhaps a linked one, gives."""
    return Path(os.path.normpath(bpy.path.abspath(path, library=user.library if user else None)))


def rebased(path: str, blend: Path) -> str:
    """Return a path of the open file as a copy saved as `blend` must spell it."""
    if not path.startswith("//"):
        return path
    try:
        return bpy.path.relpath(str(absolute_path(path)), start=str(blend.parent))
    except ValueError:  # another drive
        return str(absolute_path(path))


def dependencies() -> set[Path]:
    """Return the files that the open file reads."""
    paths = (absolute_path(path) for path in bpy.utils.blend_paths(absolute=True) if path)
    return {file for path in paths for file in files_named_by(path)}


def files_named_by(path: Path) -> list[Path]:
    """Return the tiles of a tiled texture, if it has any, and otherwise the path itself."""
    pattern = glob.escape(path.name)
    for token, tile in _TILE_TOKENS.items():
        pattern = pattern.replace(token, tile)
    is_tiled = pattern != glob.escape(path.name)
    return (list(path.parent.glob(pattern)) if is_tiled else []) or [path]
