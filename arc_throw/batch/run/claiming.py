"""Take over an output folder for a run, or refuse it before anything in it has changed."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import filterfalse
from pathlib import Path

from ..common.failures import ShotError, UsageError, describe_error, first_few
from ..common.files import LOCK, check_source, locked, remove_partials
from ..common.folders import REPORT, ShotFolder, check_output
from ..common.media import is_whole_picture
from ..common.ownership import adopt, is_ours
from ..common.shots import FRAME_SUFFIXES, Shot
from . import resume
from .adoption import adoptable_files
from .plan import Plan


@contextmanager
def claimed(plan: Plan) -> Iterator[None]:
    """Lock the output folder. Raise UsageError if the run would replace someone else's file."""
    check_output(plan.out, plan.shots)
    with ExitStack() as stack:
        try:
            if not (plan.out / LOCK).exists():  # so that a refusal leaves not even a lock behind
                _refuse_foreign_files(plan, adoptable_files(plan))
            plan.out.mkdir(parents=True, exist_ok=True)
            stack.enter_context(locked(plan.out))
            adoptable = adoptable_files(plan)
            _refuse_foreign_files(plan, adoptable)
            for path in adoptable:
                adopt(path)
            remove_partials(plan.out)
        except OSError as error:
            raise UsageError(f"Cannot write to --out. {describe_error(error)}") from None
        yield


def _refuse_foreign_files(plan: Plan, adoptable: list[Path]) -> None:
    adopted = set(adoptable)
    refusals = []
    for folder, paths in _files_to_replace(plan):
        present = (p for p in dict.fromkeys(paths) if p not in adopted and os.path.lexists(p))
        if names := [p.relative_to(folder).as_posix() for p in present if not is_ours(p)]:
            refusals.append(
                f"In {folder}, this run would replace {first_few(names)}, which Arc Throw did not "
                f"make or someone has changed: move {'it' if len(names) == 1 else 'them'} away, "
                "or give another --out."
            )
    if refusals:
        raise UsageError("\n".join(refusals))


def _files_to_replace(plan: Plan) -> Iterator[tuple[Path, list[Path]]]:
    """Yield each folder with the files in it that the run may write or delete."""
    yield plan.out, [plan.out / REPORT, *plan.sheets]
    for shot in plan.shots:
        folder = ShotFolder(plan.out / shot.name)
        if folder.path.is_dir():
            yield folder.path, _shot_files_to_replace(plan, shot, folder)


def _shot_files_to_replace(plan: Plan, shot: Shot, folder: ShotFolder) -> list[Path]:
    try:
        check_source(shot.file)
        recipe = plan.recipe(shot)
    except (ShotError, OSError):
        if not plan.builds_source:
            return []  # the shot fails before it writes anything
        recipe = None
    record = resume.read(folder)
    paths = [folder.log, folder.record]
    if not (record and recipe and record.renders_alike(recipe)):
        frames = folder.frame_files(FRAME_SUFFIXES[plan.options.format])
        return [folder.blend, folder.movie, folder.strobe, *frames, folder.contacts, *paths]
    if record.is_up_to_date(recipe, folder):
        first, last = record.baked.frames[0], record.baked.frames[1] - 1
    else:
        paths += [folder.blend, folder.movie, folder.contacts]
        # Without --frames, the range is not known until the file is opened.
        first, last = plan.options.frames or (0, sys.maxsize)
    if plan.render:
        # Whole frames are used as they are, whoever rendered them.
        frames = folder.frame_files(record.baked.frame_suffix)
        frames = [path for path in frames if first <= int(path.stem) <= last]
        paths += [folder.movie, folder.strobe, *filterfalse(is_whole_picture, frames)]
    return paths
