"""What a shot's folder was made from, so that a second run does only what is left."""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from ..common.folders import ShotFolder
from ..common.ownership import is_ours, remove, write_json
from ..common.shots import RenderOptions, Shot
from ..common.tasks import Baked
from ..common.version import Release, version


@dataclass(frozen=True)
class Recipe:
    """What was asked of a shot. The range is not in `look`, so that another keeps the frames."""

    look: str  # a digest of what decides how any one frame looks
    frames: str
    source: str = ""  # as it was spelt, which decides where its relative paths lead


@dataclass(frozen=True)
class ResumeRecord:
    """A shot's .record.json, which stores these fields by name."""

    recipe: Recipe
    stamps: list[str]  # the size and date of each file in baked.dependencies
    baked: Baked
    blend_is_current: bool = True
    saved_in: str = ""  # the folder as it was spelt
    movie_warnings: list[str] = field(default_factory=list)

    def renders_alike(self, recipe: Recipe) -> bool:
        stamps = list(map(_stamp, self.baked.dependencies))
        return self.recipe.look == recipe.look and self.stamps == stamps

    def is_up_to_date(self, recipe: Recipe, folder: ShotFolder) -> bool:
        """Tell whether the shot needs no new bake."""
        asked = replace(self.recipe, source=self.recipe.source or recipe.source)  # 0.1.0 has none
        is_same = asked == recipe and self.renders_alike(recipe)
        has_blend = self.blend_is_current and folder.blend.is_file()
        return is_same and has_blend and self._paths_hold(folder)

    def _paths_hold(self, folder: ShotFolder) -> bool:
        """Tell whether the baked file's relative paths still hold, if it is reached another way."""
        if self.saved_in in ("", str(folder.path)):
            return True
        try:
            ways = {path: os.path.relpath(path, self.saved_in) for path in self.baked.dependencies}
        except ValueError:  # another drive
            return False
        return _real(ways) == _real(os.path.normpath(folder.path / way) for way in ways.values())


def _real(paths: Iterable[str]) -> set[str]:
    return set(map(os.path.realpath, paths))


def recipe_for(
    shot: Shot, digest: str, options: RenderOptions, allow_scripts: bool, release: Release
) -> Recipe:
    # Without row numbers or column order, which change when a spreadsheet is only tidied.
    throws = [
        (each.object, each.target, sorted({**each.settings, **each.hold_and_bake}.items()))
        for each in shot.throws
    ]
    asked = (throws, shot.command, replace(options, frames=None), allow_scripts)
    look = (version(), release, os.environ.get("OCIO"), os.path.realpath(shot.file), digest, *asked)
    return Recipe(
        hashlib.sha256(ascii(look).encode()).hexdigest(), str(options.frames), str(shot.file)
    )


def reusable_bake(folder: ShotFolder, recipe: Recipe) -> Baked | None:
    """Return the earlier bake if it still holds. If not, mark its file as about to change."""
    record = read(folder)
    if record is None or not record.blend_is_current:
        return None
    if record.is_up_to_date(recipe, folder):
        return record.baked
    write_json(folder.record, asdict(replace(record, blend_is_current=False)))
    return None


def record_bake(folder: ShotFolder, recipe: Recipe, baked: Baked) -> None:
    """Remove the renders that a new bake has outdated, and only then write its record."""
    old = read(folder)
    reads_the_same = old is not None and _real(old.baked.dependencies) == _real(baked.dependencies)
    same_look = old is not None and reads_the_same and old.renders_alike(recipe)
    if not same_look:
        remove(folder.strobe)
        for path in folder.frame_files():
            # Someone's frames in another format are not in the way.
            if path.suffix == baked.frame_suffix or is_ours(path):
                remove(path)
    if not (old and same_look and old.baked.frames == baked.frames):
        remove(folder.movie)
    remove(folder.contacts)
    stamps = list(map(_stamp, baked.dependencies))
    kept = old.movie_warnings if old else []
    record = ResumeRecord(recipe, stamps, baked, saved_in=str(folder.path), movie_warnings=kept)
    write_json(folder.record, asdict(record))


def record_movie(folder: ShotFolder, warnings: list[str]) -> None:
    """Store the movie's warnings, so that a run that finds it finished can repeat them."""
    if (record := read(folder)) and record.movie_warnings != warnings:
        write_json(folder.record, asdict(replace(record, movie_warnings=warnings)))


def read(folder: ShotFolder) -> ResumeRecord | None:
    try:
        fields = json.loads(folder.record.read_bytes())
        nested = {"recipe": Recipe(**fields["recipe"]), "baked": Baked(**fields["baked"])}
        record = ResumeRecord(**fields | nested)
        range(*record.baked.frames)  # raises if they are damaged
        return record
    except (OSError, ValueError, TypeError, KeyError):
        return None


def _stamp(name: str) -> str:
    # Sizes and dates, as hashing every texture could take longer than the render.
    try:
        status = Path(name).stat()
    except OSError:
        return "missing"
    return "folder" if Path(name).is_dir() else f"{status.st_size} {status.st_mtime_ns}"
