"""Timeline markers on the frames of an object's contacts."""

from collections.abc import Iterable
from typing import Any

from bpy.types import Scene, TimelineMarker

from ...core.motion.result import Contact
from ..data.subjects import Subject

# On the scene, as markers take no custom properties in Blender 5.2.
_PROPERTY = "_arc_throw_markers"
_FIELDS = {"object": str, "bone": str, "name": str, "frame": int}


def write_markers(
    scene: Scene, subject: Subject, contacts: Iterable[Contact]
) -> list[TimelineMarker]:
    """Return the markers of the subject's contacts, which replace its earlier ones.

    One that the user has moved or renamed is theirs from then on.
    """
    names: dict[int, str] = {}
    # A frame gets one marker, for its hardest contact.
    for contact in sorted(contacts, key=lambda contact: contact.speed):
        names[round(contact.frame)] = f"{subject.short_name} hits {contact.other}"
    owner, markers = {"object": subject.owner.name, "bone": subject.bone}, scene.timeline_markers
    listed, found = [], []
    for entry in _listed(scene):
        is_renamed = entry["object"] not in scene.objects and entry["frame"] in names
        if not (is_renamed or owner.items() <= entry.items()):
            listed.append(entry)
            continue
        there = [marker for marker in markers if marker.frame == entry["frame"]]
        as_made = [m for m in there if m.name == entry["name"] and not m.camera]
        if as_made:
            markers.remove(as_made[-1])
        elif there and names.pop(entry["frame"], ""):
            # Under its new name, it still stands for the contact.
            listed.append(entry)
            found.append(there[-1])
    for frame, name in names.items():
        found.append(marker := markers.new(name, frame=frame))
        marker.select = False
        listed.append(owner | {"name": marker.name, "frame": marker.frame})
    if listed:
        scene[_PROPERTY] = listed
    elif scene.get(_PROPERTY) is not None:
        del scene[_PROPERTY]
    return sorted(found, key=lambda marker: marker.frame)


def _listed(scene: Scene) -> list[dict[str, Any]]:
    """Return what is noted of the markers made so far, without any entry that is damaged."""
    stored = scene.get(_PROPERTY)
    entries = stored if isinstance(stored, list) else []
    plain = [entry.to_dict() for entry in entries if hasattr(entry, "to_dict")]
    return [entry for entry in plain if {k: type(v) for k, v in entry.items()} == _FIELDS]
