"""Carry out a command, and turn its result into an exit status."""

import argparse
import io
import signal
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ...core.errors import ThrowError
from ...core.settings.declarations import SETTINGS, VOLLEY_SETTINGS
from ...core.settings.letting_go import with_drop_defaults
from ..common.failures import ShotError, UsageError, describe_error
from ..common.files import check_source
from ..common.folders import REPORT, safe_name
from ..common.shots import (
    HOLD_AND_BAKE,
    BurstRequest,
    ClearRequest,
    RenderOptions,
    Shot,
    ThrowRequest,
    UpdateRequest,
    VolleyRequest,
    check_request,
)
from ..common.tasks import BuildDemo
from ..common.wording import reworded
from ..run.blender import find_blender
from ..run.claiming import claimed
from ..run.farm import farm_runner
from ..run.pipeline import Pipeline
from ..run.plan import Plan
from ..run.progress_bar import Console
from ..run.report import write_report
from ..run.runners import local_runner
from ..shot_list.reader import read_shot_list
from .demo_throws import DEMO_THROWS
from .parser import parse

DONE, FAILED, WRONG_CALL, INTERRUPTED = 0, 1, 2, 130


def execute(arguments: Sequence[str] | None, program: str) -> int:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a console may lack some letters of a name
    console = Console(sys.stdout, sys.stderr)
    try:
        with _interruptible():
            return _run(parse(sys.argv[1:] if arguments is None else arguments, program), console)
    except SystemExit:  # --help or --version, which Blender would report as an error
        sys.stdout.flush()
        return DONE
    except UsageError as error:
        console.problem(f"Error: {error}")
        return WRONG_CALL
    except (ShotError, OSError) as error:
        console.problem(f"Error: {describe_error(error)}")
        return FAILED
    except KeyboardInterrupt:
        console.problem("Stopped. Run the same command again to go on.")
        return INTERRUPTED


@contextmanager
def _interruptible() -> Iterator[None]:
    """Make Ctrl+C and SIGTERM raise KeyboardInterrupt, even in Blender, which handles Ctrl+C."""
    with ExitStack() as stack:
        for number in signal.SIGINT, signal.SIGTERM:
            with suppress(ValueError):  # not the main thread
                previous = signal.signal(number, signal.default_int_handler)
                stack.callback(signal.signal, number, previous or signal.SIG_DFL)
        yield


def _run(call: argparse.Namespace, console: Console) -> int:
    # The folder stays locked until the children have ended.
    with ExitStack() as lock, ExitStack() as stack:
        out = call.out
        if call.dry_run:  # nothing is kept, but the demo's scene must be saved somewhere
            out = Path(lock.enter_context(tempfile.TemporaryDirectory()))
        shots = _shots(call, out)
        if call.scheduler and not call.dry_run:
            runner = stack.enter_context(farm_runner(call.scheduler, call.blender))
        else:
            runner = stack.enter_context(local_runner(find_blender(call.blender), call.jobs or 1))
        plan = Plan(
            shots,
            out,
            RenderOptions(call.engine, call.resolution, call.samples, call.frames, call.format),
            runner.release,
            device=call.device,
            render=call.render,
            dry_run=call.dry_run,
            allow_scripts=call.allow_scripts,
            is_list=call.command == "batch",
            builds_source=call.command == "demo",
        )
        lock.enter_context(claimed(plan))
        runner.check_storage(out, sorted(file for file in {s.file for s in shots} if file.exists()))
        # An existing demo scene is used as it is: the user may have worked on it.
        if plan.builds_source and not shots[0].file.exists():
            runner.submit(BuildDemo(path=shots[0].file)).result().unwrap()
        pipeline = Pipeline(plan, runner, console)
        try:
            pipeline.run()
        finally:
            if not call.dry_run:
                write_report(out, pipeline.states)
    return _sum_up(plan, pipeline, console)


def _shots(call: argparse.Namespace, out: Path) -> list[Shot]:
    if call.command == "demo":
        # A scene that an earlier version built has fewer things in it.
        return [Shot("demo", out / "demo_scene.blend", DEMO_THROWS, skips_missing=True)]
    if call.command == "batch":
        return read_shot_list(call.list, call.encoding)
    try:
        shot = _single_shot(call)
        check_source(call.file)
    except (ThrowError, ShotError) as error:
        raise UsageError(reworded(str(error), for_list=False)) from None
    return [shot]


def _single_shot(call: argparse.Namespace) -> Shot:
    name, settings = safe_name(call.file.stem), _given(call, SETTINGS)
    if call.command in ("throw", "drop"):
        settings = with_drop_defaults(settings) if call.command == "drop" else settings
        around = _given(call, HOLD_AND_BAKE)
        throw = ThrowRequest(call.object, call.target, settings, hold_and_bake=around)
        check_request(throw)
        return Shot(name, call.file, (throw,))
    objects = tuple(call.object or ())
    if call.command == "update":
        return Shot(name, call.file, (), UpdateRequest(objects, call.collection, call.overwrite))
    if call.command == "clear":
        if call.frame is not None and not objects:
            raise UsageError("--frame needs an --object whose throw starts on that frame.")
        return Shot(name, call.file, (), ClearRequest(objects, call.collection, call.frame))
    options = _given(call, VOLLEY_SETTINGS)
    kind = BurstRequest if call.command == "burst" else VolleyRequest
    volley = kind(objects, call.collection, call.target, options, settings)
    check_request(volley)
    return Shot(name, call.file, (), volley)


def _given(call: argparse.Namespace, names: Iterable[str]) -> dict[str, object]:
    return {name: value for name in names if (value := getattr(call, name, None)) is not None}


def _sum_up(plan: Plan, pipeline: Pipeline, console: Console) -> int:
    states = pipeline.states
    failed = sum(not state.done for state in states)
    if pipeline.sheet_error:
        console.problem(f"The contact sheet failed: {pipeline.sheet_error}")
    count = f"{len(states) - failed} of {len(states)} shot{'s' if len(states) > 1 else ''}"
    if plan.dry_run:
        console.result(f"{count} solved. Nothing was written.")
    elif len(states) == 1 and not failed:
        folder = states[0].folder
        written = [folder.blend, folder.contacts] + [folder.movie, folder.strobe] * plan.render
        console.result("\n  ".join(["Done:", *map(str, written)]))
    else:
        console.result(f"{count} done. See {plan.out / REPORT}")
    return FAILED if failed or pipeline.sheet_error else DONE
