"""A stored throw, as the panel lists it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ... import api
from ...scene.data.subjects import Subject
from ..forms import units, volley_form
from ..forms.arguments import ThrowArguments, exists
from .previews import Preview


@dataclass(eq=False)
class Listed:
    stored: api.StoredThrow
    args: ThrowArguments
    preview: Preview | None = None
    is_confirmed: bool = False  # that it is stale, by a full solve

    @classmethod
    def of(cls, stored: api.StoredThrow) -> "Listed":
        settings = stored.settings | {"frame": stored.volley_frame}
        args = ThrowArguments.of(target=stored.target, **settings)
        return cls(stored, args.let_go() if stored.is_let_go else args)

    @property
    def label(self) -> str:
        """Its release frame and its target."""
        place, name = self.args.place, "No Target" if self.stored.is_let_go else "?"
        if isinstance(place, Subject) and exists(place):
            name = place.name
        elif isinstance(place, tuple):
            name = "Point"
        return f"{units.frame(self.stored.frame)} \N{RIGHTWARDS ARROW} {name}"

    @property
    def is_stale(self) -> bool:
        return self.preview is not None and not self.preview.is_keyed

    @property
    def is_in_volley(self) -> bool:
        return self.stored.volley is not None

    @cached_property
    def options(self) -> ThrowArguments:
        """The settings of its volley as a whole."""
        return volley_form.unusual(self.stored.volley or {})

    def volley_arguments(
        self, whole: api.StoredVolley, args: ThrowArguments, options: ThrowArguments
    ) -> dict[str, Any]:
        """Return the keywords for its volley. Members keep their own targets, if unchanged."""
        targets = {"target": whole.target} if args.place == self.args.place else {}
        return {"target": None} | args.keywords() | options.keywords() | targets

    def has_edits(self) -> bool:
        """Tell whether its keys, or any in its volley, were changed by hand."""
        if self.stored.edited or not self.is_in_volley:
            return self.stored.edited
        return self.stored.whole_volley().edited_member() is not None

    @property
    def is_guarded(self) -> bool:
        """Whether only an explicit overwrite may replace its keys."""
        return self.stored.edited or self.stored.detached

    def is_keyed_as(self, preview: Preview) -> bool:
        """Tell whether its keys were made for the preview's flight."""
        if preview.flight is None or preview.result is None:
            return False
        # During a drag the launch alone tells, at a fraction of the cost.
        keyed = self.stored.result
        gap = math.dist(preview.result.velocity, keyed.velocity)
        return gap < 1e-3 * (1 + keyed.speed) and self.stored.matches(preview.flight)
