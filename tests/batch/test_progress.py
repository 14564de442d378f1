import io
import re

from hypothesis import given
from hypothesis import strategies as st

from arc_throw.batch.run.pipeline import split_frames
from arc_throw.batch.run.progress_bar import Progress, clock_time


class Terminal(io.StringIO):
    def isatty(self):
        return True


def count_to_four(status):
    progress = Progress(io.StringIO(), status)
    progress.start("Rendering", "frames", 4)
    for done in 2, 4:
        progress.update(done)
    return status.getvalue()


def test_a_terminal_gets_one_line_with_a_bar_and_the_time_left():
    text = count_to_four(Terminal())
    assert re.search(r"\rRendering \[#{12}-{12}\] 2/4 frames, \d+:\d\d left", text)
    assert "\n" not in text


def test_a_log_gets_plain_lines():
    text = count_to_four(io.StringIO())
    assert text.endswith("Rendering: 4/4 frames\n")
    assert "\r" not in text


def test_clock_time():
    assert [clock_time(seconds) for seconds in (5, 59.7, 3725)] == ["0:05", "1:00", "1:02:05"]


@given(st.sets(st.integers(0, 40)), st.integers(1, 3), st.integers(1, 10))
def test_ranges_cover_exactly_the_missing_frames(indices, step, longest):
    frames = [1 + index * step for index in sorted(indices)]
    ranges = list(split_frames(frames, step, longest))
    assert [frame for part in ranges for frame in part] == frames
    assert all(1 <= len(part) <= longest for part in ranges)
