"""Which objects and bones fly in the same volley."""

from collections.abc import Sequence

from bpy.types import Scene

from ....core.curves.keys import MERGE_GAP
from ...data.subjects import Subject
from ...data.world import scene_of
from ...store import storage
from ...store.volley_member import Member, originals
from ...store.volley_tags import is_instancer
from ..request import Request
from .copies import all_copies


def with_other_members(subjects: Sequence[Subject], scene: Scene) -> dict[Subject, set[str] | None]:
    """Return the subjects, then the others in their volleys, with the volleys that they share.

    A duplicate of a member is in no volley: it has no other members, and is left out of theirs.
    """
    chosen: dict[Subject, set[str] | None] = dict.fromkeys(subjects)
    tokens = {token for subject in subjects for token in storage.volleys_on(subject)}
    members = members_of(tokens, scene) if tokens else []
    tokens = {token for subject, token in members if subject in chosen}
    for subject, token in members:
        if token in tokens and (shared := chosen.setdefault(subject, set())) is not None:
            shared.add(token)
    return chosen


def is_in_volley(subject: Subject, member: Member) -> bool:
    """Tell a member from the user's duplicate of one, which has the same stored throw."""
    if member.name in ("", subject.owner.name) or is_instancer(subject.owner):
        return True
    if member.volley.made_copies:
        return subject.owner in all_copies()
    token = member.volley.token
    return (subject, token) in members_of({token}, scene_of(subject))


def members_of(tokens: set[str], scene: Scene) -> list[tuple[Subject, str]]:
    """Return each subject that flies in one of these volleys, with that volley's token."""
    made = all_copies()
    claims: dict[tuple[Subject, str], tuple[str, ...]] = {}
    for owner in scene.objects:
        for subject in storage.subjects_with_records(owner):
            shared = tokens.intersection(storage.volleys_on(subject))
            if owner in made:
                claims |= {(subject, token): ("",) for token in shared}
            elif shared:
                claims |= {
                    (subject, member.volley.token): (member.name, member.volley.token, subject.bone)
                    for member in storage.members_on(subject)
                    if member.volley.token in shared
                    and (is_instancer(owner) or not member.volley.made_copies)
                }
    return originals(claims, lambda claim: str(claim[0].owner.name))


def same_start(member: Member | None, request: Request) -> bool:
    """Tell whether their volleys begin on the same frame, so that one replaces the other."""
    return bool(
        member
        and request.member
        and abs(member.volley.frame - request.member.volley.frame) < MERGE_GAP
    )
