"""Blender's rigid bodies as the `Engine` of hull landings and bursts."""

from collections.abc import Callable, Generator, Sequence

from ....core.collision.engine import Stage, Start
from ....core.collision.hull import Hull
from ....core.maths.vectors import Array
from ....core.motion.situation import Release
from ....core.motion.takes import Take
from .burst_run import BurstRun
from .convex_hull import convex_hull
from .scratch_world import COLLISION_COLLECTIONS
from .takes_run import TakesRun


class RigidBodyEngine:
    most_takes = COLLISION_COLLECTIONS

    def __init__(self, progress: Callable[[float], object] | None = None) -> None:
        self._progress = progress

    def report(self, fraction: float) -> None:
        if self._progress:
            self._progress(fraction)

    def hull_of(self, release: Release) -> Hull:
        return convex_hull(release)

    def run(self, stage: Stage, starts: Sequence[Start]) -> Generator[tuple[int, Take], None, None]:
        return TakesRun(stage, [stage.hull] * len(starts), starts).takes()

    def burst(
        self, stage: Stage, hulls: Sequence[Hull], starts: Sequence[Start], delays: Array
    ) -> list[Take]:
        return BurstRun(stage, hulls, starts, delays).all_takes(self.report)
