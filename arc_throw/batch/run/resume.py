"""What a shot's folder was made from, so that a second run does only what is left."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from ..common.folders import ShotFolder
from ..common.ownership import is_ours, remove, write_json
from ..common.shots import RenderOptions, Shot
from ..common.tasks import Baked
from ..common.version import Release, version


@dataclass(frozen=True)
class Recipe:
    """What was asked of a shot. Frames are apart, as a longer range keeps those rendered."""

    look: str  # a digest of what decides how any one frame looks
    frames: str


@dataclass(frozen=True)
class ResumeRecord:
    """A shot's .record.json, which stores these fields by name."""

    recipe: Recipe
    stamps: list[str]  # the size and date of each file in baked.dependencies
    baked: Baked
    blend_is_current: bool = True

    def renders_alike(self, recipe: Recipe) -> bool:
        stamps = list(map(_stamp, self.baked.dependencies))
        return self.recipe.look == recipe.look and self.stamps == stamps

    def is_up_to_date(self, recipe: Recipe, folder: ShotFolder) -> bool:
        """Tell whether the shot needs no new bake."""
        is_same = self.recipe == recipe and self.renders_alike(recipe)
        return is_same and self.blend_is_current and folder.blend.is_file()


def recipe_for(
    shot: Shot, digest: str, options: RenderOptions, allow_scripts: bool, release: Release
) -> Recipe:
    # Without row numbers or column order, which change when a spreadsheet is only tidied.
    throws = [
        (each.object, each.target, sorted({**each.settings, **each.hold_and_bake}.items()))
        for each in shot.throws
    ]
    asked = (throws, shot.instead, replace(options, frames=None), allow_scripts)
    look = (version(), release, str(shot.file), digest, *asked)
    return Recipe(hashlib.sha256(ascii(look).encode()).hexdigest(), str(options.frames))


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
    same_look = old is not None and old.renders_alike(recipe)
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
    write_json(folder.record, asdict(ResumeRecord(recipe, stamps, baked)))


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
