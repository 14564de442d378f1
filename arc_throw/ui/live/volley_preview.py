"""The few flights that stand for a whole volley or burst in the viewport."""

from typing import Any

from ... import api
from ...core.errors import ThrowError
from ...scene.data.blender_types import Throwables
from ...scene.data.subjects import Subject
from ..forms.arguments import ThrowArguments, position
from .listed import Listed
from .previews import Preview


class VolleyPreview:
    """It solves again only when it is asked for something else, or has been told to `forget`."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self.previews: list[Preview] = []  # just one, if it is refused
        self.forget_members()

    def forget_members(self) -> None:
        self._whole: api.StoredVolley | None = None
        self._draft: tuple[object, api.VolleyDraft] | None = None
        self.forget()

    def forget(self) -> None:
        self._asked: object = None

    def clear(self) -> None:
        self.previews, self._asked = [], None

    def solve_new(
        self, objects: Throwables, is_burst: bool, args: ThrowArguments, options: ThrowArguments
    ) -> None:
        if (asked := (objects, is_burst, args, options)) != self._asked:
            self._asked = asked
            try:
                self._solve(objects, is_burst, args, args.keywords() | options.keywords())
            except ThrowError as error:
                self._refuse(args, error)

    def solve_stored(self, listed: Listed, args: ThrowArguments, options: ThrowArguments) -> None:
        if (asked := (listed, args, options)) != self._asked:
            self._asked = asked
            try:
                whole = self._whole = self._whole or listed.stored.whole_volley()
                keywords = listed.volley_arguments(whole, args, options)
                self._solve(whole.objects, whole.is_burst, args, keywords)
            except ThrowError as error:
                self._refuse(args, error)

    def _solve(
        self, objects: Throwables, is_burst: bool, args: ThrowArguments, keywords: dict[str, Any]
    ) -> None:
        if self._draft is None or self._draft[0] != (objects, is_burst):
            self._draft = (objects, is_burst), api.VolleyDraft(objects, is_burst)
        # No obstacles are looked for, as the rest of the volley would be among them.
        flights = self._draft[1].flights(**keywords)
        self.previews = [Preview(args, flight, is_checked=True) for flight in flights]

    def _refuse(self, args: ThrowArguments, error: ThrowError) -> None:
        self.previews = [Preview.refused(args, error.note, position(self._subject))]
