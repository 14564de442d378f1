"""Warn of a file from another Blender, of missing files, and of scripts that did not run."""

from typing import Any

import bpy

from ...common.failures import first_few
from ...common.version import OLDEST_BLENDER, Release, release_name
from ..blend_files import absolute_path, files_named_by


def release_warnings() -> list[str]:
    running, saved = bpy.app.version[:2], _saved_by(bpy.data)
    ours, theirs = release_name(running), release_name(saved)
    remedy = f"give --blender with the path of Blender {theirs}"
    warnings = []
    if saved > running:
        warnings.append(
            f"The file is from Blender {theirs}, and Blender {ours} drops what it does not know "
            f"of it: {remedy}."
        )
    elif saved < running:
        # The file header changed in 5.0, and 4.5 is the only older release that reads it.
        risk = "cannot open it" if saved < (4, 5) and running >= (5, 0) else "may lose parts of it"
        remedy = f", or {remedy}" if saved >= OLDEST_BLENDER else ""
        warnings.append(
            f"The file is from Blender {theirs} but is saved by {ours}, so {theirs} {risk}: "
            f"use {ours} or later on the result{remedy}."
        )
    if newer := [each for each in bpy.data.libraries if _saved_by(each) > max(running, saved)]:
        newest = release_name(max(_saved_by(each) for each in newer))
        warnings.append(
            f"Blender {ours} may misread {first_few([each.filepath for each in newer])}, "
            f"from Blender {newest}: give --blender with the path of that."
        )
    return warnings


def _saved_by(file: Any) -> Release:
    major, minor, _ = file.version
    return major, minor


def missing_file_warnings() -> list[str]:
    data = bpy.data
    images = (image for image in data.images if image.source in ("FILE", "TILED", "MOVIE"))
    readers: list[Any] = [*images, *data.sounds, *data.movieclips]
    readers += [each for each in (*data.cache_files, *data.volumes) if not each.is_sequence]
    names = [library.filepath for library in data.libraries if library.is_missing] + [
        each.filepath
        for each in readers
        if each.users
        and each.filepath
        and not getattr(each, "packed_file", None)
        and not files_named_by(absolute_path(each.filepath, each))[0].exists()
    ]
    unique = list(dict.fromkeys(names))
    return [f"The file refers to {first_few(unique)}, which cannot be found."] if unique else []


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
