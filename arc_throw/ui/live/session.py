"""What the panel and the viewport show: which objects, which of their throws, and the previews.

`refresh` chooses and solves them, from a timer or an operator. Drawing only looks at the outcome.
"""

import math
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import cast

from bpy.types import Context

from ... import api
from ...core.motion.crowd import typical_of
from ...core.motion.result import Throw
from ...core.settings.letting_go import BURST_DEFAULTS
from ...scene.data.blender_types import Throwables
from ...scene.data.subjects import Subject, as_subject
from ...scene.data.world import current_frame
from ..forms import conversion, modes, volley_form
from ..forms.arguments import ThrowArguments, exists
from ..forms.context import Form, group_on, scene_in
from . import aims, pending_edits
from .focus import chooser, companions_of, selected_throws
from .listed import Listed
from .picked_forms import PickedForms, list_rows
from .previews import Preview
from .scene_list import Entry, list_scene
from .tracking import SubjectKey, Tracked, key_of
from .user import selection
from .watcher import watcher

IN_PANEL = "arc_throw_panel"  # a context member that only the panel's buttons have
NO_TARGET = "Pick a target, or select it together with the object"
MOST_KEYED_UNASKED = 2000  # copies; with more, an edit waits for the Update button
MOST_SHOWN = 50  # objects and bones with a preview at once


