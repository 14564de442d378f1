import io
import re

from hypothesis import given
from hypothesis import strategies as st

from arc_throw.batch.common.folders import ShotFolder
from arc_throw.batch.run.pipeline import missing_ranges
from arc_throw.batch.run.progress_bar import Console, clock_time


class Terminal(io.StringIO):
    def isatty(self):
        return True


def count_to_four(status):
    progress = Console(io.StringIO(), status)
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


@given(st.sets(st.integers(0, 12)), st.integers(1, 3))
def test_ranges_cover_exactly_the_missing_frames(tmp_path_factory, done, step):
    folder, frames = ShotFolder(tmp_path_factory.mktemp("shot")), range(1, 13 * step + 1, step)
    folder.frames.mkdir()
    for index in done:
        folder.frame(frames[index]).write_bytes(b"\x89PNG\r\n\x1a\nIEND\xaeB`\x82")
    found = [frame for part in missing_ranges(folder, frames) for frame in part]
    assert found == [frame for index, frame in enumerate(frames) if index not in done]
