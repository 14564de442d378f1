"""Solve many flights at once: no bounces, no lift, and targets that stand still.

The spins and the fitter are those of a single throw, given a row for each flight.
"""

from dataclasses import fields
from typing import cast

import numpy as np

from ...curves.flight_samples import MOST_TURNS_PER_FRAME
from ...maths import quaternions
from ...maths.roots import fixed_point
from ...maths.vectors import Array, Mask
from ...motion.clock import SHORTEST_FLIGHT
from ...motion.paths.air import Drag
from ...motion.paths.air_arcs import AirArcs
from ...motion.paths.forces import force_of
from ...motion.paths.parabola import Arc
from ...motion.situation import Release, Variation, World, orientation_of
from ...motion.spins.quiver import Quivers, quiver_axis
from ...motion.spins.spin import Spin, arrival_heading, final_spin
from ...settings.declarations import LAST_FRAME, MAX_FRAMES, Settings
from ..arcs.rules import derives_gravity, varies_solved_time
from ..contact_point import ContactPoint
from .air_shooting import AirShooter
from .rules import Rules
from .salvo import Salvo

# Any other setting that is off its default leaves the flights to the single solver.
KNOWN_SETTINGS = {
    *("max_height", "height_from", "apex_time", "land_frame", "speed", "lob", "angle"),
    *("frame", "gravity_scale", "whole_frames", "mass", "preset", "ending", "contact"),
    *("spin", "turns", "spin_axis", "land_rotation", "tip_axis", "pivot"),
    *("terminal_speed", "wind", "depth", "quiver"),
    *("bounciness", "friction", "rolling_resistance", "colliders"),  # unused without bounces
}


def beyond_arrays(settings: Settings) -> list[str]:
    """Name the settings for which these flights cannot be solved as arrays."""
    has_air = settings.terminal_speed is not None
    searches_gravity = has_air and derives_gravity(settings)
    is_beyond = {
        "spin": settings.spin not in ("NONE", "TUMBLE", "AIM"),
        "land_rotation": settings.land_rotation == "EDGE_FIRST",
        "ending": not settings.ending_kind.stays,
        "pivot": settings.is_body,
        "preset": settings.glides,
        "whole_frames": has_air and settings.whole_frames,
        "apex_time": searches_gravity and settings.apex_time is not None,
        "land_frame": searches_gravity and settings.land_frame is not None,
    }
    for field in fields(settings):
        if field.name not in KNOWN_SETTINGS:
            value, default = getattr(settings, field.name), field.default
            is_beyond[field.name] = value is not None if default is None else value != default
    return [name for name in is_beyond if is_beyond[name]]


def is_plain(settings: Settings) -> bool:
    return not beyond_arrays(settings)


def solve_salvo(
    settings: Settings, world: World, release: Release, targets: Array, variation: Variation
) -> tuple[Salvo, Mask]:
    """Solve flights from rest onto target matrices, and tell which are good.

    The others are for the single solver, which either copes or says why not. A Depth counts from
    the targets themselves.
    """
    contact = ContactPoint(settings, world, release, variation.turns)
    frames, up, points = np.asarray(release.frame), world.up, targets[:, :3, 3]
    is_matched = settings.land_rotation == "TARGET"
    orientations = orientation_of(targets) if is_matched else quaternions.IDENTITY
    clock, force = world.clock.starting(frames), force_of(settings, world, release)
    deadlines, depth = None, settings.depth or 0.0
    if settings.land_frame is not None:
        deadlines = np.maximum(clock.seconds(settings.land_frame), 1e-9)
    rules = Rules.of(settings, up, force.gravity, contact.start @ up, deadlines, variation.arc)
    lever, is_good = contact.lever(quaternions.IDENTITY), np.ones(len(frames), dtype=bool)
    way, travel = points - contact.start, points - release.origin

    def obeying(rules: Rules, sinking: Array | None = None) -> tuple[Arc | AirArcs, Spin]:
        """Return the arc that hits, by iteration: the arc and the landing pose are linked."""
        nonlocal lever, is_good
        tried: list[tuple[Arc | AirArcs, Spin, Mask]] = []
        shooter: AirShooter | None = None

        def lever_after(guess: Array) -> Array:
            nonlocal shooter
            durations, gravities, is_met = rules.parabolas(way - guess)
            durations = np.clip(durations, 1e-6, 2 * MAX_FRAMES * clock.frame_time)
            arc = Arc.through(contact.start, points - guess, up, gravities, durations)
            if isinstance(force, Drag) and force.gravity:
                shooter = shooter or AirShooter(force, rules, arc)
                arcs, is_met = shooter.solve(way - guess)
                arc = cast(Arc, arcs)  # a spin asks nothing of it that these lack
            spin = contact.spins.choose(arc, travel, orientations)
            tried[:] = [(arc, spin, is_met)]
            found = contact.lever(spin.at(arc.duration))
            if depth:
                found = found - (depth * arrival_heading(arc) if sinking is None else sinking)
            return np.where(np.isfinite(found), found, guess)

        lever, has_converged = fixed_point(lever_after, lever, 1e-6)
        arc, spin, is_met = tried[0]
        is_good &= has_converged & is_met
        return arc, spin

    def retimed(sinking: Array | None) -> tuple[Arc | AirArcs, Spin]:
        arc, spin = obeying(rules, sinking)
        if is_varied:
            arc, spin = obeying(rules.lasting(arc.duration * variation.arc, rules.gravity, False))
        if settings.whole_frames:
            times = clock.whole_duration(arc.duration)
            gravities = arc.gravity * (arc.duration / times) ** 2
            arc, spin = obeying(rules.lasting(times, gravities, True))
        return arc, spin

    is_varied = varies_solved_time(settings) and np.any(variation.arc != 1)
    arc, spin = retimed(None)
    if depth and (is_varied or settings.whole_frames):
        # As for one throw, the time that is changed is that to where the tip ends up.
        arc, spin = retimed(depth * arrival_heading(cast(Arc, arc)))

    quivers = None
    if settings.quiver:
        heading, landings = arrival_heading(cast(Arc, arc)), clock.frames(arc.duration).round(9)
        axis = quiver_axis(heading, final_spin(spin, arc.duration), up)
        quivers = Quivers.of(points, axis, settings.quiver, landings, clock.frame_time)
    solved = Salvo(world, release, arc, spin, contact.pivot, contact.sets_rotation, quivers)
    spans = solved.land_frames - frames
    is_good &= (spans >= SHORTEST_FLIGHT) & (spans <= MAX_FRAMES)
    is_good &= np.abs(solved.turns) <= MOST_TURNS_PER_FRAME * spans * clock.key_scale
    return solved, is_good & (solved.land_frames <= LAST_FRAME)
