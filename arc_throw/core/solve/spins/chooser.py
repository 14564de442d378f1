"""Choose the spin that the settings ask for. All but free spin also work on many flights."""

import math
from functools import cached_property

import numpy as np

from ...errors import ThrowError
from ...maths import quaternions as quat
from ...maths.vectors import Array, Numbers, across, cross, dot, lengths, unit
from ...motion.axe_edge import Edge
from ...motion.paths.air import AirArc
from ...motion.paths.forces import Path
from ...motion.situation import Release, World
from ...motion.spins.free_spin import FreeSpin, Inertia
from ...motion.spins.spin import (
    METRES_PER_TURN,
    AlongVelocity,
    Gliding,
    NoSpin,
    Spin,
    Squared,
    Tumble,
    arrival_heading,
    arriving_at,
    nearest_angle,
)
from ...notes import Note
from ...settings.declarations import MAX_TURNS, Settings
from .free_spin_aim import TUMBLE_INSTEAD, LandingSearch

_FASTEST_TURNS_PER_SECOND = 6.0


class SpinChooser:
    """Makes the spin that the settings ask for, for any arc that the solver tries."""

    def __init__(self, settings: Settings, release: Release, world: World, factor: Numbers) -> None:
        """`factor` varies the turns within a volley."""
        self._settings, self._release, self._frame_time = settings, release, world.clock.frame_time
        self._factor, self._turn_length = factor, METRES_PER_TURN / world.metres
        self.tip, self._search = release.axes[..., 1, :], LandingSearch()
        # A character's longest axis would give a jump straight up an odd axis to turn about.
        has_tip = settings.spin != "NONE" and not settings.is_body
        leads = settings.spin == "AIM" or settings.land_rotation == "TIP_FIRST"
        self.edge: Edge | None = None
        if settings.land_rotation == "EDGE_FIRST":
            self.edge = release.edge(settings.tip_axis)
        if self.edge:
            self.tip = self.edge.bite
        elif has_tip or leads or settings.touches_with_tip:
            self.tip = release.tip(settings.tip_axis)[0]

    def choose(self, arc: Path, travel: Array, target_orientation: Array) -> Spin:
        """Return the spin for an arc. `travel`, from the object to the target, is forward."""
        spin = self._as_asked(arc, travel, target_orientation)
        if self._settings.keeps_grip and self._settings.spin not in ("TUMBLE", "FREE"):
            turn = quat.between(self._release.orientation, target_orientation)
            return arriving_at(spin, arc.duration, turn, late=self._settings.lifts)
        return spin

    def _as_asked(self, arc: Path, travel: Array, target_orientation: Array) -> Spin:
        settings = self._settings
        if settings.lifts and isinstance(arc, AirArc):
            if settings.glides:
                return Gliding(arc, self._release.disc_top(arc.up))
            rate = np.array(arc.spin)
            return Tumble(unit(rate), float(lengths(rate)) * arc.duration, arc.duration)
        if settings.spin == "NONE":
            return NoSpin()
        if settings.spin == "INHERIT":
            return self._inherited(float(arc.duration))
        if settings.spin == "AIM":
            side = self._side(arc.velocity_at(arc.apex_time), arc.up)
            turns = (settings.turns or 0.0) * self._factor
            return AlongVelocity.of(arc, side, self.tip, turns, self._frame_time)

        if self.edge:
            # The blade's plane must hold the pivot's path, and an axe's origin is far from that.
            travel = travel + self._release.origin - arc.start
        if settings.spin_axis == "AUTO":
            axis = self._side(travel, arc.up)
        else:
            axis = self._release.axes[..., "XYZ".index(settings.spin_axis), :]
        turns = self._natural_turns(arc, travel) if settings.turns is None else settings.turns
        turns = turns * self._factor
        steady = Tumble(axis, math.tau * turns, arc.duration)
        if settings.lands_like_target:
            steady = self._landing_like(steady, target_orientation)
        elif self.edge:
            landed = self._edge_first(self.edge, arc, self._side(travel, arc.up))
            if settings.spin == "TUMBLE" and settings.spin_axis == "AUTO":
                twist = quat.swing(self.edge.normal, axis)
                landed = quat.between(quat.about(*twist), landed)
                orientation = quat.multiply(landed, self._release.orientation)
                return Squared(self._landing_like(steady, orientation), *twist)
            steady = self._landing_like(steady, quat.multiply(landed, self._release.orientation))
        elif settings.land_rotation != "ANY":
            steady = self._landing_tip_first(steady, arc)
        return self._torque_free(steady, float(turns)) if settings.spin == "FREE" else steady

    def _inherited(self, duration: float) -> Spin:
        sweep = self._release.spin * duration
        if (turns := float(lengths(sweep)) / math.tau) > MAX_TURNS:
            template = (
                "The spin that it has would make {turns:,} turns, and the limit is {most:,}; give "
                "a shorter flight, or set Spin to TUMBLE."
            )
            figures = {"turns": math.ceil(turns), "most": MAX_TURNS}
            raise ThrowError(Note("too_many_turns", template, TUMBLE_INSTEAD, **figures))
        if turns < 1e-6:
            return NoSpin()
        return FreeSpin(self._inertia, sweep, sweep, 1.0, duration)

    def _landing_like(self, wanted: Tumble, orientation: Array) -> Tumble:
        return wanted.ending_at(quat.between(self._release.orientation, orientation))

    def _landing_tip_first(self, wanted: Tumble, arc: Path) -> Tumble:
        axis, heading = wanted.axis, arrival_heading(arc)
        start, end = across(self.tip, axis), across(heading, axis)
        quarter_on = cross(axis, start)
        angle = nearest_angle(np.arctan2(dot(quarter_on, end), dot(start, end)), wanted.angle)
        # With the tip along the axis, as in a spiral, any number of turns will do.
        angle = np.where(np.minimum(dot(start, start), dot(end, end)) > 0.01, angle, wanted.angle)
        turned = start * np.cos(angle)[..., None] + quarter_on * np.sin(angle)[..., None]
        return Tumble(axis, angle, wanted.duration, *quat.swing(self.tip - start + turned, heading))

    def _edge_first(self, edge: Edge, arc: Path, side: Array) -> Array:
        """Return the turn from the release to biting along the arrival, with the blade upright."""
        heading = arrival_heading(arc)
        side = unit(across(side, heading))
        held = np.array([edge.bite, edge.normal, cross(edge.bite, edge.normal)])
        return quat.from_matrix(np.array([heading, side, cross(heading, side)]).T @ held)

    def _torque_free(self, steady: Tumble, turns: float) -> FreeSpin:
        """Return the free spin that starts as the steady one does, or that lands as it does."""
        angle, landed = float(steady.angle), steady.at(np.asarray(steady.duration))

        def miss(rotation: Array) -> Array:
            if not (self._settings.lands_like_target or self.edge):
                return quat.rotate(rotation, self.tip) - quat.rotate(landed, self.tip)
            return quat.miss(rotation, landed)

        sweep = asked = steady.axis * angle
        if self._settings.land_rotation != "ANY" or self._settings.keeps_grip:
            sweep = self._search.sweep(self._inertia, miss, steady.axis, angle, turns)
        return FreeSpin(self._inertia, sweep, asked, math.copysign(1.0, angle), steady.duration)

    @cached_property
    def _inertia(self) -> Inertia:
        return Inertia(self._release.shape.inertia)

    def _side(self, travel: Array, up: Array) -> Array:
        """Return up × travel. Straight up or down, the object's own pose picks the side."""
        side = cross(up, travel)
        size = lengths(side)[..., None]
        if size.min() > 1e-4:
            return side / size
        axes = self._release.axes
        for other in cross(up, self.tip), across(axes[..., 0, :], up), across(axes[..., 1, :], up):
            side = np.where(lengths(side)[..., None] > 1e-4, side, other)
        return unit(side)

    def _natural_turns(self, arc: Path, travel: Array) -> Numbers:
        # Past a quarter turn in a frame, the eye loses the direction.
        fastest = arc.duration * min(_FASTEST_TURNS_PER_SECOND, 0.25 / self._frame_time)
        turns = np.minimum(np.minimum(lengths(travel) / self._turn_length, fastest), MAX_TURNS)
        return np.maximum(np.rint(turns), 1.0)
