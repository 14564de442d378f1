"""A volley as instances: solve its members as arrays, and write them onto one object."""

from collections.abc import Mapping, Sequence

import numpy as np
from bpy.types import Object

from ....core.errors import ThrowError
from ....core.maths.vectors import Array, Indices, Mask, lengths, triple
from ....core.motion.crowd import Crowd
from ....core.motion.result import Throw, throws_from
from ....core.notes import listed
from ....core.settings.declarations import SETTINGS
from ....core.solve.flight_notes import common_notes, notes_of
from ....core.solve.volleys.array_solver import beyond_arrays, solve_salvo
from ....core.solve.volleys.grounding import landing_spots
from ....core.solve.volleys.salvo import Salvo
from ...data.blender_types import not_none
from ...data.change import Change
from ...data.dependencies import moves
from ...data.refusals import refusal
from ...data.subjects import NOWHERE, Subject
from ...data.world import read_world
from ...read.release import read_destination
from ...read.sampling import Sampler
from ...store import storage
from ...store.record import Record, figures_of
from ...store.volley_member import offset_by
from ...write.instances import instancer
from ...write.instances.attributes import Columns, columns_of
from ...write.instances.nodes import Piece, Staging
from ..progress_meter import ProgressMeter
from ..throw import end_poses
from .casting import shown_parts
from .plan import VolleyPlan
from .preparing import enters_mesh, is_grounded, terrain_of
from .sample_flights import sample_flights

_AT_ONCE = 8192  # members; more would outgrow the processor's cache
_TYPICAL = 8  # members, besides the outermost


