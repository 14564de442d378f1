"""All that differs between Blender versions. The type stubs describe only one, hence `Any`."""

from typing import Any

import bpy
from bpy.types import AnimData, FCurve, NlaStrip

HAS_SLOTS = bpy.app.version >= (4, 4)
PACKS_NODE_BAKES = bpy.app.version >= (4, 3)
REBASES_NODE_BAKES = bpy.app.version >= (5, 2)  # their folders, when a file is saved elsewhere


def slot_of(user: Any) -> Any:
    """Return the action slot of an AnimData or an NLA strip; None before Blender 4.4."""
    return user.action_slot if HAS_SLOTS else None


def slot_number(animation: Any) -> int:
    return int(animation.action_slot_handle) if HAS_SLOTS else 0


def curve_container(user: Any) -> Any:
    """Return what holds the `fcurves` and `groups` that an AnimData or a strip plays, or None."""
    action = user and user.action
    if action is None or not HAS_SLOTS:
        return action
    # Each step into Blender's data costs, and every look at a curve comes through here.
    if (slot := user.action_slot) and (layers := action.layers) and (strips := layers[0].strips):
        return strips[0].channelbag(slot)
    return None


def played_curves(user: AnimData | NlaStrip | None) -> list[FCurve]:
    container = curve_container(user)
    return list(container.fcurves) if container else []


def all_curves(action: Any) -> list[FCurve]:
    if not HAS_SLOTS:
        return list(action.fcurves)
    strips = [strip for layer in action.layers for strip in layer.strips]
    return [curve for strip in strips for bag in strip.channelbags for curve in bag.fcurves]


def new_curve(owner: Any, path: str, index: int, group: str) -> Any:
    """Add a curve to the object's assigned action."""
    animation = owner.animation_data
    if not HAS_SLOTS:
        return animation.action.fcurves.new(path, index=index, action_group=group)
    curve = animation.action.fcurve_ensure_for_datablock(owner, path, index=index)
    groups = curve_container(animation).groups
    curve.group = groups.get(group) or groups.new(group)
    return curve


def shares_curves(owner: Any) -> bool:
    """Tell whether writing to the object's action would change anything else that plays it."""
    animation = owner.animation_data
    action = animation.action
    if action.users - action.use_fake_user <= 1:
        return False
    if not HAS_SLOTS:
        return True
    slot = animation.action_slot
    if slot is None:
        # Keying would adopt a slot that is named after the object, whoever plays it.
        return any(other.users() for other in action.slots if other.name_display == owner.name)
    strips = [strip for track in animation.nla_tracks for strip in track.strips]
    return len(slot.users()) > 1 or any(strip.action_slot == slot for strip in strips)


def assign_action(animation: Any, action: Any, slot: int) -> None:
    """Assign an action, and the slot with that number, as a copy of an action keeps them."""
    animation.action = action
    if HAS_SLOTS and action is not None:
        animation.action_slot = next((s for s in action.slots if s.handle == slot), None)


def single_slot(action: Any) -> tuple[Any, Any]:
    """Return the one slot of an action, or None before Blender 4.4, and its curves."""
    if not HAS_SLOTS:
        return None, action.fcurves
    return action.slots[0], action.layers[0].strips[0].channelbags[0].fcurves


def eevee_engine() -> str:
    return "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"


def set_output_format(image_settings: Any, file_format: str) -> None:
    if hasattr(image_settings, "media_type"):
        image_settings.media_type = "VIDEO" if file_format == "FFMPEG" else "IMAGE"
    image_settings.file_format = file_format


def sequencer_strips(editor: Any) -> Any:
    return editor.strips if bpy.app.version >= (4, 4) else editor.sequences


def all_strips(editor: Any) -> Any:
    """Return the strips, with those inside meta strips."""
    return editor.strips_all if bpy.app.version >= (4, 4) else editor.sequences_all


def enable_output(render: Any) -> None:
    if hasattr(render, "save_output"):  # the tick of the Output panel
        render.save_output = True


def new_effect_strip(strips: Any, kind: str, channel: int) -> Any:
    """Add an effect that lasts for frame 1."""
    extent = {"length": 1} if bpy.app.version >= (5, 0) else {"frame_end": 2}
    return strips.new_effect(kind, kind, channel, 1, **extent)


def compositor_trees(scene: Any) -> list[Any]:
    own = [scene.node_tree] if bpy.app.version < (5, 0) and scene.node_tree else []
    return own + [tree for tree in bpy.data.node_groups if tree.type == "COMPOSITING"]


def shader_tree(owner: Any) -> Any:
    """Return the nodes of a new material or world."""
    if bpy.app.version < (5, 0):
        owner.use_nodes = True
    return owner.node_tree
