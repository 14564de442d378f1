"""Timeline markers on the frames of an object's contacts."""

from collections.abc import Iterable

from bpy.types import Scene, TimelineMarker

from ...core.motion.result import Contact
from ..data.subjects import Subject

_PROPERTY = "_arc_throw_marker"  # whose it is, and the name and frame that it was given


def write_markers(
    scene: Scene, subject: Subject, contacts: Iterable[Contact]
) -> list[TimelineMarker]:
    """Return the subject's markers, which replace its earlier ones.

    One that the user has moved or renamed is theirs, and still stands for its contact.
    """
    names: dict[int, str] = {}
    # A frame gets one marker, for its hardest contact.
    for contact in sorted(contacts, key=lambda contact: contact.speed):
        names[round(contact.frame)] = f"{subject.bone or subject.name} hits {contact.other}"
    markers, found = scene.timeline_markers, []
    for marker in list(markers):
        made = marker.get(_PROPERTY)
        if not hasattr(made, "to_dict"):
            continue
        is_own = (made.get("object"), made.get("bone")) == (subject.owner.name, subject.bone)
        is_orphan = made.get("object", "") not in scene.objects  # its object may have been renamed
        is_as_made = (made.get("name"), made.get("frame")) == (marker.name, marker.frame)
        if is_as_made and not marker.camera:
            if is_own or (is_orphan and marker.frame in names):
                markers.remove(marker)
        elif is_own and names.pop(made.get("frame"), ""):
            found.append(marker)
    for frame, name in names.items():
        marker = markers.new(name, frame=frame)
        marker.select = False
        owner = {"object": subject.owner.name, "bone": subject.bone}
        marker[_PROPERTY] = owner | {"name": marker.name, "frame": marker.frame}
        found.append(marker)
    return sorted(found, key=lambda marker: marker.frame)
