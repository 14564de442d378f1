"""Take shots from files to baked scenes, frames, movies and a contact sheet."""

import math
import time
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

from ..common.failures import ShotError, describe_error
from ..common.files import check_source, remove_partials
from ..common.folders import ShotFolder, existing_sheets
from ..common.media import is_whole_mp4, is_whole_picture
from ..common.ownership import atomically, is_ours, remove
from ..common.tasks import (
    Bake,
    Baked,
    DrawContactSheet,
    EncodeMovie,
    Outcome,
    Render,
    Rendered,
    RenderFrames,
    RenderStrobe,
    Tile,
)
from ..common.wording import reworded
from . import resume
from .contacts_table import write_contacts
from .dispatch import Dispatcher
from .plan import SHOTS_PER_SHEET, Plan
from .progress_bar import Console
from .report import ShotState, write_report
from .runners import Runner

_REPORT_SECONDS = 10
_LONGEST_RANGE = 25  # frames; so that one heavy shot does not leave the other slots idle


class Pipeline:
    def __init__(self, plan: Plan, runner: Runner, console: Console) -> None:
        self.states = [ShotState(shot, ShotFolder(plan.out / shot.name)) for shot in plan.shots]
        self.sheet_error: str | None = None
        self._plan = plan
        self._slots = runner.slots
        self._dispatcher = Dispatcher(runner)
        self._console = console
        self._reworded = partial(reworded, for_list=plan.is_list)
        self._reported = -math.inf
        self._frames_done = 0  # not counting those of the tasks that are still running

    def run(self) -> None:
        """Bake every shot before rendering any, so that all mistakes show at the start."""
        self._report_now_and_then()
        self._bake()
        if self._plan.render and not self._plan.dry_run:
            self._render()
            if self._plan.is_list:
                self._draw_contact_sheets()

    def _report_now_and_then(self) -> None:
        """Rewrite the report every few seconds, for those who watch it and in case of a kill."""
        if not self._plan.dry_run and time.monotonic() - self._reported > _REPORT_SECONDS:
            with suppress(OSError):  # a lasting fault is reported by the write at the end
                write_report(self._plan.out, self.states)
            self._reported = time.monotonic()

    @contextmanager
    def _failing_alone(self, state: ShotState) -> Iterator[None]:
        """Let an error in the block fail this shot, and not the run."""
        try:
            yield
        except (ShotError, OSError) as error:
            if state.error is None:
                state.error = self._reworded(describe_error(error))
                self._console.problem(f"{state.shot.name}: failed: {state.error}")

    # Baking

    def _bake(self) -> None:
        label = "Solving" if self._plan.dry_run else "Baking"
        self._console.start(label, "shots", len(self.states))
        for state in self.states:
            with self._failing_alone(state):
                self._start_bake(state)

        def tick() -> None:
            self._console.update(sum(bool(state.baked or state.error) for state in self.states))
            self._report_now_and_then()

        self._dispatcher.drain(tick)

    def _start_bake(self, state: ShotState) -> None:
        plan, shot, folder = self._plan, state.shot, state.folder
        check_source(shot.file)
        if not plan.dry_run:
            recipe = plan.recipe(shot)
            folder.path.mkdir(exist_ok=True)
            remove_partials(folder.path)
            if not folder.log.exists():
                with atomically(folder.log) as log:
                    log.write_text("Blender's output, as Arc Throw worked on this shot:\n")
            if baked := resume.reusable_bake(folder, recipe):
                self._accept_bake(state, baked)
                return
        to = None if plan.dry_run else folder
        task = Bake(shot=shot, options=plan.options, folder=to, allow_scripts=plan.allow_scripts)
        self._dispatcher.add(task, partial(self._finish_bake, state))

    def _finish_bake(self, state: ShotState, outcome: Outcome) -> None:
        with self._failing_alone(state):
            baked = Baked(**outcome.unwrap())
            if not self._plan.dry_run:
                resume.record_bake(state.folder, self._plan.recipe(state.shot), baked)
            self._accept_bake(state, baked)

    def _accept_bake(self, state: ShotState, baked: Baked) -> None:
        state.folder = ShotFolder(state.folder.path, baked.frame_suffix)
        if not self._plan.dry_run and not state.folder.contacts.exists():
            write_contacts(state.folder, baked)
        state.baked = replace(baked, dependencies=[], contacts=[])  # to save the memory
        state.done = self._plan.dry_run or not self._plan.render
        for throw in baked.throws:
            throw["warnings"] = list(map(self._reworded, throw["warnings"]))
        for summary in map(self._reworded, baked.summaries):
            self._console.result(f"{state.shot.name}: {summary}")
        self._warn(state, baked.warnings)

    def _warn(self, state: ShotState, warnings: list[str]) -> None:
        for warning in map(self._reworded, warnings):
            if warning not in state.warnings:
                state.warnings.append(warning)
                self._console.problem(f"{state.shot.name}: warning: {warning}")

    # Rendering

    def _render(self) -> None:
        bakes = {state: state.baked for state in self.states if state.baked}
        total = sum(len(range(*baked.frames)) for baked in bakes.values())
        # Ranges, as a list of every missing frame of every shot could be huge.
        gaps = {s: missing_ranges(s.folder, range(*baked.frames)) for s, baked in bakes.items()}
        missing = sum(len(gap) for shot_gaps in gaps.values() for gap in shot_gaps)
        self._frames_done = total - missing
        # Each task opens the file again, so split the frames only to keep every slot busy.
        size = math.ceil(missing / self._slots)
        size = min(size, _LONGEST_RANGE) if self._slots > 1 else size
        for state, baked in bakes.items():
            with self._failing_alone(state):
                parts = [gap[i : i + size] for gap in gaps[state] for i in range(0, len(gap), size)]
                self._start_render(state, baked, parts)
        if total:
            self._console.start("Rendering", "frames", total, self._frames_done)
            self._dispatcher.drain(self._tick_render)

    def _tick_render(self) -> None:
        running = [task for task in self._dispatcher.sent_tasks() if isinstance(task, RenderFrames)]
        self._console.update(self._frames_done + sum(map(_frames_written, running)))
        self._report_now_and_then()

    def _start_render(self, state: ShotState, baked: Baked, ranges: list[range]) -> None:
        folder, plan = state.folder, self._plan
        shared: Any = {"folder": folder, "allow_scripts": plan.allow_scripts, "device": plan.device}
        tasks: list[Render] = [RenderFrames(frames=frames, **shared) for frames in ranges]
        if tasks:
            remove(folder.movie)
        if not is_whole_picture(folder.strobe):
            throws = (baked.throws[index] for index in baked.pictured)
            flights = tuple((t["object"], t["release_frame"], t["end_frame"]) for t in throws)
            # First, as this one picture soon tells which device renders.
            tasks.insert(0, RenderStrobe(flights=flights, **shared))
        state.tasks_left = len(tasks)
        for task in tasks:
            then = partial(self._finish_task, state, baked, task)
            self._dispatcher.add(task, then, lambda: state.error is None)
        if not tasks:
            self._finish_shot(state, baked)

    def _finish_task(self, state: ShotState, baked: Baked, task: Render, outcome: Outcome) -> None:
        if isinstance(task, RenderFrames):
            self._frames_done += _frames_written(task)
        state.tasks_left -= 1
        with self._failing_alone(state):
            rendered = Rendered(**outcome.unwrap())
            self._warn(state, rendered.warnings)
            if rendered.device and rendered.device not in state.devices:
                state.devices.append(rendered.device)
                self._console.result(f"{state.shot.name}: Cycles renders on {rendered.device}")
            if isinstance(task, EncodeMovie):
                resume.record_movie(state.folder, rendered.warnings)
                self._mark_done(state)
            elif not state.tasks_left and state.error is None:
                self._finish_shot(state, baked)

    def _finish_shot(self, state: ShotState, baked: Baked) -> None:
        folder = state.folder
        if is_whole_mp4(folder.movie):
            self._warn(state, record.movie_warnings if (record := resume.read(folder)) else [])
            self._mark_done(state)
            return
        frames, scripts = range(*baked.frames), self._plan.allow_scripts
        task = EncodeMovie(folder=folder, frames=frames, allow_scripts=scripts)
        state.tasks_left = 1
        self._dispatcher.add(task, partial(self._finish_task, state, baked, task), first=True)

    def _mark_done(self, state: ShotState) -> None:
        remove_partials(state.folder.path)
        state.done = True

    def _draw_contact_sheets(self) -> None:
        def note_error(outcome: Outcome) -> None:
            self.sheet_error = self.sheet_error or outcome.error

        sheets = self._plan.sheets
        for index, sheet in enumerate(sheets):
            start = index * SHOTS_PER_SHEET
            tiles = tuple(
                Tile(state.shot.name, state.folder.strobe, state.baked.pixel_aspect)
                if state.done and state.baked
                else Tile(state.shot.name, None)
                for state in self.states[start : start + SHOTS_PER_SHEET]
            )
            self._dispatcher.add(DrawContactSheet(path=sheet, tiles=tiles), note_error)
        self._dispatcher.drain(self._report_now_and_then)
        for path in existing_sheets(self._plan.out):
            if path not in sheets and is_ours(path):  # left by a longer list
                remove(path)


def missing_ranges(folder: ShotFolder, frames: range) -> list[range]:
    """Return the unbroken runs of frames that have no whole picture yet."""
    groups = groupby(frames, lambda frame: is_whole_picture(folder.frame(frame)))
    runs = (list(run) for is_whole, run in groups if not is_whole)
    return [range(run[0], run[-1] + 1, frames.step) for run in runs]


def _frames_written(task: RenderFrames) -> int:
    # A range is rendered in order, so a binary search finds the first missing frame.
    return bisect_left(
        task.frames, True, key=lambda frame: not is_whole_picture(task.folder.frame(frame))
    )
