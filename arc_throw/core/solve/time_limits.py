"""Refuse a flight that would be too brief, too long or too late."""

import math

from ..errors import ThrowError
from ..motion.clock import SHORTEST_FLIGHT, Clock
from ..notes import Note, Suggestion
from ..settings.declarations import LAST_FRAME, MAX_FRAMES


def deadline_of(land: float | None, clock: Clock) -> float | None:
    """Return a Land Frame, if there is one, as seconds from the release."""
    frame = clock.start
    if land is None or frame + SHORTEST_FLIGHT <= land <= frame + MAX_FRAMES:
        return None if land is None else clock.seconds(land)
    kind, limit = "too_long", frame + MAX_FRAMES
    template = "A throw lasts at most {most:,} frames; Land Frame must be at most {limit}."
    if land < limit:
        kind, limit = "too_brief", math.floor(frame + SHORTEST_FLIGHT) + 1
        template = (
            "Land Frame is {land} but the release is on frame {frame}; it must be later, "
            "such as {limit}."
        )
    figures = {"land": land, "frame": frame, "limit": limit, "most": MAX_FRAMES}
    raise ThrowError(Note(kind, template, Suggestion("land_frame", limit), **figures))


def check_duration(duration: float, arrivals: Clock) -> None:
    """Refuse a flight of so many true seconds, if it cannot be keyed as it is retimed."""
    frames = duration / arrivals.frame_time
    if frames < SHORTEST_FLIGHT * (1 - 1e-9):
        template = (
            "This throw would be over in {frames} frames; move the target away from the "
            "object, or give a Max Height above 0 or a later Land Frame."
        )
        raise ThrowError(Note("too_brief", template, frames=frames))
    played = float(arrivals.frames(duration) - arrivals.start)
    if played < SHORTEST_FLIGHT * (1 - 1e-9) and arrivals.delay < 0:
        template = (
            "The flight lasts {frames} frames, so it would arrive before it leaves; Delay must "
            "be at least {least}."
        )
        frames = played - arrivals.delay
        least = min(math.ceil(1 - frames), 0)
        figures = {"frames": round(frames, 1), "least": least}
        raise ThrowError(Note("too_early", template, Suggestion("delay", least), **figures))
    if not (frames := max(frames, played)) <= MAX_FRAMES * (1 + 1e-9):
        template = (
            f"This throw would last {frames:,.6g} frames and the limit is {MAX_FRAMES:,}; "
            "give a lower or faster arc, or more gravity."
        )
        raise ThrowError(Note("too_long", template, frames=frames))
    if arrivals.frames(duration) > LAST_FRAME:
        template = "This throw would end past Blender's last frame; release it by frame {last}."
        last = math.floor(LAST_FRAME - frames)
        raise ThrowError(Note("too_late", template, Suggestion("frame", last), last=last))
