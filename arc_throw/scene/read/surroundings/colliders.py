"""The bodies that a flight bounces on and is checked against."""

import math
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
from bpy.types import Collection, Object

from ....core.collision.bodies import Body, Motion, Rigid, box_distances
from ....core.collision.swept_volume import motion_frames
from ....core.maths.vectors import Array, Mask, Numbers, length, lengths
from ....core.motion.flight import Flight
from ...data.dependencies import closure, moves
from ...data.simulation import is_simulated
from ...data.subjects import Place, Subject
from ...store import storage
from ...store.additions import baked_doubles, is_helper
from ...store.volley_tags import sources_of
from ..bvh import MeshTree, tree_of
from ..meshes import check_matrix
from ..sampling import Sampler, Track
from ..visibility import shown_on
from .collider_moves import ColliderMoves
from .poses import Poses
from .scenery import Piece, Scenery

# Following each moving object through a flight would be stepping the whole scene.
_MOST_FOLLOWED = 16
_RANKING_FRAMES = 5
_MOST_SHAPES = 8  # of an obstacle that deforms, over one flight
_FRAMES_A_SHAPE = 4


class Colliders:
    """The surroundings of one throw. Good until its sampler is closed."""

    def __init__(
        self,
        subject: Subject,
        place: Place,
        frame: float,
        collection: Collection | None,
        sampler: Sampler,
        volley_objects: Set[Object] = frozenset(),
    ) -> None:
        """`volley_objects` fly in the same volley, and so are no colliders."""
        self._volley_objects = volley_objects
        self._subject, self._place, self._frame = subject, place, frame
        self._collection, self._sampler, self._poses = collection, sampler, Poses(sampler)
        self._seen: Scenery | None = None
        self._placed: dict[int, list[Body]] = {}
        self._rigids: dict[Object, Rigid] = {}

    def scenery(self) -> Scenery:
        """Return the meshes around. This is much quicker before any scratch scene is made."""
        if self._seen is None or self._sampler.steps_scene:
            excluded = _with_children(self._subject) | self._volley_objects
            for source in sources_of(self._subject.owner):
                excluded |= _with_children(Subject(source))
            if self._volley_objects:
                excluded |= {obj for obj in self._sampler.scene.objects if obj.parent in excluded}
            if doubles := baked_doubles(self._sampler.scene):
                excluded |= doubles - self._aimed_at()
            self._seen = Scenery(self._collection, excluded, self._sampler, self._poses)
        return self._seen

    def to_bounce_on(self, frame: float, target: Track | None = None) -> list[Body]:
        """Return the bodies as they are near a frame, but for things still to be thrown."""
        if round(frame) not in self._placed:
            self._placed[round(frame)] = list(self._place_all(round(frame), target))
        return self._placed[round(frame)]

    def _place_all(self, frame: int, target: Track | None) -> Iterator[Body]:
        # Only the target is followed through the simulation, and that may free what was found.
        place, struck = self._place, None
        if target and isinstance(place, Subject) and self._is_simulated(place.owner):
            target(frame)
            struck = place.owner
        scenery = self.scenery()
        rigs = [source for source in closure(self._subject) if source.owner.type == "ARMATURE"]
        absent = {obj for rig in rigs for obj in _with_children(rig)}
        shown = shown_on(self._sampler.scene, scenery.hidden_at_times, [frame])
        absent |= {obj for obj, is_shown in shown.items() if not is_shown[0]}
        pieces = [
            piece
            for piece in (*scenery.steady, *scenery.staged_on(frame))
            if piece.owner not in absent and not self._is_still_to_fly(piece.owner)
        ]
        matrices = self._matrices(pieces, [frame])[:, 0]
        for index, piece in enumerate(pieces):
            if target and piece.owner == struck and piece.is_carried:
                matrices[index] = target(frame) @ piece.matrix
        # There is no telling where a damaged one was meant to be, and it may be the floor.
        for index in np.flatnonzero(~np.isfinite(matrices).all(axis=(1, 2))).tolist():
            check_matrix(matrices[index], pieces[index].owner.name)
        moving = {p.owner: None for p in pieces if p.is_carried and self._poses.moves(p.owner)}
        unsteady = scenery.changing | set(filter(self._is_unforeseeable, moving))
        moves = ColliderMoves(self._poses, [obj for obj in moving if obj not in unsteady], frame)
        aimed_at = self._aimed_at()
        for piece, matrix, box in zip(pieces, matrices, _boxes(pieces, matrices), strict=True):
            owner = piece.owner
            is_unsteady, motion = owner in unsteady, moves.motion(owner)
            if target and owner == struck:
                is_unsteady = owner in scenery.changing
                motion = partial(_motion, np.vectorize(target, signature="()->(4,4)"), frame)
            body = self._body(piece, matrix, box, motion)
            if is_unsteady or owner in aimed_at:
                body = replace(body, is_unsteady=is_unsteady, is_target=owner in aimed_at)
            yield body

    def _is_unforeseeable(self, obj: Object) -> bool:
        """Tell whether its motion depends on a simulation, or on this very throw."""
        return self._is_simulated(obj) or (
            self._poses.needs_blender(obj) and self._subject in closure(Subject(obj))
        )

    def _aimed_at(self) -> set[Object]:
        return _with_children(self._place) if isinstance(self._place, Subject) else set()

    def _is_simulated(self, obj: Object) -> bool:
        """Tell whether the rigid-body world moves it. It then counts where it starts."""
        rigid = self._rigid(obj)
        return rigid is not None and rigid.is_loose

    def _rigid(self, obj: Object) -> Rigid | None:
        if obj.rigid_body is None:
            return None
        if obj not in self._rigids:
            is_convex = obj.rigid_body.collision_shape not in ("MESH", "COMPOUND")
            self._rigids[obj] = Rigid(is_simulated(Subject(obj), self._sampler.scene), is_convex)
        return self._rigids[obj]

    def _is_still_to_fly(self, obj: Object) -> bool:
        """Tell whether a throw of its own ends after this release, so that it is no collider."""
        if not ((obj.animation_data or obj.constraints) and storage.has_records(Subject(obj))):
            return False
        is_struck = obj.rigid_body and Subject(obj) == self._place
        return not is_struck and storage.last_frame(Subject(obj)) >= self._frame

    def to_avoid(self, flight: Flight) -> list[Body]:
        """Return the bodies near enough to matter, but for the thrower.

        The target is among them only for a ball, which may cut its rim on the way in.
        """
        scenery = self.scenery()
        start, end = flight.release_frame, flight.land_frame
        frames = range(math.floor(start), math.ceil(end) + 1)
        shown = shown_on(self._sampler.scene, scenery.hidden_at_times, frames)
        excluded = _thrown_and_thrower(self._subject) | {
            obj for obj in shown if not shown[obj].any()
        }
        aimed_at, is_bone = self._aimed_at(), isinstance(self._place, Subject) and self._place.bone
        is_open = not is_bone and flight.release.shape.is_ball
        excluded |= aimed_at & scenery.changing if is_open else aimed_at

        def bodies_among(pieces: list[Piece], first: float, last: float) -> Iterator[Body]:
            pieces = [
                p
                for p in pieces
                if p.owner not in excluded and not self._moves_only_by_simulation(p.owner)
            ]
            for owner, body in self._near(pieces, flight, first, last) if pieces else ():
                is_there = partial(_is_there, first, last, frames[0], shown.get(owner))
                yield replace(body, is_there=is_there, is_target=owner in aimed_at)

        bodies = list(bodies_among(scenery.steady, start, end))
        count = math.ceil((end - start) / _FRAMES_A_SHAPE) if scenery.changing - excluded else 1
        for first, last in pairwise(np.linspace(start, end, min(count, _MOST_SHAPES) + 1).tolist()):
            bodies += bodies_among(scenery.staged_on((first + last) / 2), first, last)
        return bodies

    def _moves_only_by_simulation(self, obj: Object) -> bool:
        """Tell whether only the simulation knows where it is by the time of the flight."""
        return self._is_simulated(obj) and not (obj.animation_data or obj.parent or obj.constraints)

    def _near(
        self, pieces: list[Piece], flight: Flight, start: float, end: float
    ) -> Iterator[tuple[Object, Body]]:
        """Yield the owners and bodies of the pieces that a stretch of the flight may meet."""
        path = flight.positions(np.linspace(start, end, 33))
        size = length(np.abs(flight.release.shape.extent(np.eye(3))).max(axis=0))
        margin = float(lengths(np.diff(path, axis=0)).max()) + 3 * size
        still: list[Piece] = []
        moving: list[Piece] = []
        for piece in pieces:
            (moving if piece.is_carried and self._poses.moves(piece.owner) else still).append(piece)
        if len(moving) > _MOST_FOLLOWED:
            moving, resting = self._nearest(moving, path, start, end, margin)
            still += resting

        matrices = self._matrices(still, [start])[:, 0]
        boxes = _boxes(still, matrices)
        for index in np.flatnonzero(box_distances(path[:, None], boxes).min(axis=0) <= margin):
            yield still[index].owner, self._body(still[index], matrices[index], boxes[index])

        frames = motion_frames(flight.release_frame, flight.land_frame)
        followed = self._matrices(moving, frames.tolist())
        sound = np.flatnonzero(np.isfinite(followed).all(axis=(1, 2, 3)))
        moving, followed = [moving[index] for index in sound], followed[sound]
        # Each is taken where it is largest, as no motion leads on from a scale of 0.
        sizes = np.abs(np.linalg.det(followed)).round(6)
        matrices = followed[np.arange(len(moving)), sizes.argmax(axis=1)]
        motions = followed @ np.linalg.pinv(matrices)[:, None]
        boxes = _boxes(moving, matrices)
        for piece, matrix, box, motion in zip(moving, matrices, boxes, motions, strict=True):
            yield piece.owner, self._body(piece, matrix, box, partial(_sampled, frames, motion))

    def _nearest(
        self, pieces: list[Piece], path: Array, start: float, end: float, margin: float
    ) -> tuple[list[Piece], list[Piece]]:
        """Return the pieces to follow, and the others that are near and seem to be at rest."""
        with Sampler(self._sampler.scene) as sampler:
            frames = np.linspace(start, end, _RANKING_FRAMES).tolist()
            boxes = _boxes(pieces, self._matrices(pieces, frames, sampler).swapaxes(0, 1))
        at = np.linspace(0, len(frames) - 1, len(path))
        shares = np.maximum(1 - np.abs(at[:, None] - np.arange(len(frames))), 0)
        gaps = box_distances(path[:, None], np.tensordot(shares, boxes, 1)).min(axis=0)
        is_resting = (boxes == boxes[0]).all(axis=(0, 2, 3))
        order = np.lexsort((gaps, is_resting)).tolist()
        resting = (i for i in order[_MOST_FOLLOWED:] if is_resting[i] and gaps[i] <= margin)
        return [pieces[i] for i in order[:_MOST_FOLLOWED]], [pieces[i] for i in resting]

    def _matrices(
        self, pieces: Sequence[Piece], frames: Sequence[float], sampler: Sampler | None = None
    ) -> Array:
        """Return their world matrices, by piece and frame."""
        own = np.array([piece.matrix for piece in pieces]).reshape(-1, 1, 4, 4)
        matrices = own.repeat(len(frames), axis=1)
        if carried := [index for index, piece in enumerate(pieces) if piece.is_carried]:
            owners = [pieces[index].owner for index in carried]
            matrices[carried] = self._poses.matrices(owners, frames, sampler) @ own[carried]
        return matrices

    def _body(self, piece: Piece, matrix: Array, box: Array, motion: Motion | None = None) -> Body:
        name, tree = piece.owner.name, None

        def load() -> MeshTree:
            nonlocal tree
            tree = tree or tree_of(piece.mesh(), matrix, name)
            return tree

        if self._sampler.steps_scene and piece.mesh().is_evaluated:
            load()  # the next step frees the mesh
        return Body(name, box, load, motion, self._rigid(piece.owner))


