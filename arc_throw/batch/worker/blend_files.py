"""Open and save .blend files."""

from pathlib import Path

import bpy
from bpy.types import Scene

from ...core.notes import listed
from ..common.failures import ShotError
from ..common.ownership import atomically

_NAMES_SHOWN = 3


def active_scene() -> Scene:
    scene = bpy.context.scene
    assert scene is not None
    return scene


def open_blend(path: Path, allow_scripts: bool) -> Scene:
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=allow_scripts)
    except RuntimeError as error:
        cause = str(error).strip().partition("\n")[0].rpartition(": ")[2].rstrip(".")
        raise ShotError(
            f"Blender {bpy.app.version_string} cannot open {path}, "
            f"which is damaged or from a newer Blender ({cause})."
        ) from None
    return active_scene()


def empty_scene() -> Scene:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
    return active_scene()


def save_blend(path: Path) -> None:
    """Save a copy whose relative paths still lead to the same textures and libraries."""
    with atomically(path) as partial:
        try:
            bpy.ops.wm.save_as_mainfile(filepath=str(partial), copy=True, relative_remap=True)
        except RuntimeError as error:
            print(error)  # only to the log, as a full disk comes out as "No such file"
            raise ShotError(f"Blender could not write {path}: is the disk full?") from None


def dependencies() -> list[Path]:
    """Return the files that the open file reads."""
    paths = {Path(path).resolve() for path in bpy.utils.blend_paths(absolute=True) if path}
    # One path stands for all the tiles of a UDIM texture.
    tiled = {path for path in paths if "<UDIM>" in path.name}
    for path in tiled:
        paths.update(path.parent.glob(path.name.replace("<UDIM>", "1[0-9][0-9][0-9]")))
    return sorted(paths - tiled)


def missing_file_warnings() -> list[str]:
    names = [library.filepath for library in bpy.data.libraries if library.is_missing] + [
        image.filepath
        for image in bpy.data.images
        if image.users
        and image.source == "FILE"
        and image.filepath
        and not image.packed_file
        and not Path(bpy.path.abspath(image.filepath, library=image.library)).exists()
    ]
    return [f"The file refers to {_some(names)}, which cannot be found."] if names else []


def blocked_script_warnings() -> list[str]:
    """Name what does not run without --allow-scripts. Call it once the scene is evaluated."""
    if not bpy.app.autoexec_fail:
        return []
    owners = [*bpy.data.objects, *bpy.data.armatures, *bpy.data.shape_keys]
    driven = [
        f'"{owner.name}"'
        for owner in owners
        if owner.animation_data and any(map(_is_blocked, owner.animation_data.drivers))
    ]
    what = (
        f"drivers on {_some(driven)} are disabled"
        if driven
        else f"{bpy.app.autoexec_fail_message} did not run"
    )
    return [f"Scripts are off, so {what}: give --allow-scripts if you trust the file."]


def _is_blocked(curve: bpy.types.FCurve) -> bool:
    driver = curve.driver
    return bool(driver and driver.type == "SCRIPTED" and not driver.is_simple_expression)


def _some(names: list[str]) -> str:
    more = [f"{len(names) - _NAMES_SHOWN} more"] if len(names) > _NAMES_SHOWN else []
    return listed(names[:_NAMES_SHOWN] + more)
