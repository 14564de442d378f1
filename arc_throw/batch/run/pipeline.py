"""Take shots from files to baked scenes, frames, movies and a contact sheet."""

import math
import time
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

from ..common.failures import ShotError, describe_os_error
from ..common.files import is_whole_mp4, is_whole_png, remove_partials
from ..common.folders import ShotFolder, contact_sheet_path, contact_sheet_paths
from ..common.ownership import atomically, is_ours, remove
from ..common.sources import check_source
from ..common.tasks import (
    Bake,
    Baked,
    DrawContactSheet,
    EncodeMovie,
    Outcome,
    RenderFrames,
    RenderStrobe,
    Task,
)
from . import resume
from .dispatch import Dispatcher
from .plan import SHOTS_PER_SHEET, Plan
from .progress_bar import Progress
from .report import ShotState, write_report
from .runners import Runner

_REPORT_SECONDS = 10
_LONGEST_RANGE = 25  # frames; so that one heavy shot does not leave the other slots idle


def split_frames(frames: Sequence[int], step: int, longest: int) -> Iterator[range]:
    """Cover rising frames with unbroken ranges of at most `longest` frames."""
    start = 0
    for end in range(1, len(frames) + 1):
        if end == len(frames) or end - start == longest or frames[end] != frames[end - 1] + step:
            yield range(frames[start], frames[end - 1] + 1, step)
            start = end


