"""What the viewport preview costs, beside keying the same throw frame by frame.

Run it with the Python of a test environment, on an otherwise idle machine.
"""

import cProfile
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from arc_throw import api, ui
from arc_throw.core.solve.solver import solve_flight
from arc_throw.ui.live import handlers
from arc_throw.ui.live.session import MOST_SHOWN, session
from arc_throw.ui.viewport import overlay

ROUNDS = 300
CROWD = 5000

Step = Callable[[], object]


def add(name: str, data: Any, location: tuple[float, float, float]) -> Any:
    obj = bpy.data.objects.new(name, data)
    obj.location = location
    context: Any = bpy.context
    context.scene.collection.objects.link(obj)
    return obj


def medians(cases: dict[str, tuple[Step, Step]], rounds: int) -> dict[str, float]:
    """Time each case after its own preparation. They take turns, so that load hits all alike."""
    times: dict[str, list[float]] = {name: [] for name in cases}
    for _ in range(rounds):
        for name, (prepare, step) in cases.items():
            prepare()
            started = time.perf_counter()
            step()
            times[name].append(time.perf_counter() - started)
    return {name: statistics.median(values) for name, values in times.items()}


def build_drawing() -> None:
    """Compute all that the overlay hands to the GPU."""
    for _tracked, preview in session.previews():
        if preview.flight is None or not len(preview.sketch.lines):
            raise RuntimeError(preview.refusal)
    if session.preview and session.focus and session.focus.ghost:
        overlay.ghost_poses(bpy.context, session.preview, session.focus.ghost)
        session.preview.solved("RELEASE")


def keying_by_frame(flight: Any) -> tuple[Step, Step]:
    """Return the script that people write today, with the poses already worked out."""
    stand_in = add("Stand-in", None, (0, 0, 0))
    frames = range(int(flight.release_frame), int(flight.end_frame) + 1)
    poses = [(frame, flight.positions(frame).tolist(), (frame / 4, 0, 0)) for frame in frames]

    def clear() -> None:
        if stand_in.animation_data:
            bpy.data.actions.remove(stand_in.animation_data.action)

    def key() -> None:
        for frame, location, rotation in poses:
            stand_in.location, stand_in.rotation_euler = location, rotation
            stand_in.keyframe_insert("location", frame=frame)
            stand_in.keyframe_insert("rotation_euler", frame=frame)

    return clear, key


def come_to_rest() -> None:
    while not (handlers.refresh(bpy.context) and handlers.settle(bpy.context)):
        pass


def solves_while_idle() -> int:
    context: Any = bpy.context
    come_to_rest()
    with cProfile.Profile() as profile:
        for frame in range(1, 101):
            context.scene.frame_set(frame)
            come_to_rest()
    context.scene.frame_set(1)
    return sum(e.callcount for e in profile.getstats() if e.code is solve_flight.__code__)


def measure() -> None:
    context: Any = bpy.context
    bpy.ops.mesh.primitive_monkey_add(size=0.3, location=(0, 0, 1))
    thrown, target = context.object, add("Target", None, (6, 0, 1))
    result = api.throw(thrown, target, land_frame=49, turns=2)
    session.wants_trials = True
    come_to_rest()
    focus, picked = session.focus, session.picked
    if focus is None or picked is None or picked.preview is None:
        raise RuntimeError("The throw has no preview")

    def move_target() -> None:
        target.location.y += 0.001
        context.view_layer.update()

    def rebuild() -> None:
        focus.forget_flights()
        focus.solve(focus.throws[0])
        build_drawing()

    def answer(budget: float = float("inf")) -> None:
        handlers.refresh(context, budget)
        build_drawing()

    cases = {
        "keyframe_insert on every frame": keying_by_frame(picked.preview.flight),
        "Solve and rebuild the preview": (move_target, rebuild),
        "The same, with all the bookkeeping": (move_target, answer),
    }
    times = medians(cases, ROUNDS)
    idle = solves_while_idle()

    api.clear(thrown)
    settings = context.scene.arc_throw.settings
    settings.target, settings.shown_turns = target, 2
    crowd = [add("Copy", thrown.data, (0, index / 100, 1)) for index in range(CROWD)]
    context.view_layer.update()
    for obj in crowd:
        obj.select_set(True)
    handlers.refresh(context)
    name = f"One step with {CROWD:,} selected"
    times |= medians({name: (move_target, lambda: answer(handlers.BUDGET))}, ROUNDS // 10)
    name = f"All {MOST_SHOWN} of their previews"
    times |= medians({name: (move_target, answer)}, ROUNDS // 10)

    frames = result.land_frame - result.release_frame
    print(f"Blender {bpy.app.version_string}, a tumbling throw of {frames:.0f} frames, medians:")
    base = next(iter(times.values()))
    for name, seconds in times.items():
        print(f"  {name:<36}{1000 * seconds:7.2f} ms{seconds / base:7.2f}×")
    print(f"  Solves in 100 frames with no change: {idle}")


def main() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    ui.register()
    try:
        measure()
    finally:
        ui.unregister()


if __name__ == "__main__":
    main()
