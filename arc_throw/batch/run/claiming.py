"""Take over an output folder for a run, or refuse it before anything in it has changed."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import filterfalse
from pathlib import Path

from ...core.notes import listed
from ..common.failures import ShotError, UsageError, describe_os_error
from ..common.files import LOCK, is_whole_png, locked, remove_partials
from ..common.folders import REPORT, ShotFolder, check_output, contact_sheet_path
from ..common.ownership import adopt, is_foreign
from ..common.shots import Shot
from ..common.sources import check_source
from . import resume
from .adoption import adoptable_files
from .plan import Plan

_NAMES_SHOWN = 3


@contextmanager
def claimed(plan: Plan) -> Iterator[None]:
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
            raise UsageError(f"Cannot write to --out. {describe_os_error(error)}") from None
        yield


def _refuse_foreign_files(plan: Plan, adoptable: list[Path]) -> None:
    adopted = set(adoptable)
    refusals = []
    for folder, paths in _files_at_stake(plan):
        foreign = [
            path for path in dict.fromkeys(paths) if path not in adopted and is_foreign(path)
        ]
        if foreign:
            refusals.append(_refusal(folder, foreign))
    if refusals:
        raise UsageError("\n".join(refusals))


def _refusal(folder: Path, foreign: list[Path]) -> str:
    names = [path.relative_to(folder).as_posix() for path in foreign[:_NAMES_SHOWN]]
    if len(foreign) > _NAMES_SHOWN:
        names.append(f"{len(foreign) - _NAMES_SHOWN} more")
    them = "it" if len(foreign) == 1 else "them"
    return (
        f"In {folder}, this run would replace {listed(names)}, which Arc Throw did not make "
        f"or someone has changed: move {them} away, or give another --out."
    )


def _files_at_stake(plan: Plan) -> Iterator[tuple[Path, list[Path]]]:
    """Yield each folder with the files in it that the run may write or delete."""
    sheets = [contact_sheet_path(plan.out, page) for page in plan.sheet_pages]
    yield plan.out, [plan.out / REPORT, *sheets]
    for shot in plan.shots:
        folder = ShotFolder(plan.out / shot.name)
        if folder.path.is_dir():
            yield folder.path, _shot_files_at_stake(plan, shot, folder)


def _shot_files_at_stake(plan: Plan, shot: Shot, folder: ShotFolder) -> list[Path]:
    try:
        check_source(shot.file)
        recipe = plan.recipe(shot)
    except (ShotError, OSError):
        if not plan.builds_source:
            return []  # the shot fails before it writes anything
        recipe = None
    record = resume.read(folder)
    paths = [folder.log, folder.record]
    if not (record and recipe and record.has_look(recipe)):
        return [folder.blend, folder.movie, folder.strobe, *folder.frame_files(), *paths]
    if record.holds(recipe, folder):
        first, last = record.baked.frames[0], record.baked.frames[1] - 1
    else:
        paths += [folder.blend, folder.movie]
        # Only the bake can tell the source's own range.
        first, last = plan.options.frames or (0, sys.maxsize)
    if plan.render:
        # Whole frames are used as they are, whoever rendered them.
        frames = (path for path in folder.frame_files() if first <= int(path.stem) <= last)
        paths += [folder.movie, folder.strobe, *filterfalse(is_whole_png, frames)]
    return paths
