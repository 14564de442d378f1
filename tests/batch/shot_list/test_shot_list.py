import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arc_throw.batch.common.failures import UsageError
from arc_throw.batch.common.folders import safe_name
from arc_throw.batch.shot_list.reader import read_shot_list
from arc_throw.batch.shot_list.rows import COLUMNS
from arc_throw.core.settings.declarations import SETTINGS
from tests.batch.commands import write_list


def read(tmp_path, content, name="shots.csv", **options):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return [
        (shot.name, shot.file.relative_to(tmp_path).as_posix(), t.object, t.target, t.settings)
        for shot in read_shot_list(path, **options)
        for t in shot.throws
    ]


def refusal(tmp_path, content, name="shots.csv"):
    with pytest.raises(UsageError) as error:
        read(tmp_path, content, name)
    return str(error.value)


HEADER = "shot,file,object,target,max_height\n"

names = st.from_regex(r"[A-Zé][a-zäß,;\" ]{0,6}[a-z0-9]", fullmatch=True)
numbers = st.integers(1, 99_999).map(lambda hundredths: hundredths / 100)
throws = st.tuples(
    names,
    st.tuples(numbers, numbers, numbers) | st.just("Rig:hand.L"),
    st.fixed_dictionaries(
        {},
        optional={
            "max_height": numbers,
            "turns": numbers,
            "whole_frames": st.booleans(),
            "land_rotation": st.sampled_from(["TARGET", "TIP_FIRST"]),
        },
    ),
)
lists = st.lists(throws, min_size=1, max_size=4).map(
    lambda each: [(f"sh{n}", "sets/café.blend", *throw) for n, throw in enumerate(each)]
)