def _motion(track: Motion, start: float, frames: Numbers) -> Array:
    return np.asarray(track(frames) @ np.linalg.pinv(track(start)))


def _sampled(known: Array, values: Array, frames: Numbers) -> Array:
    return np.asarray(values[np.searchsorted(known, frames)])


def _boxes(pieces: Sequence[Piece], matrices: Array) -> Array:
    """Return the least and greatest corner of each in world space, for a matrix each or several."""
    bounds = np.array([piece.bounds for piece in pieces]).reshape(-1, 2, 3)
    # One whose turn or scale is damaged still gets a box, so that a flight near it is refused.
    axes = np.where(np.isfinite(matrices[..., :3, :3]), matrices[..., :3, :3], np.eye(3))
    low, high = axes * bounds[:, :1], axes * bounds[:, 1:]
    sides = np.stack([np.minimum(low, high), np.maximum(low, high)], axis=-3)
    return np.asarray(sides @ np.ones(3) + matrices[..., None, :3, 3])


def _is_there(start: float, end: float, first: int, shown: Mask | None, frames: Array) -> Mask:
    """Tell on which frames a body counts. `shown` is by whole frame, from the first."""
    is_within = (start <= frames) & (frames <= end)
    return is_within if shown is None else is_within & shown[(frames - first).astype(int)]


def _with_children(subject: Subject) -> set[Object]:
    return {subject.owner, *subject.owner.children_recursive}


def _thrown_and_thrower(subject: Subject) -> set[Object]:
    """Return the thrown object's own meshes, and those of whatever holds it."""
    excluded = _with_children(subject)
    for source in closure(subject):
        # A still parent may be a whole set, of which only it is the thrower.
        if source.owner not in excluded and not is_helper(source.owner):
            is_actor = source.owner.type == "ARMATURE" or moves(source)
            excluded |= _with_children(source) if is_actor else {source.owner}
    return excluded