class Pipeline:
    def __init__(self, plan: Plan, runner: Runner, progress: Progress) -> None:
        self.states = [ShotState(shot, ShotFolder(plan.out / shot.name)) for shot in plan.shots]
        self.sheet_error: str | None = None
        self._plan = plan
        self._slots = runner.slots
        self._dispatcher = Dispatcher(runner)
        self._progress = progress
        self._reported = -math.inf
        self._shots_checked = 0
        self._frames_done = 0  # but for those of the ranges in hand
        self._tasks_left: dict[ShotState, int] = {}

    def run(self) -> None:
        """Bake every shot before rendering any, so that all mistakes show at the start."""
        self._report_now_and_then()
        self._bake()
        if self._plan.render and not self._plan.dry_run:
            self._render()
            if self._plan.contact_sheet:
                self._draw_contact_sheets()

    def _report_now_and_then(self) -> None:
        """Keep the report near the truth, for watchers and in case this process is killed."""
        if not self._plan.dry_run and time.monotonic() - self._reported > _REPORT_SECONDS:
            with suppress(OSError):  # the last write, at the end of the run, speaks up
                write_report(self._plan.out, self.states)
            self._reported = time.monotonic()

    @contextmanager
    def _failing_alone(self, state: ShotState) -> Iterator[None]:
        try:
            yield
        except (ShotError, OSError) as error:
            if state.error is None:
                state.error = describe_os_error(error) if isinstance(error, OSError) else str(error)
                self._progress.problem(f"{state.shot.name}: failed: {state.error}")

    # Baking

    def _bake(self) -> None:
        label = "Solving" if self._plan.dry_run else "Baking"
        self._progress.start(label, "shots", len(self.states))
        for state in self.states:
            with self._failing_alone(state):
                self._start_bake(state)
            self._shots_checked += state.error is not None

        def tick() -> None:
            self._progress.update(self._shots_checked)
            self._report_now_and_then()

        self._dispatcher.drain(tick)

    def _start_bake(self, state: ShotState) -> None:
        plan, shot, folder = self._plan, state.shot, state.folder
        check_source(shot.file)
        recipe = None
        if not plan.dry_run:
            recipe = plan.recipe(shot)
            folder.path.mkdir(exist_ok=True)
            remove_partials(folder.path)
            _start_log(folder)
            if baked := resume.reusable_bake(folder, recipe):
                self._shots_checked += 1
                self._accept_bake(state, baked)
                return
        task = Bake(
            shot=shot,
            options=plan.options,
            folder=None if plan.dry_run else folder,
            log=None if plan.dry_run else folder.log,
            allow_scripts=plan.allow_scripts,
        )
        self._dispatcher.add(task, partial(self._finish_bake, state, recipe))

    def _finish_bake(
        self, state: ShotState, recipe: resume.Recipe | None, outcome: Outcome
    ) -> None:
        self._shots_checked += 1
        with self._failing_alone(state):
            if outcome.error:
                raise ShotError(outcome.error)
            baked = Baked(**outcome.answer)
            if recipe:
                resume.record_bake(state.folder, recipe, baked)
            self._accept_bake(state, baked)

    def _accept_bake(self, state: ShotState, baked: Baked) -> None:
        state.baked = replace(baked, dependencies=[])  # a long list of them would add up
        state.done = self._plan.dry_run or not self._plan.render
        for summary in baked.summaries:
            self._progress.result(f"{state.shot.name}: {summary}")
        for warning in baked.warnings:
            self._progress.problem(f"{state.shot.name}: warning: {warning}")

    # Rendering

    def _render(self) -> None:
        bakes = {state: state.baked for state in self.states if state.baked}
        total = sum(len(range(*baked.frames)) for baked in bakes.values())
        # Ranges and not lists of frames, which would grow with the length of the list.
        gaps = {state: _gaps(state.folder, range(*baked.frames)) for state, baked in bakes.items()}
        missing = sum(len(gap) for shot_gaps in gaps.values() for gap in shot_gaps)
        self._frames_done = total - missing
        longest = _range_length(missing, self._slots)
        for state, baked in bakes.items():
            with self._failing_alone(state):
                ranges = [
                    part for gap in gaps[state] for part in split_frames(gap, gap.step, longest)
                ]
                self._start_render(state, baked, ranges)
        if total:
            self._progress.start("Rendering", "frames", total, self._frames_done)
            self._dispatcher.drain(self._tick_render)

    def _tick_render(self) -> None:
        in_hand = [task for task in self._dispatcher.sent_tasks() if isinstance(task, RenderFrames)]
        self._progress.update(self._frames_done + sum(map(_frames_written, in_hand)))
        self._report_now_and_then()

    def _start_render(self, state: ShotState, baked: Baked, ranges: list[range]) -> None:
        folder, scripts = state.folder, self._plan.allow_scripts
        tasks: list[Task] = [
            RenderFrames(folder=folder, frames=frames, log=folder.log, allow_scripts=scripts)
            for frames in ranges
        ]
        if tasks:
            remove(folder.movie)
        if not is_whole_png(folder.strobe):
            throws = (baked.throws[index] for index in baked.pictured)
            flights = tuple((t["object"], t["release_frame"], t["end_frame"]) for t in throws)
            tasks.append(
                RenderStrobe(folder=folder, flights=flights, log=folder.log, allow_scripts=scripts)
            )
        self._tasks_left[state] = len(tasks)
        for task in tasks:
            then = partial(self._finish_task, state, baked, task)
            self._dispatcher.add(task, then, lambda: state.error is None)
        if not tasks:
            self._finish_shot(state, baked)

    def _finish_task(self, state: ShotState, baked: Baked, task: Task, outcome: Outcome) -> None:
        if isinstance(task, RenderFrames):
            self._frames_done += _frames_written(task)
        self._tasks_left[state] -= 1
        with self._failing_alone(state):
            if outcome.error:
                raise ShotError(outcome.error)
            if isinstance(task, EncodeMovie):
                self._mark_done(state)
            elif not self._tasks_left[state] and state.error is None:
                self._finish_shot(state, baked)

    def _finish_shot(self, state: ShotState, baked: Baked) -> None:
        folder = state.folder
        if is_whole_mp4(folder.movie):
            self._mark_done(state)
            return
        task = EncodeMovie(
            folder=folder,
            frames=range(*baked.frames),
            fps=baked.fps,
            fps_base=baked.fps_base,
            log=folder.log,
        )
        self._tasks_left[state] = 1
        self._dispatcher.add(task, partial(self._finish_task, state, baked, task), first=True)

    def _mark_done(self, state: ShotState) -> None:
        remove_partials(state.folder.path)
        state.done = True

    def _draw_contact_sheets(self) -> None:
        def note_error(outcome: Outcome) -> None:
            self.sheet_error = self.sheet_error or outcome.error

        sheets = [contact_sheet_path(self._plan.out, page) for page in self._plan.sheet_pages]
        for index, sheet in enumerate(sheets):
            start = index * SHOTS_PER_SHEET
            tiles = tuple(
                (state.shot.name, state.folder.strobe if state.done else None)
                for state in self.states[start : start + SHOTS_PER_SHEET]
            )
            self._dispatcher.add(DrawContactSheet(path=sheet, tiles=tiles), note_error)
        self._dispatcher.drain(self._report_now_and_then)
        for path in contact_sheet_paths(self._plan.out):
            if path not in sheets and is_ours(path):  # left by a longer list
                remove(path)


def _start_log(folder: ShotFolder) -> None:
    if not folder.log.exists():
        with atomically(folder.log) as log:
            log.write_text("Blender's output, as Arc Throw worked on this shot:\n")


def _range_length(frames: int, slots: int) -> int:
    """Each range pays for opening its file, so split only to keep every slot busy."""
    return frames if slots == 1 else min(_LONGEST_RANGE, math.ceil(frames / slots))


def _gaps(folder: ShotFolder, frames: range) -> list[range]:
    missing = [frame for frame in frames if not is_whole_png(folder.frame(frame))]
    return list(split_frames(missing, frames.step, len(missing)))


def _frames_written(task: RenderFrames) -> int:
    # A range is rendered in order, so halving finds its end in a few looks at the disk.
    return bisect_left(
        task.frames, True, key=lambda frame: not is_whole_png(task.folder.frame(frame))
    )
