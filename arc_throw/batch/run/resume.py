"""What a shot's folder was made from, so that a second run does only what is left."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from ..common.folders import ShotFolder
from ..common.ownership import remove, write_json
from ..common.shots import RenderOptions, Shot
from ..common.tasks import Baked
from ..common.version import version


@dataclass(frozen=True)
class Recipe:
    """All that was asked of a shot."""

    look: str  # a digest of what decides how any one frame looks
    frames: str


@dataclass(frozen=True)
class Record:
    recipe: Recipe
    stamps: list[str]  # of the baked file's dependencies
    baked: Baked
    blend_is_current: bool = True

    def has_look(self, recipe: Recipe) -> bool:
        return self.recipe.look == recipe.look and self.stamps == _stamps(self.baked)

    def holds(self, recipe: Recipe, folder: ShotFolder) -> bool:
        """Tell whether the shot needs no new bake."""
        is_same = self.recipe == recipe and self.has_look(recipe)
        return is_same and self.blend_is_current and folder.blend.is_file()


def recipe_for(shot: Shot, digest: str, options: RenderOptions, allow_scripts: bool) -> Recipe:
    # Without row numbers or column order, which change when a spreadsheet is only tidied.
    throws = [(each.object, each.target, sorted(each.settings.items())) for each in shot.throws]
    asked = (throws, shot.volley, replace(options, frames=None), allow_scripts)
    look = (version(), str(shot.file), digest, *asked)
    return Recipe(hashlib.sha256(ascii(look).encode()).hexdigest(), str(options.frames))


def reusable_bake(folder: ShotFolder, recipe: Recipe) -> Baked | None:
    """Return the earlier bake if it still holds. If not, mark its file as about to change."""
    record = read(folder)
    if record is None or not record.blend_is_current:
        return None
    if record.holds(recipe, folder):
        return record.baked
    write_json(folder.record, asdict(replace(record, blend_is_current=False)))
    return None


def record_bake(folder: ShotFolder, recipe: Recipe, baked: Baked) -> None:
    """Remove the renders that a new bake has outdated, and only then vouch for the folder."""
    old = read(folder)
    same_look = old is not None and old.has_look(recipe)
    if not same_look:
        for path in folder.strobe, *folder.frame_files():
            remove(path)
    if not (old and same_look and old.baked.frames == baked.frames):
        remove(folder.movie)
    write_json(folder.record, asdict(Record(recipe, _stamps(baked), baked)))


def read(folder: ShotFolder) -> Record | None:
    try:
        fields = json.loads(folder.record.read_bytes())
        nested = {"recipe": Recipe(**fields["recipe"]), "baked": Baked(**fields["baked"])}
        record = Record(**fields | nested)
        range(*record.baked.frames)  # raises if they are damaged
        return record
    except (OSError, ValueError, TypeError, KeyError):
        return None


def _stamps(baked: Baked) -> list[str]:
    # Sizes and dates, as hashing every texture would take longer than many a render.
    return [_stamp(Path(name)) for name in baked.dependencies]


def _stamp(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return "missing"
    return "folder" if path.is_dir() else f"{status.st_size} {status.st_mtime_ns}"
