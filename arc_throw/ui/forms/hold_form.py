"""The settings of the next hold, which the scene keeps."""

from bpy.props import BoolProperty, PointerProperty, StringProperty
from bpy.types import Context, Object, PropertyGroup, Scene

from .context import Form
from .properties import with_properties

SNAP_TIP = "Move it onto the holder and turn it the same way. Otherwise it is taken as it lies"


@with_properties(
    holder=PointerProperty(type=Object, name="Holder", description="The object that carries it"),
    holder_bone=StringProperty(name="Bone", description="The holder's bone that carries it"),
    snap=BoolProperty(name="Snap to Holder", description=SNAP_TIP, options=set()),
)
class ArcThrowHold(PropertyGroup):
    """Who holds the object next, and how."""


def hold_form(context: Context) -> Form:
    return context.scene.arc_throw_hold  # type: ignore[union-attr, no-any-return]


def register() -> None:
    Scene.arc_throw_hold = PointerProperty(type=ArcThrowHold)  # type: ignore[attr-defined]


def unregister() -> None:
    del Scene.arc_throw_hold  # type: ignore[attr-defined]