class Session:
    def __init__(self) -> None:
        self.wants_trials = False  # a trial, or unkeyed throw, shows only beside the panel
        self.forget_file()

    def forget_file(self) -> None:
        aims.forget_file()
        chooser.forget()
        pending_edits.forget()
        self._focus_key: SubjectKey | None = None
        self._picked_frame: float | None = None
        self._frames: list[float] = []
        self.is_adding = False
        self.forget_data()

    def forget_data(self) -> None:
        """Let go of all of Blender's data, as before undo replaces it."""
        self.focus: Tracked | None = None  # what the panel is about
        self.picked: Listed | None = None  # its stored throw that is being edited
        self.shown: list[Tracked] = []
        self.listing: list[Entry] = []  # the scene's throws, while the panel lists them
        self.companions = 0  # other selected things that Throw would send along
        self.second: Subject | None = None  # the selected thing that serves as the target
        self._picked_forms = PickedForms()

    def form(self, context: Context) -> Form:
        """Return the settings that the panel shows: the picked throw's, or the next one's."""
        if self.picked:
            return cast(Form, group_on(context.window_manager).picked)
        return modes.forms_of(scene_in(context), self.mode(context))[0]

    def volley_form(self, context: Context) -> Form:
        """Return the form of the picked volley's own settings, or of the next volley's."""
        if self.is_in_volley:
            return cast(Form, group_on(context.window_manager).picked_volley)
        return modes.forms_of(scene_in(context), self.mode(context))[1]

    def mode(self, context: Context) -> str:
        """Return whether the panel is about a single throw, a volley or a burst."""
        if self.picked is None:
            return str(group_on(context.scene).mode)
        if self.picked.stored.is_in_burst:
            return modes.BURST
        return modes.VOLLEY if self.picked.is_in_volley else modes.SINGLE

    @property
    def is_in_volley(self) -> bool:
        """Whether the panel shows one throw of a volley, whose settings are those of all."""
        return self.picked is not None and self.picked.is_in_volley

    def args(self, context: Context) -> ThrowArguments:
        """Return the throw that the panel describes."""
        args = conversion.read(self.form(context))
        if self.picked and (loaded := self._picked_forms.args) and args == loaded.shown:
            return self.picked.args  # in full precision
        if "frame" not in args.given:
            frame = (
                self.picked.stored.volley_frame if self.picked else current_frame(scene_in(context))
            )
            args = args.changed(frame=frame)
        if self.picked and self.picked.stored.is_let_go:
            return args.let_go()
        if not args.is_complete and self.form(context).is_burst:
            return args.changed(target=scene_in(context).cursor.location[:])
        return args if args.is_complete else args.changed(target=self.second)

    def options(self, context: Context) -> ThrowArguments:
        """Return the settings of the volley that the panel describes."""
        is_burst = self.form(context).is_burst
        options = volley_form.read(self.volley_form(context), self.args(context), is_burst)
        if self.picked and (loaded := self._picked_forms.options) and options == loaded.shown:
            return self.picked.options  # in full precision
        return options

    def keyed_count(self, context: Context) -> int:
        """Return how many keyed copies the picked volley would have with the settings shown."""
        given = self.options(context).given if self.is_in_volley else {}
        return int(given.get("close_up" if given.get("instances") else "copies", 0))

    def is_edited(self, context: Context) -> bool:
        """Tell whether the fields of a keyed throw show something other than what is keyed."""
        if self.picked and self.is_in_volley and self.options(context) != self.picked.options:
            return True
        return self.picked is not None and self.args(context) != self.picked.args

    def record_edit(self, context: Context) -> bool:
        """Let undo know of an edit that is not keyed. Tell whether it needs a step."""
        if self.focus is None or self.picked is None:
            return False
        form = self.form(context) if self.is_edited(context) else None
        return pending_edits.record(context, self.focus, self.picked, form)

    def offers_drop(self, context: Context) -> bool:
        """Tell whether the panel sets up a new throw with no target, with a Velocity or not."""
        is_single = self.picked is None and self.mode(context) == modes.SINGLE
        return is_single and self.args(context).place is None

    @property
    def preview(self) -> Preview | None:
        """The preview of the throw that the panel describes."""
        if self.focus is None:
            return None
        return self.focus.trial or (self.picked.preview if self.picked else None)

    @property
    def ghosted(self) -> Preview | None:
        """The preview that gets the ghosts. They have the shape of the panel's object."""
        if self.focus is None or self.preview not in self.focus.volley_preview.previews:
            return self.preview
        releases = [(p, p.flight.release) for p in self.focus.volley_preview.previews if p.flight]
        own = (preview for preview, release in releases if release.name == self.focus.subject.name)
        are_alike = len({round(release.shape.radius, 4) for _, release in releases}) == 1
        return next(own, self.preview if are_alike else None)

    def solved(self, context: Context) -> dict[str, float]:
        """Return what the unticked fields show. In a volley, all can meet the longest flight's."""
        if (form := self.form(context)).is_burst:  # whose figures are not those of any one piece
            return {"speed": BURST_DEFAULTS["speed"]}
        flown = self.focus.volley_preview.previews if self.focus else []
        longest = max(flown, key=lambda p: p.result.flight_time if p.result else 0, default=None)
        preview = longest or self.preview
        return preview.solved(form.height_from) if preview else {}

    def previews(self) -> Iterator[tuple[Tracked, Preview]]:
        """Yield all that the viewport shows, the panel's own throw first."""
        if self.focus and self.preview:
            yield self.focus, self.preview
            others = (
                p for p in self.focus.volley_preview.previews if p is not self.preview and p.flight
            )
            yield from ((self.focus, preview) for preview in others)
        for tracked in self.shown:
            if tracked.trial and tracked is not self.focus:
                yield tracked, tracked.trial
            for listed in tracked.throws:
                if listed.preview and listed is not self.picked and not listed.stored.detached:
                    yield tracked, listed.preview

    def is_sound(self) -> bool:
        """Tell whether all that is shown still exists. A script may have just removed it."""
        places = [listed.args.place for listed in self.focus.throws] if self.focus else []
        subjects = [tracked.subject for tracked in self.shown] + [self.second, *places]
        return all(exists(subject) for subject in subjects if isinstance(subject, Subject))

    def appearance(self) -> list[object]:
        """Return something that differs whenever a redraw is due."""
        flights = [(p, id(p.flight), bool(p.note)) for _tracked, p in self.previews()]
        ghost = self.focus.ghost if self.focus else None
        return [
            self.focus,
            self.picked,
            self.second,
            self.companions,
            ghost,
            ghost and len(ghost.poses),
            self.listing,
            *flights,
        ]

    def pick(self, frame: float | None) -> None:
        """Edit the stored throw from this frame or, with None, set up a new one."""
        self._picked_frame, self.is_adding = frame, frame is None

    def show(self, context: Context, subject: Subject, frame: float | None = None) -> None:
        """Turn the panel to a thing, and to its throw from a frame, whatever is selected."""
        chooser.visit(context, subject)
        self._focus_key, self._picked_frame, self._frames = key_of(subject), frame, []
        self.is_adding = False
        self._picked_forms.forget()

    def turn_to_volley(self, context: Context, results: Sequence[Throw], shows_first: bool) -> None:
        """Take note of a volley that was just thrown. Its first member may be new, and be shown."""
        throws = typical_of(results)
        watcher.note_changed(as_subject(throw.object).owner for throw in throws)
        self.pick(min(throw.release_frame for throw in throws))
        if shows_first:
            instanced = (t for t in throws if api.is_instancer(as_subject(t.object).owner))
            self.show(context, as_subject(next(instanced, throws[0]).object))

    def refresh(self, context: Context, budget: float = math.inf) -> bool:
        """Bring the panel's throw up to date, and then the others for a budget of seconds.

        Returns whether that was all.
        """
        if not watcher.is_for(scene_in(context)):
            self.forget_data()
        watcher.catch_up(scene_in(context), self.shown, not self.is_sound())
        self._choose_focus(context)
        self._choose_throw(context)
        focus, args = self.focus, self.args(context)
        watcher.watch_target(args.place)
        is_trying = self.wants_trials and args.is_complete and not self.picked
        mode, going_along = self.mode(context), []
        if focus and self.picked and self.is_in_volley:
            focus.try_stored_volley(self.picked, args, self.options(context))
        elif focus and self.picked:
            focus.try_out(args if args != self.picked.args else None, self.picked.stored.frame)
            if focus.trial is None:
                focus.solve(self.picked)
        elif focus and is_trying and mode == modes.SINGLE:
            focus.try_out(args)
            going_along = companions_of(context, focus, args, MOST_SHOWN - 1)
        elif focus and is_trying and (members := self._next_members(context, focus, args)):
            focus.try_volley(members, mode == modes.BURST, args, self.options(context))
        elif focus:
            focus.try_out(None)
        self.companions = len(going_along)
        self._choose_shown(context, going_along)
        self.listing = list_scene(context, focus, self.picked)
        deadline = time.perf_counter() + budget  # from here, or a large scene might use it all up
        return all(
            self._solve(context, tracked, args if tracked in going_along else None, deadline)
            for tracked in self.shown
        )

    def _next_members(self, context: Context, focus: Tracked, args: ThrowArguments) -> Throwables:
        """Return what the next volley or burst would throw."""
        form = self.volley_form(context)
        if form.collection or form.use_copies:
            return cast(Throwables, form.collection or focus.subject.data)
        return [subject.data for subject in selection.crowd(context, args.place)]

    def renew_ghost(self, context: Context) -> None:
        flight = self.preview.flight if self.preview else None
        if self.focus and flight and group_on(context.scene).ghosts:
            self.focus.read_ghost(flight.release_frame)

    def pose_ghost(self, context: Context) -> bool:
        """Read one more of the poses that a character's ghosts are in. Tell whether one was due."""
        focus, preview, group = self.focus, self.ghosted, group_on(context.scene)
        if not (focus and focus.ghost and preview and preview.flight and preview.flight.poses):
            return False
        radius = focus.ghost.radius(preview.flight.release.matrix)
        frames, _matrices = preview.ghost_poses(group.ghosts * group.show_preview, radius)
        return focus.ghost.read_next_pose(focus.subject, scene_in(context), frames)

    def _solve(
        self, context: Context, tracked: Tracked, args: ThrowArguments | None, deadline: float
    ) -> bool:
        if tracked is not self.focus:
            if time.perf_counter() > deadline and tracked.needs_solving(args):
                return False
            watcher.read(tracked)
            tracked.try_out(args)
        elif tracked.ghost is None:  # an old one will do while the object is being moved
            self.renew_ghost(context)
        for listed in tracked.throws:
            if listed.preview is None:
                tracked.solve(listed)
                if time.perf_counter() > deadline:
                    return False
        return True

    def _choose_focus(self, context: Context) -> None:
        subject = chooser.choose(context)
        key = key_of(subject) if subject else None
        if key != self._focus_key:
            self._picked_frame, self._frames, self.is_adding = None, [], False
            self._picked_forms.forget()
        self.focus, self._focus_key = watcher.track(subject) if subject else None, key
        is_active = subject == selection.active(context)
        self.second = selection.second(context, subject) if subject and is_active else None
        if subject and self.wants_trials:
            aims.turn_to(context, subject)

    def _choose_throw(self, context: Context) -> None:
        if self.focus:
            watcher.read(self.focus)
        throws = self.focus.throws if self.focus else []
        frames = [listed.stored.frame for listed in throws]
        if self._frames and len(frames) > len(self._frames):
            self.pick(next((frame for frame in frames if frame not in self._frames), frames[0]))
        self._frames, self.picked = frames, None
        self.is_adding &= bool(throws)
        if throws and not self.is_adding:
            wanted = self._picked_frame
            if wanted is None:
                wanted = max((f for f in frames if f <= watcher.frame), default=frames[0])
            self.picked = min(throws, key=lambda listed: abs(listed.stored.frame - wanted))
            self._picked_frame = self.picked.stored.frame

        state = group_on(context.window_manager)
        list_rows(state, len(throws), throws.index(self.picked) if self.picked else -1)
        if self.focus and self.picked:
            self._picked_forms.load(context, self.focus, self.picked)
        else:
            self._picked_forms.unload(context)

    def _choose_shown(self, context: Context, companions: list[Tracked]) -> None:
        others = (
            [*companions, *islice(selected_throws(context), MOST_SHOWN)]
            if group_on(context.scene).show_preview
            else []
        )
        shown = dict.fromkeys([self.focus, *others] if self.focus else others)
        for tracked in self.shown:
            if tracked not in shown:
                tracked.put_away()
        self.shown = list(shown)[:MOST_SHOWN]


session = Session()
