"""Open, create and save .blend files, and warn of what an open one lacks."""

from pathlib import Path
from typing import Any

import bpy
from bpy.types import ID, Object, Scene

from ...core.maths.vectors import Triple
from ...scene.data.blender_types import not_none
from ...scene.data.versions import sequencer_strips
from ..common.failures import ShotError, first_few, first_line
from ..common.ownership import atomically


def open_blend(path: Path, allow_scripts: bool) -> Scene:
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=allow_scripts)
    except RuntimeError as error:
        cause = first_line(error).rpartition(": ")[2]
        raise ShotError(
            f"Blender {bpy.app.version_string} cannot open {path}, "
            f"which is damaged or from a newer Blender ({cause})."
        ) from None
    return not_none(bpy.context.scene)


def empty_scene() -> Scene:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
    return not_none(bpy.context.scene)


def sequencer_scene(width: int, height: int) -> tuple[Scene, Any]:
    """Return an empty scene whose sequencer leaves pictures unchanged, and its strips."""
    scene = empty_scene()
    scene.render.resolution_x, scene.render.resolution_y = width, height
    scene.render.dither_intensity = 0
    view: Any = scene.view_settings  # the stubs list no view transforms
    view.view_transform = "Standard"  # the pictures already have the shot's own
    return scene, sequencer_strips(scene.sequence_editor_create())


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
    return [f"The file refers to {first_few(names)}, which cannot be found."] if names else []


def blocked_script_warnings() -> list[str]:
    """Name what did not run for lack of --allow-scripts. The scene must have been evaluated."""
    if not bpy.app.autoexec_fail:
        return []
    owners = [*bpy.data.objects, *bpy.data.armatures, *bpy.data.shape_keys]
    driven = [
        f'"{owner.name}"'
        for owner in owners
        if owner.animation_data and any(map(_is_blocked, owner.animation_data.drivers))
    ]
    what = (
        f"drivers on {first_few(driven)} are disabled"
        if driven
        else f"{bpy.app.autoexec_fail_message} did not run"
    )
    return [f"Scripts are off, so {what}: give --allow-scripts if you trust the file."]


def _is_blocked(curve: bpy.types.FCurve) -> bool:
    driver = curve.driver
    return bool(driver and driver.type == "SCRIPTED" and not driver.is_simple_expression)