@given(lists, st.data())
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, rows, data):
    def pick(*options):
        return data.draw(st.sampled_from(options))

    mark, case = pick(".", ","), pick(str.lower, str.upper, str.title)
    unit, slash = pick("", "m", " m"), pick("/", "\\")

    def spell(column, value):
        if isinstance(value, tuple):
            return "; ".join(spell("", number) for number in value)
        if isinstance(value, float):
            return str(value).replace(".", mark) + unit * (column == "max_height")
        return case(str(value)) if column in SETTINGS else value.replace("/", slash)

    core = ["shot", "file", "object", "target"]
    columns = data.draw(
        st.permutations([*core, "max_height", "turns", "whole_frames", "land_rotation"])
    )
    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=pick(",", ";", "\t"),
        lineterminator=pick("\n", "\r\n", "\r"),
        quoting=pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
    )
    writer.writerows(pick([], [["Throws, reel 2"], []]))
    writer.writerow(case(column.replace("_", pick("_", " "))) for column in columns)
    for *named, settings in rows:
        cells = dict(zip(core, named, strict=True)) | settings
        writer.writerow(spell(column, cells.get(column, "")) for column in columns)
        writer.writerows(pick([], [[]], [[""] * len(columns)]))
    encoding = pick("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
    assert read(tmp_path, text.getvalue().encode(encoding)) == rows


@given(lists)
def test_toml_reads_like_csv(tmp_path, rows):
    lines = ["[defaults]", 'file = "sets/café.blend"']
    for shot, _, name, target, settings in rows:
        table = {"shot": shot, "object": name, "target": target, **settings}
        lines += ["[[throw]]", *(f"{key} = {json.dumps(value)}" for key, value in table.items())]
    assert read(tmp_path, "\n".join(lines), "shots.toml") == rows


@given(
    st.binary(max_size=60) | st.text(',;"\n\r\t#ab12./\\', max_size=60).map(str.encode),
    st.sampled_from(["shots.csv", "shots.toml"]),
)
def test_any_bytes_give_safe_shots_or_a_refusal(tmp_path, tail, name):
    path = tmp_path / name
    path.write_bytes((HEADER if name.endswith("csv") else "[[throw]]\n").encode() + tail)
    try:
        shots = read_shot_list(path)
    except UsageError as error:
        assert str(error).endswith((".", "?"))  # noqa: PT017
    else:
        assert all((tmp_path / shot.name).resolve().parent == tmp_path for shot in shots)


@given(st.text(max_size=300))
def test_a_safe_name_is_one_plain_folder(tmp_path, name):
    safe = safe_name(name)
    assert (tmp_path / safe).resolve().parent == tmp_path
    assert len(f"{safe}.blend".encode()) <= 255
    assert safe_name(safe) == safe


def test_every_setting_has_a_column():
    assert set(SETTINGS) < set(COLUMNS)


def test_labels_units_in_headings_and_remarks(tmp_path):
    text = (
        "sep=;\nShot;File;Object;Target;Max Height (cm);Release Frame;Notes;# Artist\n"
        "a;a.blend;Ball;Hoop;150;12;higher?;Kim\n# b;a.blend;Ball;Hoop;150;12\n"
    )
    assert read(tmp_path, text) == [
        ("a", "a.blend", "Ball", "Hoop", {"max_height": 1.5, "frame": 12})
    ]


def test_rows_of_one_shot_share_its_file(tmp_path):
    path = write_list(tmp_path, "a,a.blend,Ball,Hoop", "b,b.blend,Ball,Hoop", "a,,Axe,Hoop")
    first, second = read_shot_list(path)
    assert [throw.object for throw in first.throws] == ["Ball", "Axe"]
    assert (first.file.name, second.file.name) == ("a.blend", "b.blend")


def test_other_numbers_settle_an_ambiguous_one(tmp_path):
    rows = "shot;file;object;target;max_height\na;a.blend;Ball;Hoop;1,250\n"
    assert refusal(tmp_path, rows).startswith('Row 2, max_height: "1,250" is ambiguous')
    assert read(tmp_path, rows + "b;a.blend;Ball;Hoop;2,5")[0][-1] == {"max_height": 1.25}


def test_a_named_encoding(tmp_path):
    content = (HEADER + "a,a.blend,Мяч,Hoop").encode("cp1251")
    assert read(tmp_path, content, encoding="cp1251")[0][2] == "Мяч"


@pytest.mark.parametrize("name", ["Épée", "Ö", "5€", "Ação"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le", "utf-16-be", "utf-32-be"])
def test_accents_survive_in_a_very_short_list(tmp_path, name, encoding):
    mark = "" if encoding in ("utf-8", "cp1252") else "\ufeff"
    text = f"{mark}shot;file;object;target\r\n{name};{name}.blend;{name};Hoop\r\n"
    assert read(tmp_path, text.encode(encoding)) == [(name, f"{name}.blend", name, "Hoop", {})]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_needs_no_byte_order_mark(tmp_path, encoding):
    content = (HEADER + "a,a.blend,Épée,Hoop").encode(encoding)
    assert read(tmp_path, content)[0][2] == "Épée"


def test_an_empty_string_takes_a_toml_default_away(tmp_path):
    text = (
        '[defaults]\nfile = "a.blend"\nmax_height = 2\n'
        '[[throw]]\nshot = 10\nobject = "Ball"\ntarget = "Hoop"\nmax_height = ""\nspeed = "12 m/s"'
    )
    assert read(tmp_path, text, "shots.toml") == [("10", "a.blend", "Ball", "Hoop", {"speed": 12})]


@pytest.mark.parametrize(
    "name", ["..", "../up", "/etc/x", "C:\\x", "a/b", ".hidden", "NUL", "end.", "report.json"]
)
def test_a_name_that_is_no_plain_folder_is_refused(tmp_path, name):
    message = refusal(tmp_path, f"{HEADER}{name},a.blend,Ball,Hoop")
    assert message.startswith(f'Row 2, shot: "{name}" cannot name a folder')


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header"),
        (HEADER, "no throws"),
        (b"PK\x03\x04", "save it as CSV"),
        ("shot,file,object,max_hieght\n", 'no column "max_hieght"; did you mean "max_height"?'),
        ("shot,object,target\n", 'needs "file"'),
        ("shot,file,object,turns,Turns\n", '"turns" is there twice'),
        (HEADER + "a,a.blend,Ball,8,0,1,2", 'Row 2: "1" in column 6 has no heading'),
        (HEADER[:-1] + ",turns\na,a.blend,Ball,Hoop,1,5,", "Row 2: there are 7 cells for 6"),
        (HEADER + 'a,a.blend,"Ball,Hoop\nb,a.blend,Ball,Hoop', "Row 2: a quote"),
        (HEADER + "\n,a.blend,Ball,Hoop", "Row 3, shot: every throw needs one"),
        (HEADER + "a,,Ball,Hoop", 'Row 2, file: shot "a" needs a .blend file'),
        (HEADER + "a,a.blend,Ball", "Row 2: There is no target"),
        (HEADER + "a,a.blend,Ball,Ball", "its own target"),
        (HEADER + "a,a.blend,Ball,Hoop\na,b.blend,Axe,Hoop", "a shot has one file"),
        (
            HEADER + "a,a.blend,Ball,Hoop\na,a.blend,Ball,Net",
            "already thrown on that frame (Row 2)",
        ),
        (HEADER + "Hit,a.blend,Ball,Hoop\nhit,a.blend,Ball,Hoop", 'share a folder with "Hit"'),
        (HEADER + "\u00e9,a.blend,Ball,Hoop\ne\u0301,a.blend,Ball,Hoop", "share a folder"),
        (
            HEADER[:-1] + ",speed\na,a.blend,Ball,Hoop,2,9",
            "Row 2: Max Height (max_height) and Speed",
        ),
        pytest.param(HEADER + "a,a.blend,Ball,Hoop\n" * 10_001, "more than 10,000", id="rows"),
        pytest.param(" " * 10_000_001, "larger than 10 MB", id="bytes"),
    ],
)
def test_refusals_name_the_place_and_the_cause(tmp_path, content, message):
    assert message in refusal(tmp_path, content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[[throws]]\n", 'did you mean "throw"?'),
        ("[throw]\n", "double brackets"),
        ("[[throw]]\nturn = 1", 'Throw 1: there is no key "turn"; did you mean "turns"?'),
        ("[[throw]]\nframe = 2024-01-02", "Throw 1, frame: give a number"),
        ('[defaults]\nfile = "C:\\shots\\a.blend"', "'single quotes'"),
    ],
)
def test_toml_refusals(tmp_path, content, message):
    assert message in refusal(tmp_path, content, "shots.toml")


def test_all_faults_come_at_once(tmp_path):
    lines = refusal(tmp_path, HEADER + "a,a.blend,Ball,Hoop,high\nb/c,a.blend,Ball,Hoop").split(
        "\n"
    )
    assert [line.split(":")[0].strip() for line in lines] == [
        "shots.csv has 2 problems",
        "Row 2, max_height",
        "Row 3, shot",
    ]
