"""What the selection says: the thing to throw, and perhaps its target."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from bpy.types import Context, Object

from ....scene.data.blender_types import armature_of
from ....scene.data.dependencies import ancestors
from ....scene.data.subjects import Place, Subject, as_subject
from ...forms.context import layer_in

_LARGEST_FAMILY = 64  # a selection beyond this is a crowd, and not a prop with its parts


def active(context: Context) -> Subject | None:
    obj = layer_in(context).objects.active
    if obj is None:
        return None
    bone = armature_of(obj).bones.active if obj.mode == "POSE" else None
    return Subject(obj, bone.name if bone else "")


def make_active(context: Context, obj: Object) -> None:
    with suppress(RuntimeError):  # it is in a collection that the view layer leaves out
        obj.select_set(True)
        layer_in(context).objects.active = obj


def stands_for(obj: Object) -> set[int]:
    """Return the `session_uid` of the object and, if it is a character's skin, of the rig."""
    return {each.session_uid for each in (obj, obj.find_armature()) if each}


def selected(context: Context) -> Iterator[Subject]:
    """Yield the selected objects; an armature in Pose Mode stands for its selected bones."""
    for obj in layer_in(context).objects.selected:
        if obj.mode != "POSE":
            yield Subject(obj)
    if context.mode == "POSE":
        yield from map(as_subject, getattr(context, "selected_pose_bones", None) or ())


def second(context: Context, thrown: Subject) -> Subject | None:
    """Return the one other selected thing, not counting the thrown one's own parts."""
    chosen = list(islice(selected(context), _LARGEST_FAMILY + 1))
    others = [other for other in chosen if other != thrown and thrown not in ancestors(other)]
    return others[0] if len(others) == 1 and len(chosen) <= _LARGEST_FAMILY else None


def crowd(context: Context, target: Place | None) -> list[Subject]:
    """Return the selected things that fly in a volley, by name, so that a seed always holds.

    The target and what carries it stay, and children go with their parents.
    """
    chosen = set(selected(context))
    if isinstance(target, Subject):
        chosen -= {target, *ancestors(target)}
    flying = (s for s in chosen if s.parent is None or chosen.isdisjoint(ancestors(s)))
    return sorted(flying, key=lambda subject: (subject.owner.name_full, subject.bone))


def companions(context: Context, thrown: Subject, target: Place | None) -> Iterator[Subject]:
    """Yield the other selected things that fly at the same target.

    What carries the thrown thing or the target stays, and children go with their parents.
    """
    staying = {thrown, *ancestors(thrown)}
    if isinstance(target, Subject):
        staying |= {target, *ancestors(target)}
    for other in selected(context):
        if other not in staying and not other.bone and not thrown.bone:
            parents = (link.owner for link in ancestors(other))
            if not any(parent.select_get() for parent in parents):
                yield other