class Instancing:
    """A volley of instances, solved when this is made. Nothing changes until it is written."""

    def __init__(self, plan: VolleyPlan, advance: ProgressMeter) -> None:
        check_instanced(plan)
        self._plan, self._cast, self._settings = plan, not_none(plan.casting), plan.first.settings
        self._world = read_world(plan.scene, plan.volley.frame)
        job, frame = plan.jobs(self._cast.models[:1], [0])[0], plan.volley.frame
        with Sampler(plan.scene, may_step_scene=False) as sampler:
            target = read_destination(plan.first.place, job[0], sampler, "target")
            self._target = target.matrix_at(frame)
            is_laid = is_grounded(job[1])
            self._terrain = terrain_of(job, sampler, plan.owners, plan.source) if is_laid else None
            self._families = [
                [(obj, sampler.track(Subject(obj))(frame)) for obj in shown_parts(model.owner)]
                for model in self._cast.models
            ]
        self._first = sample_flights(plan, [0], terrain=self._terrain)[0]
        self._spots = np.empty((len(plan.frames), 3))
        self._parts: list[Columns] = []
        self._pivots = np.zeros((len(self._cast.models), 3))
        self._solve_all(advance)

    def _solve_all(self, advance: ProgressMeter) -> None:
        count, refused, extremes = len(self._spots), [], []
        for start in range(0, count, _AT_ONCE):
            rows = np.arange(start, min(start + _AT_ONCE, count))
            self._aim(rows)
            salvo, is_good = self._solve(rows)
            refused += rows[~is_good].tolist()
            if not refused:
                self._parts.append(columns_of(salvo))
                self._pivots[self._cast.model_of[rows]], self._quivers = salvo.pivots, salvo.quivers
                figures = _spanning_figures(salvo)
                extremes.append((rows[figures.argmax(axis=1)], figures.max(axis=1)))
            advance(len(rows))
        if refused:
            raise self._refusal(refused)
        bests, values = map(np.array, zip(*extremes, strict=True))
        outermost = np.take_along_axis(bests, values.argmax(axis=0)[None], axis=0)[0].tolist()
        self._typical = sorted({*outermost, *range(min(count, _TYPICAL))})

    def _aim(self, rows: Indices) -> None:
        plan, is_scattered = self._plan, self._plan.volley.on_surface
        targets = np.tile(self._target, (len(rows), 1, 1))
        targets = offset_by(targets, plan.offsets[rows], is_scattered)
        self._spots[rows] = targets[:, :3, 3]
        if self._terrain:
            release = self._cast.releases(rows, plan.frames[rows])
            inputs = self._settings, self._world, release, targets, plan.variation.only(rows)
            self._spots[rows] = landing_spots(*inputs, self._terrain, not is_scattered)

    def _solve(self, rows: Indices) -> tuple[Salvo, Mask]:
        targets = np.tile(self._target, (len(rows), 1, 1))
        targets[:, :3, 3] = self._spots[rows]
        release = self._cast.releases(rows, self._plan.frames[rows])
        variation = self._plan.variation.only(rows)
        return solve_salvo(self._settings, self._world, release, targets, variation)

    def _refusal(self, rows: Sequence[int]) -> ThrowError:
        cause = refusal("unsolved_instance")
        try:
            sample_flights(self._plan, rows[:1], terrain=self._terrain)
        except ThrowError as error:
            cause = error
        return cause.about(
            f"{len(rows):,} of {len(self._spots):,} cannot be thrown. For one of them"
        )

    def nearest(self, count: int, point: Array | None) -> list[int]:
        """Return the members that land nearest to a point, or else to the target."""
        if not count:
            return []
        distances = lengths(self._spots - (self._target[:3, 3] if point is None else point))
        return sorted(np.argsort(distances)[:count].tolist())

    def write(self, change: Change, obj: Object, keyed: Sequence[int]) -> None:
        """Put the instances on the object, but for the `keyed` rows, which have their own."""
        plan, cast, world = self._plan, self._cast, self._world
        more: Columns = {"model": cast.model_of * 1.0} if len(cast.models) > 1 else {}
        if keyed:
            more["is keyed"] = np.isin(np.arange(len(self._spots)), keyed) * 1.0
        for index, part in enumerate(self._parts):
            part |= {name: column[index * _AT_ONCE :][:_AT_ONCE] for name, column in more.items()}
        pieces = []
        for index, family in enumerate(self._families):
            pivot = cast.stacked.origin[index] + self._pivots[index]
            pieces += [Piece(index, part, offset_by(at, -pivot, False)) for part, at in family]
        staging = Staging(
            pieces, world.up, world.key_scale, self._quivers, plan.volley.hides_before
        )
        instancer.fill(change, obj, self._parts, staging, cast.tag() | {"keyed": list(keyed)})
        storage.save(change, Subject(obj), [self._record(obj)])

    def _record(self, obj: Object) -> Record:
        """Return the first member's record, which is stored to tell when the volley is stale."""
        request, result = self._plan.jobs([Subject(obj)], [0])[0][1], self._first.result()
        return Record(
            token=self._plan.volley.token,
            frame=request.frame,
            place=request.place,
            place_name=request.target.name if request.target else "the target",
            settings=request.given,
            result=figures_of(result),
            notes=list(result.notes),
            poses=end_poses(self._first),
            rotation_mode=obj.rotation_mode,
            member=request.member,
        )

    def crowd(self, obj: Object, keyed: Mapping[int, Throw], left_out: Sequence[int] = ()) -> Crowd:
        """Return the members' throws, with the `keyed` ones in place of those rows' instances."""
        self._parts, self._terrain = [], None  # reading the throws needs neither
        world = self._world
        common = [note.in_units(world.units) for note in common_notes(self._first)]

        def read(rows: Sequence[int]) -> list[Throw]:
            salvo = self._solve(np.array(rows))[0]
            throws = throws_from(
                salvo.figures(),
                notes_of(salvo, common),
                lambda row, frame: triple(salvo.position(row, frame)),
                [obj] * len(rows),
                {},
                world.units,
            )
            return [keyed.get(row, throw) for row, throw in zip(rows, throws, strict=True)]

        listed = np.delete(np.arange(len(self._spots)), list(left_out))
        typical = read([row for row in self._typical if row not in left_out] or listed[:1].tolist())
        return Crowd(len(listed), lambda at: read(listed[list(at)].tolist()), typical)


def check_instanced(plan: VolleyPlan) -> None:
    """Refuse, by name, what instances cannot do."""
    first, volley = plan.first, plan.volley
    if beyond := beyond_arrays(first.settings):
        values = (getattr(first.settings, name) for name in beyond)
        labels = (
            f"{SETTINGS[name].label} {value}" if isinstance(value, str) else SETTINGS[name].label
            for name, value in zip(beyond, values, strict=True)
        )
        has_air = first.settings.terminal_speed is not None
        raise refusal("not_instanced", labels=listed(labels), air=" through air" * has_air)
    if first.place is NOWHERE or plan.places:
        raise refusal("instances_need_one_target")
    if first.target and plan.has_moving_target:
        raise refusal("moving_target", label="Instances", name=first.target.name)
    for model in plan.subjects:
        for part in filter(moves, map(Subject, shown_parts(model.owner))):
            raise refusal("instances_of_animated", name=part.name)
    if enters_mesh(first) and not (volley.is_on_ground or volley.on_surface):
        raise refusal("instances_into_mesh", name=not_none(first.target).name)


def _spanning_figures(salvo: Salvo) -> Array:
    """Return rows of figures whose greatest values pick out the members that span the volley."""
    arc = salvo.arc
    points = (arc.position(times).T for times in (0 * arc.duration, arc.apex_time, arc.duration))
    frames = salvo.release_frames, salvo.land_frames, lengths(arc.velocity)
    figures = np.vstack([*points, *frames])
    return np.vstack([figures, -figures])
