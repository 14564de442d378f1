"""Typed access to the parts of a context that are always there, and to our own properties."""

from typing import TypeAlias

import bpy
from bpy.types import Context, OperatorProperties, Scene, ViewLayer, WindowManager

from ...scene.data.blender_types import not_none

# The generated properties of an operator or of a property group. In the type stubs, only this
# class accepts attributes that they do not list.
Form = OperatorProperties
Icon: TypeAlias = "bpy.stub_internal.rna_enums.IconItems"  # which only the stubs have


def scene_in(context: Context) -> Scene:
    return not_none(context.scene)


def layer_in(context: Context) -> ViewLayer:
    return not_none(context.view_layer)


def manager_in(context: Context) -> WindowManager:
    return not_none(context.window_manager)


def group_on(home: Scene | WindowManager | None) -> Form:
    """Return the add-on's property group there."""
    return home.arc_throw  # type: ignore[union-attr, no-any-return]
