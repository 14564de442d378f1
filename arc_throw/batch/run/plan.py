"""What one run is asked to do."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ..common.files import file_digest
from ..common.folders import sheet_paths
from ..common.shots import RenderOptions, Shot
from ..common.version import Release
from .resume import Recipe, recipe_for

SHOTS_PER_SHEET = 100


@dataclass(frozen=True)
class Plan:
    shots: Sequence[Shot]
    out: Path
    options: RenderOptions
    release: Release
    device: str | None = None  # no part of the recipe, so that a run can go on with another
    render: bool = False
    dry_run: bool = False
    allow_scripts: bool = False
    is_list: bool = False  # it gets contact sheets, and its messages name columns
    builds_source: bool = False  # the demo builds its .blend file if that is missing
    # Cached, as many shots may share one .blend file.
    _digest: Callable[[Path], str] = field(default_factory=lambda: cache(file_digest))

    @property
    def sheets(self) -> list[Path]:
        """The contact sheets that the run draws."""
        shots = len(self.shots) if self.render and self.is_list else 0
        return sheet_paths(self.out, math.ceil(shots / SHOTS_PER_SHEET))

    def recipe(self, shot: Shot) -> Recipe:
        return recipe_for(
            shot, self._digest(shot.file), self.options, self.allow_scripts, self.release
        )
