"""The state of each shot, and report.json."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ..common.folders import REPORT, ShotFolder
from ..common.ownership import write_json
from ..common.shots import Shot
from ..common.tasks import Baked

_UNFINISHED = "Not finished: run the same command again to go on."


@dataclass(eq=False)
class ShotState:
    shot: Shot
    folder: ShotFolder
    baked: Baked | None = None
    error: str | None = None
    done: bool = False
    tasks_left: int = 0
    warnings: list[str] = field(default_factory=list)
    devices: list[str] = field(default_factory=list)

    def as_dict(self) -> dict[str, object]:
        return {
            "name": self.shot.name,
            "file": str(self.shot.file),
            "status": "done" if self.done else "failed",
            "error": None if self.done else self.error or _UNFINISHED,
            "warnings": self.warnings,
            "devices": self.devices,
            "throws": self.baked.throws if self.baked else [],
        } | ({"unlisted_throws": self.baked.unlisted} if self.baked and self.baked.unlisted else {})


def write_report(out: Path, states: Iterable[ShotState]) -> None:
    write_json(out / REPORT, {"shots": [state.as_dict() for state in states]})
