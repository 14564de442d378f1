"""Read the thrown object and its destination into the solver's plain data."""

from collections.abc import Mapping, Set
from functools import partial
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.maths.rates import rate_before
from ...core.maths.vectors import Array, lengths
from ...core.motion.shape import Shape
from ...core.motion.situation import NO_DESTINATION, Course, Destination, Release, World
from ..data.channels import Channel
from ..data.dependencies import ancestors, moves
from ..data.refusals import refusal
from ..data.subjects import NOWHERE, Place, Subject
from ..store.volley_tags import is_instancer
from .characters.character import Unthrown, read_character
from .meshes import check_matrix
from .parent_space import translation
from .parts import read_parts
from .sampling import Sampler, Track
from .target_surface import TargetSurface


def read_release(
    subject: Subject,
    track: Track,
    scene: Scene,
    world: World,
    frame: float,
    holder: Subject | None = None,
    unthrown: Unthrown | None = None,
) -> Release:
    if is_instancer(subject.owner):
        raise refusal("is_instancer", name=subject.name)
    matrix = checked_pose(subject, track, frame)

    def read_shape() -> Shape:
        parts = read_parts(subject, scene, frame)
        return Shape.of([part.transformed(matrix[:3, :3]) for part in parts])

    body = None if subject.bone else subject.owner.rigid_body
    return Release(
        name=subject.name,
        frame=frame,
        matrix=matrix,
        motion=rate_before(track, frame) / world.clock.frame_time,
        mass=Channel(subject, "rigid_body.mass").value_at(frame * world.key_scale) if body else 1.0,
        read_shape=read_shape,
        holder=holder,
        is_in_hand=holder is not None and bool(holder.bone or moves(holder)),
        read_character=unthrown and partial(read_character, subject, unthrown, frame, matrix),
    )


def checked_pose(subject: Subject, track: Track, frame: float) -> Array:
    """Return the subject's matrix on a frame, or refuse one that is damaged or has no size."""
    matrix = track(frame)
    check_matrix(matrix, subject.name)
    if is_flattened(matrix):
        raise refusal("zero_scale", name=subject.name, frame=frame)
    return matrix


def is_flattened(matrix: Array) -> bool:
    axes = matrix[:3, :3]
    return bool(abs(np.linalg.det(axes)) <= 1e-9 * lengths(axes.T).prod())


def read_destination(
    place: Place,
    thrown: Subject,
    sampler: Sampler,
    role: str,
    volley_objects: Set[Object] = frozenset(),
) -> Destination:
    if place is NOWHERE:
        return NO_DESTINATION
    if not isinstance(place, Subject):
        matrix = translation(place)
        return Destination(f"the {role}", lambda _frame: matrix, moves=False)
    if place == thrown:
        raise refusal("own_target", name=thrown.name, role=role)
    if thrown in ancestors(place):
        raise refusal("target_is_child", role=role, target=place.name, name=thrown.name)
    track = sampler.track(place)
    is_moving = moves(place)

    def matrix_at(frame: float) -> Array:
        matrix = track(frame if is_moving else 0.0)
        check_matrix(matrix, place.name)
        return matrix

    surface = TargetSurface(place, matrix_at, sampler.scene, thrown, volley_objects)
    return Destination(place.name, matrix_at, is_moving, surface.at, bool(place.bone))


def read_course(given: Mapping[str, Any], thrown: Subject, sampler: Sampler) -> Course:
    via, bank = given.get("via"), given.get("bank")
    if bank == thrown:
        raise refusal("own_target", name=thrown.name, role="bank")
    # A backboard's children are its ring and its net, but an empty's are the bank itself.
    parts = bank.owner.children_recursive if bank and bank.owner.type == "EMPTY" else ()
    return Course(
        None if via is None else read_destination(via, thrown, sampler, "via"),
        [obj.name for obj in (bank.owner, *parts)] if bank else (),
    )
