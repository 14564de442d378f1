"""What the copies of a volley are made of, and where each one starts."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Collection, Object

from ....core.maths.vectors import Array, Indices
from ....core.motion.situation import Release
from ...data.subjects import Subject
from ..preview import Draft


@dataclass(frozen=True)
class Casting:
    """The models that a volley copies, and the model and start of each member."""

    origin: Object | Collection  # as it was given
    models: list[Subject]
    frame: float
    model_of: Indices  # for each member
    starts: Array | None  # their origins, if those are not the models' own
    named: dict[str, Any]  # the volley's options that are objects or points

    @cached_property
    def _releases(self) -> list[Release]:
        return [Draft(model.data, self.frame).release for model in self.models]

    @cached_property
    def stacked(self) -> Release:
        """The models as they lie on the volley's first frame."""
        return Release.stacked(self._releases)

    def release(self, row: int, frame: float) -> Release:
        model = self._releases[int(self.model_of[row])]
        matrix = model.matrix.copy()
        if self.starts is not None:
            matrix[:3, 3] = self.starts[row]
        return model.at(frame, matrix)

    def releases(self, rows: Indices, frames: Array) -> Release:
        release = replace(self.stacked.only(self.model_of[rows]), frame=np.asarray(frames))
        if self.starts is not None:
            release.matrix[:, :3, 3] = self.starts[rows]
        return release

    def tag(self) -> dict[str, Any]:
        """Return what is stored to make them again."""
        return {"source": self.origin, "options": self.named}


def shown_parts(model: Object) -> list[Object]:
    """Return it and its children. One that is hidden whole was only put out of the way."""
    children = model.children_recursive
    is_put_away = model.hide_render and all(child.hide_render for child in children)
    return [model, *(child for child in children if is_put_away or not child.hide_render)]
