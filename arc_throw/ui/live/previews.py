"""One solved flight, or the reason that there is none, with the points and figures to show."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from mathutils import Vector
from numpy.typing import ArrayLike

from ...core.maths.vectors import Array, lengths
from ...core.motion.flight import Flight, Obstacle
from ...core.motion.paths.air import AirArc
from ...core.motion.result import Contact, Throw
from ...core.motion.time_warp import NO_WARP
from ...core.notes import Note
from ...core.settings.declarations import SPINNING
from ..forms.arguments import ThrowArguments, position
from ..forms.wording import for_sidebar

SEARCHING = "Finding the landing\N{HORIZONTAL ELLIPSIS}"

_MOST_DOTS = 500
_LEAST_SEGMENTS, _MOST_SEGMENTS = 48, 2000
_DASHES = 16
_GHOSTS_PER_TURN, _MOST_FOR_SPIN = 5, 23
_GHOST_GAP = 1.8  # radii from one centre to the next, at which two hardly overlap
_TRIES_PER_GHOST = 8
_NO_POSES = np.empty(0), np.empty((0, 4, 4))


@dataclass(frozen=True)
class Sketch:
    lines: Array  # pairs of points
    dots: Array  # on whole frames
    marks: Array  # the release, the apex and the landing; of a refusal, its two ends


@dataclass(eq=False)
class Preview:
    args: ThrowArguments
    flight: Flight | None = None
    note: Note | None = None  # why it is refused
    ends: Array = field(default_factory=lambda: np.zeros((2, 3)))  # if refused: object and target
    contacts: tuple[Contact, ...] = ()  # as they were keyed, which a quick solve does not find
    is_keyed: bool = False  # the keys were made for this very flight
    is_edited: bool = False  # by hand since, so that they play something else
    is_checked: bool = False  # solved in full, with its obstacles
    _ghost_poses: dict[tuple[int, float], tuple[Array, Array]] = field(default_factory=dict)

    @classmethod
    def refused(cls, args: ThrowArguments, note: Note, start: Array | Vector) -> "Preview":
        end = position(args.place) if args.place else start
        return cls(args, note=note, ends=np.array([start, end]), is_checked=True)

    def show(self, flight: Flight) -> None:
        """Replace the flight with its full version."""
        self.flight = flight
        self._ghost_poses.clear()
        for name in "result", "sketch":
            vars(self).pop(name, None)

    @property
    def refusal(self) -> str:
        return for_sidebar(str(self.note)) if self.note else ""

    @property
    def flight_notes(self) -> tuple[Note, ...]:
        return self.result.notes if self.result else ()

    @property
    def lacks_landing(self) -> bool:
        return self.flight is not None and self.flight.is_unfinished

    @property
    def awaits_landing(self) -> bool:
        """Whether a search is still to come. One that was refused is not made again."""
        return self.lacks_landing and not (self.is_checked or self.note)

    @property
    def has_takes(self) -> bool:
        return self.lacks_landing or bool(self.flight and self.flight.landing)

    @cached_property
    def result(self) -> Throw | None:
        return self.flight.result() if self.flight else None

    @cached_property
    def sketch(self) -> Sketch:
        if self.flight:
            return _sketch_of(self.flight)
        dashes = np.linspace(self.ends[0], self.ends[1], 2 * _DASHES)
        return Sketch(dashes, np.empty((0, 3)), self.ends)

    @property
    def obstacles(self) -> tuple[Obstacle, ...]:
        return self.flight.obstacles if self.flight else ()

    def ghost_poses(self, count: int, radius: float) -> tuple[Array, Array]:
        """Return the frames of the ghosts of an object this large, and its matrices on them."""
        key = count, radius
        if self.flight and self.result and count and key not in self._ghost_poses:
            frames = _ghost_frames(self.flight, count, self.result.turns, _GHOST_GAP * radius)
            self._ghost_poses[key] = frames, self.flight.squashed_matrices(frames)
        return self._ghost_poses.get(key, _NO_POSES)

    def solved(self, height_from: str) -> dict[str, float]:
        """Return, by setting, the value that the throw worked out."""
        if self.flight is None or self.result is None:
            return {}
        # A time warp comes on top of the settings that give the arc.
        is_warped = self.flight.warp.changes_time
        result = replace(self.flight, warp=NO_WARP).result() if is_warped else self.result
        solved = settings_that_give(result, self.sketch.marks, self.flight.world.up, height_from)
        solved |= dict.fromkeys(SPINNING, 0.0)
        if isinstance(arc := self.flight.arc, AirArc):
            solved["curve"] = round(self.flight.bow[0], 3)
            solved["sidespin"] = round(float(arc.spin @ arc.up) / math.tau, 2) + 0.0  # never -0
        return solved


def settings_that_give(
    result: Throw, marks: ArrayLike, up: Array, height_from: str
) -> dict[str, float]:
    """Return, by setting, the value that would give this same flight. `marks` are a sketch's."""
    start, apex, landing = (np.asarray(marks) @ up).tolist()
    base = {"RELEASE": start, "HIGHEST": max(start, landing), "WORLD": 0.0}[height_from]
    release = result.release_frame
    rising = (result.apex_frame - release) / (result.land_frame - release)
    return {
        "frame": release,
        "max_height": apex - base,
        "apex_time": rising * result.flight_time,
        "land_frame": round(result.land_frame),
        "speed": result.speed,
        "angle": result.angle,
        **({"turns": result.turns} if result.turns else {}),
    }


def last_drawn(flight: Flight) -> float:
    """Return the frame up to which it is known where the object will be."""
    return min(flight.end_frame, flight.hand_over.frame if flight.hand_over else math.inf)


def _sketch_of(flight: Flight) -> Sketch:
    start, end = flight.release_frame, last_drawn(flight)
    whole = np.arange(math.ceil(start), math.floor(end) + 1, math.ceil((end - start) / _MOST_DOTS))
    # Several points to a frame keep the corner of a bounce sharp.
    segments = min(max(math.ceil(4 * (end - start)), _LEAST_SEGMENTS), _MOST_SEGMENTS)
    steps = start + np.arange(segments + 1) * ((end - start) / segments)
    marks = [start, flight.apex_frame, flight.land_frame]
    points = flight.positions(np.concatenate([marks, whole, steps]))
    path = points[3 + len(whole) :]
    return Sketch(np.repeat(path, 2, axis=0)[1:-1], points[3 : 3 + len(whole)], points[:3])


def _ghost_frames(flight: Flight, count: int, turns: float, gap: float) -> Array:
    """Return the last frame, and evenly spaced ones up to the landing that are a `gap` apart."""
    if count > 1:
        # Half a turn apart, ghosts would all look as if it did not spin.
        count = max(count, min(math.ceil(abs(turns) * _GHOSTS_PER_TURN), _MOST_FOR_SPIN))
    end = last_drawn(flight)
    landing = min(flight.land_frame, end)
    frames = np.linspace(landing, flight.release_frame, count * _TRIES_PER_GHOST + 1)
    points = flight.positions(frames)
    chosen, taken = [end], [flight.positions(end), points[-1]]
    index = _TRIES_PER_GHOST if end == landing else 0
    while index < len(frames) - 1:
        if lengths(np.array(taken) - points[index]).min() < gap:
            index += 1
            continue
        chosen.append(frames[index])
        taken.append(points[index])
        index += _TRIES_PER_GHOST
    return np.array(chosen[::-1])
