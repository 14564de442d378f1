"""What is known of one object or bone: its stored throws and their previews, solved on demand."""

from collections.abc import Callable
from functools import partial

import bpy

from ... import api
from ...core.errors import ThrowError
from ...core.motion.flight import Flight
from ...core.motion.takes import Landing
from ...core.settings.declarations import WAYPOINTS
from ...scene.data.blender_types import Throwables
from ...scene.data.channels import Channel
from ...scene.data.dependencies import closure
from ...scene.data.subjects import Subject
from ..forms.arguments import ThrowArguments, position
from ..forms.context import scene_in
from .ghosts import Ghost, read_ghost
from .listed import Listed
from .previews import Preview
from .volley_preview import VolleyPreview

SubjectKey = tuple[int, str]


def key_of(subject: Subject) -> SubjectKey:
    """Return a name for the subject that outlasts renaming and undo."""
    return subject.owner.session_uid, subject.bone


def is_held(subject: Subject) -> bool:
    """Tell whether something may have it in hand."""
    return bool(subject.data.constraints or subject.owner.parent_type == "BONE")


class Tracked:
    """Reading and solving make temporary data-blocks: never do so in drawing or a handler."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.throws: list[Listed] = []
        self.holds: list[tuple[float, str]] = []  # each one's frame, and its holder's name
        self.problem = ""  # why its stored throws cannot be read
        self.trial: Preview | None = None  # what the panel's settings would give
        self.trial_target = 0  # the `session_uid` of its target, like those in `aimed_at`
        self.volley_preview = VolleyPreview(subject)  # of what the panel describes
        self.ghost: Ghost | None = None
        self.aimed_at: set[int] = set()
        self.made_from: set[int] = set()  # an instancer's models and source
        self.involved: set[int] = set()  # its targets, holders, helpers and what moves those
        self.volleys: list[str] = []  # the tokens of those that it flies in
        self.is_known = False  # the three above are up to date, though `throws` may not be
        self.is_read = self._is_ghost_current = False
        self.is_touched = False  # by a change that Auto Update has yet to look at
        self.awaited_pose: dict[Channel, float] = {}  # which Auto Update wants keyed first
        self._drafts: dict[tuple[float, float | None], api.Draft] = {}
        self._volley_drafts: dict[float, Callable[[], Flight]] = {}
        self._trial_key: tuple[ThrowArguments, float | None] | None = None

    def forget_all(self) -> None:
        self.is_known = self.is_read = self._is_ghost_current = False
        self._drafts.clear()
        self._volley_drafts.clear()
        self.volley_preview.forget_members()
        self.forget_flights()

    def forget_flights(self) -> None:
        self.forget_trial()
        for listed in self.throws:
            listed.preview, listed.is_confirmed = None, False

    def forget_trial(self) -> None:
        self._trial_key = None
        self.volley_preview.forget()

    def forget_surroundings(self) -> None:
        """Drop what other objects bear on: the obstacles, and flights that bounce."""
        if self.volley_preview.previews:
            self.forget_trial()
        elif self.trial:
            self.trial.is_checked = False
            if self.trial.args.bounces:
                self.forget_trial()
        for listed in self.throws:
            if listed.args.bounces or listed.options.given.get("instances"):
                listed.preview, listed.is_confirmed, self.is_touched = None, False, True
            elif listed.preview and not listed.is_in_volley:
                listed.preview.is_checked = False

    def put_away(self) -> None:
        """Free what only a preview needs."""
        self.trial = self._trial_key = self.ghost = None
        self.volley_preview.clear()
        self._drafts.clear()

    def needs_solving(self, trial: ThrowArguments | None) -> bool:
        is_tried = self._trial_key == ((trial, None) if trial else None)
        return not (self.is_read and is_tried and all(listed.preview for listed in self.throws))

    def read(self, in_full: bool) -> None:
        """Read its throws. Of a volley's thousands, it may be enough to know the targets."""
        self.volleys = api.volleys_of(self.subject.data)
        if api.is_instancer(owner := self.subject.owner):
            self.made_from = {each.session_uid for each in api.inputs_of(owner)}
        self.is_known, self.is_read = True, in_full or not self.volleys
        if not self.is_read:
            self.aimed_at = {target.session_uid for target in api.targets_of(self.subject.data)}
            self.throws, self.involved = [], self.aimed_at
            return
        try:
            found, holds = api.stored(self.subject.data), api.holds(self.subject.data)
            self.problem = ""
        except ThrowError as error:
            found, holds, self.problem = [], [], str(error)
        self.holds = [(hold.frame, hold.holder.name if hold.holder else "?") for hold in holds]
        self.throws = [Listed.of(stored) for stored in found]
        places = (listed.args.place for listed in self.throws)
        self.aimed_at = {p.owner.session_uid for p in places if isinstance(p, Subject)}
        movers = (
            {link.owner.session_uid for link in closure(self.subject)} if found or holds else ()
        )
        ways = (listed.args.given.get(role) for listed in self.throws for role in WAYPOINTS)
        waypoints = (way.owner.session_uid for way in ways if isinstance(way, Subject))
        self.involved = {*self.aimed_at, *movers, *waypoints} - {self.subject.owner.session_uid}

    def solve(self, listed: Listed) -> None:
        if listed.preview is None:
            draft = partial(self._flight, listed.args, None)
            solve = partial(self._flight_in_volley, listed) if listed.is_in_volley else draft
            listed.preview = preview = self._preview(listed.args, solve)
            preview.is_edited = listed.stored.edited
            preview.is_keyed = listed.is_keyed_as(preview)
            preview.contacts = listed.stored.result.contacts if preview.is_keyed else ()
            # No obstacles are marked in a volley, as the rest of it would be among them.
            preview.is_checked = listed.is_in_volley

    def confirm(self, listed: Listed) -> None:
        """Check by a fuller solve whether a throw is stale, as a draft runs no simulation."""
        self.solve(listed)
        if listed.is_stale and not listed.is_confirmed:
            listed.is_confirmed = True
            listed.preview = preview = self._preview(
                listed.args, partial(listed.stored.flight, quick=True)
            )
            preview.is_keyed = preview.flight is not None and listed.stored.matches(preview.flight)
            preview.is_checked = listed.is_in_volley

    def awaits_key(self, frame: float) -> bool:
        """Tell whether it has a pose that was set after a release, and is not keyed yet.

        An update would drop such a pose or, on channels with no keys, take it for the grip.
        """
        awaited, self.awaited_pose = self.awaited_pose, {}
        for listed in self.throws:
            pose = {} if listed.is_guarded else listed.stored.unkeyed_pose()
            if pose and (frame > listed.stored.frame or pose == awaited):
                self.awaited_pose = pose
                break
        return bool(self.awaited_pose)

    def try_out(self, args: ThrowArguments | None, instead_of: float | None = None) -> None:
        """Preview a throw that is not stored, or a stored one with other settings."""
        self.volley_preview.clear()
        if args is None:
            self.trial = self._trial_key = None
        elif (args, instead_of) != self._trial_key:
            self._show_trial(self._preview(args, partial(self._flight, args, instead_of)))
            self._trial_key = args, instead_of

    def try_volley(
        self, objects: Throwables, is_burst: bool, args: ThrowArguments, options: ThrowArguments
    ) -> None:
        """Preview some flights of a volley or a burst that is not stored."""
        self.volley_preview.solve_new(objects, is_burst, args, options)
        self._show_trial(self.volley_preview.previews[0])

    def try_stored_volley(
        self, listed: Listed, args: ThrowArguments, options: ThrowArguments
    ) -> None:
        """Preview some flights of a stored volley, with its own settings or with others."""
        is_edited = (args, options) != (listed.args, listed.options)
        if is_edited or not listed.stored.is_in_burst:
            self.volley_preview.solve_stored(listed, args, options)
        else:  # a keyed burst is best seen by playing it; a quick solve knows only how it starts
            self.volley_preview.clear()
        if is_edited:
            self._show_trial(self.volley_preview.previews[0])
        else:
            self.trial = self._trial_key = None
            self.solve(listed)
        for preview in self.volley_preview.previews:
            preview.is_keyed = not (is_edited or listed.is_stale)

    def _show_trial(self, preview: Preview) -> None:
        self.trial, self._trial_key, place = preview, None, preview.args.place
        self.trial_target = place.owner.session_uid if isinstance(place, Subject) else 0

    def finish(self, preview: Preview, progress: Callable[[float], object]) -> None:
        """Add what is too slow for a drag: the obstacles, and a hull's landing."""
        preview.is_checked = True
        instead_of = self._trial_key[1] if self._trial_key and preview is self.trial else None
        try:
            if preview.flight and preview.is_keyed:
                (listed,) = (listed for listed in self.throws if listed.preview is preview)
                preview.show(listed.stored.flight(clearance=True))
            elif preview.flight:
                preview.show(self._flight(preview.args, instead_of, progress))
        except ThrowError as error:
            preview.note = error.note

    def landing_for(self, args: ThrowArguments) -> Landing | None:
        """Return the landing that a preview has found for these arguments, to be keyed."""
        previews = self.trial, *(listed.preview for listed in self.throws)
        return next((p.flight.landing for p in previews if p and p.flight and p.args == args), None)

    def read_ghost(self, frame: float) -> None:
        if api.is_instancer(self.subject.owner):
            return
        if not (self.ghost and self._is_ghost_current and self.ghost.frame in (None, frame)):
            self.ghost = read_ghost(self.subject, scene_in(bpy.context), frame)
            self._is_ghost_current = True

    def _preview(self, args: ThrowArguments, solve: Callable[[], Flight]) -> Preview:
        try:
            return Preview(args, solve())
        except ThrowError as error:
            drafts = [draft for at, draft in self._drafts.items() if at[0] == args.given["frame"]]
            start = drafts[0].release.origin if drafts else position(self.subject)
            return Preview.refused(args, error.note, start)

    def _flight_in_volley(self, listed: Listed) -> Flight:
        frame = listed.stored.frame
        if frame not in self._volley_drafts:
            self._volley_drafts[frame] = listed.stored.draft().flight
        return self._volley_drafts[frame]()

    def _flight(
        self,
        args: ThrowArguments,
        instead_of: float | None,
        progress: Callable[[float], object] | None = None,
    ) -> Flight:
        """Return a quick solve or, given a `progress`, a full one."""
        if not args.is_complete:
            raise ThrowError("The target is gone; pick a new one, or delete this throw.")
        key = args.given["frame"], None if instead_of == args.given["frame"] else instead_of
        if key not in self._drafts:
            # Scrubbing would otherwise leave one behind for each frame.
            kept = {(listed.stored.frame, None) for listed in self.throws}
            self._drafts = {at: draft for at, draft in self._drafts.items() if at in kept}
            self._drafts[key] = api.Draft(self.subject.data, *key)
        return self._drafts[key].flight(
            **args.keywords("frame"),
            clearance=bool(progress),
            quick=not progress,
            progress=progress,
        )
