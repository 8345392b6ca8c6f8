"""Tables of answers, as people save them."""

import csv
import io
import subprocess
import sys
import zipfile

import pandas as pd
import pytest
import xlsxwriter
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark_analysis.errors import InputError
from earmark_analysis.tables.answers import read_answers
from earmark_analysis.tables.reading import Layout, read, read_all
from tests.shared_data import DATA, needs_data

CLIPS = ["007", "Flöte", "1.10", "cello 2"]
RATINGS = {"Jürgen": [3.5, 4, -1.25, 2], "NA": [2.5, None, 7, 1], "01": [1, 2, 3, 9]}
EXPECTED = {
    (listener, clip): value
    for listener, values in RATINGS.items()
    for clip, value in zip(CLIPS, values, strict=True)
    if value is not None
}
LONG = [["listener", "clip", "value"], *([*key, value] for key, value in EXPECTED.items())]
WIDE = [["listener", *CLIPS], *([listener, *values] for listener, values in RATINGS.items())]
TURNED = [["clip", *RATINGS], *(list(row) for row in zip(CLIPS, *RATINGS.values(), strict=True))]
CCMUSIC = DATA / "answers" / "ccmusic_timbre"


def text_file(folder, rows, separator=",", encoding="utf-8", comma=False):
    buffer = io.StringIO()
    typed = [[str(c).replace(".", ",") if comma and isinstance(c, float) else c for c in row] for row in rows]
    csv.writer(buffer, delimiter=separator).writerows(typed)
    (folder / "a.csv").write_bytes(buffer.getvalue().encode(encoding))
    return folder / "a.csv"


def workbook(folder, corner=(0, 0), **sheets):
    with xlsxwriter.Workbook(folder / "a.xlsx") as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(corner[0] + number, corner[1], row)
    return folder / "a.xlsx"


def ods(folder, rows):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        return (
            "<table:table-cell/>"
            if value is None
            else f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        )

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    with zipfile.ZipFile(folder / "a.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest/>")
        file.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="S">{body}'
            "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return folder / "a.ods"


def xls(folder, rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("S")
    for number, row in enumerate(rows):
        for column, value in enumerate(row):
            sheet.write(number, column, value)
    book.save(folder / "a.xls")
    return folder / "a.xls"


def ratings(reading):
    return reading.answers.dropna(subset="value").set_index(["listener", "clip"])["value"].to_dict()


def untidy(rows):
    return [["Results, spring term"], [], [rows[0][0].upper(), *rows[0][1:]], rows[1], ["", ""], *rows[2:], []]


SAVED = {
    "csv": text_file,
    "tabs in UTF-16": lambda folder, rows: text_file(folder, rows, "\t", "utf-16"),
    "German Excel": lambda folder, rows: text_file(folder, rows, ";", "cp1252", comma=True),
    "quoted decimal commas": lambda folder, rows: text_file(folder, rows, ",", "utf-8-sig", comma=True),
    "xlsx": lambda folder, rows: workbook(folder, (2, 1), Sheet1=rows),
    "xls": xls,
    "ods": ods,
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("rows", [LONG, WIDE, TURNED], ids=["long", "wide", "turned"])
def test_every_shape_in_every_format_gives_the_same_answers(tmp_path, rows, saved):
    reading = read(SAVED[saved](tmp_path, untidy(rows)))
    assert ratings(reading) == EXPECTED
    assert (reading.kind, set(reading.answers["question"]), reading.warnings) == ("rating", {"rating"}, [])


def test_the_description_says_what_was_recognised(tmp_path):
    said = " ".join(read(text_file(tmp_path, untidy(WIDE), ";", "utf-16", comma=True)).description)
    for fact in ("UTF-16", "semicolons", "line 3", "Each row is a listener", "no answer: 1", "3 listeners", "4 clips"):
        assert fact in said


@pytest.mark.parametrize("encoding", ["gb18030", "utf-8", "utf-16"])
def test_chinese_names(tmp_path, encoding):
    rows = [["被试", "二胡", "琵琶", "古筝"], ["张三", 1, 2, 3], ["李四", 4, 5, 7]]
    assert ratings(read(text_file(tmp_path, rows, encoding=encoding)))["李四", "古筝"] == 7


def test_an_encoding_can_be_named(tmp_path):
    file = text_file(tmp_path, [LONG[0], ["Ł", "a", 1]], encoding="iso-8859-2")
    assert ratings(read(file, Layout(encoding="iso-8859-2"))) == {("Ł", "a"): 1}
    with pytest.raises(InputError, match="--encoding"):
        read(file, Layout(encoding="utf-8"))


def test_listeners_are_never_guessed_against_clips(tmp_path):
    file = text_file(tmp_path, [["", *CLIPS], *WIDE[1:]])
    with pytest.raises(InputError, match="--shape listeners-in-rows or --shape listeners-in-columns"):
        read(file)
    assert ratings(read(file, Layout(shape="listeners-in-rows"))) == EXPECTED
    assert ratings(read(file, Layout(shape="listeners-in-columns"))) == {key[::-1]: v for key, v in EXPECTED.items()}


def test_a_long_table_with_strange_headers_is_not_taken_for_a_wide_one(tmp_path):
    file = text_file(tmp_path, [["listener", "wav", "mos_x", "clip"], ["A", 1, 5, "x"], ["A", 2, 3, "x"]])
    with pytest.raises(InputError, match="--value-column"):
        read(file)
    assert ratings(read(file, Layout(clip_column="WAV", value_column="mos_x"))) == {("A", "1"): 5, ("A", "2"): 3}
    with pytest.raises(InputError, match=r"no column “vaw”.*--clip-column"):
        read(file, Layout(clip_column="vaw", value_column="mos_x"))
    with pytest.raises(InputError, match="--clip-column, --value-column"):
        read(text_file(tmp_path, [["listener", "utt", "mos_x"], ["A", 1, 5], ["A", 2, 3]]))


def test_usual_headers_are_understood_and_stated(tmp_path):
    reading = read(text_file(tmp_path, [["Participant ID", "Stimulus", "score"], *LONG[1:], ["Total", "", 35]]))
    assert ratings(reading) == EXPECTED
    assert "“Participant ID” is the listener column." in reading.description


def test_a_column_for_each_question(tmp_path):
    rows = [["listener", "clip", "age", "bright", "warm", "dose"], ["A", "x", 30, 1, 2, 8], ["B", "x", 41, 3, 4, 9]]
    with pytest.raises(InputError, match="--shape questions-in-columns"):
        read(text_file(tmp_path, rows))
    answers = read(
        text_file(tmp_path, rows), Layout(shape="questions-in-columns", attribute_columns="Dose, age")
    ).answers
    assert answers.groupby("question")["value"].agg(list).to_dict() == {"bright": [1, 3], "warm": [2, 4]}
    assert answers["age"].tolist() == ["30", "41"] * 2


def test_attributes_and_summaries_are_not_answers(tmp_path):
    rows = [
        ["No.", "listener", "Age", "school", *CLIPS, "Average"],
        [1, "SD", 30, "north", 1, 2, 4, 2, 2.25],
        [2, "B", 41, "south", 2, 2, 7, 1, 3],
        [3, "C", 25, "south", 4, 3, 3, 9, 4.75],
        ["", "Gemiddelde", "", "", 2.33, 2.33, 4.67, 4, ""],
        ["", "SD", "", "", 1.5, 0.6, 2.1, 4.4, ""],
    ]
    answers = read(workbook(tmp_path, S=rows), Layout(shape="listeners-in-rows")).answers
    assert (list(answers["listener"].unique()), list(answers["clip"].unique())) == (["SD", "B", "C"], CLIPS)
    assert answers.groupby("listener")["school"].first().to_dict() == {"SD": "north", "B": "south", "C": "south"}


def test_a_clip_may_be_named_like_an_attribute(tmp_path):
    file = text_file(tmp_path, [["listener", "standard", "background", "solo"], ["A", 1, 2, 3], ["B", 2, 2, 5]])
    assert any("no answers: “background”" in sentence for sentence in read(file).description)
    assert read(file, Layout(attribute_columns="none")).answers["clip"].nunique() == 3


def test_names_may_come_last(tmp_path):
    assert ratings(read(text_file(tmp_path, [row[::-1] for row in WIDE]))) == EXPECTED


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        ([["J1", "J2", "J3"], [9, 2, 5], [6, 1, 3], [8, 4, 6]], "seems to hold answers and not the clips' names"),
        ([["a", 2, 2, 5], ["b", 6, 1, 3], ["c", 8, 4, 6]], "line 1 seems to hold answers"),
        ([["clip", "J1", "J2"], ["a", 1, 2], ["", 3, 4]], "line 3, column 1: the row has answers but names no clip"),
    ],
)
def test_answers_are_not_taken_for_names(tmp_path, rows, complaint):
    with pytest.raises(InputError, match=complaint):
        read(text_file(tmp_path, rows), Layout(shape="listeners-in-columns"))


@pytest.mark.parametrize("rows", [LONG, WIDE], ids=["long", "wide"])
def test_one_sheet_for_each_question(tmp_path, rows):
    people = [["listener", "height", "weight"], ["Jürgen", 180, 80], ["NA", 170, 60]]
    file = workbook(tmp_path, Notes=[["Recorded in May"]], bright=rows, People=people, warm=rows)
    reading = read(file)
    assert reading.answers["question"].value_counts().to_dict() == {"bright": 11, "warm": 11}
    assert "“Notes” and “People”" in reading.warnings[0]
    assert set(read(file, Layout(sheet="WARM")).answers["question"]) == {"warm"}
    with pytest.raises(InputError, match=r"no sheet “cold”.*“bright”"):
        read(file, Layout(sheet="cold"))


def test_an_unreadable_cell_is_named_and_never_guessed(tmp_path):
    file = workbook(tmp_path, (1, 1), bright=WIDE, warm=[*WIDE, ["Z", 1, "1&7", 2, 3]])
    with pytest.raises(InputError, match=r"a.xlsx, sheet “warm”, cell D6 holds “1&7”.*--unreadable-as-missing"):
        read(file)
    reading = read(file, Layout(unreadable_as_missing=True))
    assert reading.answers["value"].isna().sum() == 1
    assert "sheet “warm”, cell D6 holds “1&7”" in reading.warnings[0]


def test_a_code_for_missing_answers_and_doubtful_marks(tmp_path):
    file = text_file(tmp_path, [LONG[0], ["A", "x", "-99.0"], ["A", "y", "1,234"], ["A", "z", "2.5"]])
    with pytest.raises(InputError, match=r"line 3, column 3: “1,234” may hold decimals or thousands"):
        read(file)
    assert ratings(read(file, Layout(missing="-99", decimal="point"))) == {("A", "y"): 1234, ("A", "z"): 2.5}


def test_letter_case_unites_names_unless_both_were_answered(tmp_path):
    rows = [LONG[0], ["Ann", "a", 1], ["Ann", "A", 2], ["ANN", "b", 3], ["Bo", "B", 4], ["Bo", "c", 5], ["Cy", "b", 6]]
    reading = read(text_file(tmp_path, rows))
    assert list(ratings(reading)) == [("Ann", "a"), ("Ann", "A"), ("Ann", "b"), ("Bo", "b"), ("Bo", "c"), ("Cy", "b")]
    assert len(reading.warnings) == 2


@pytest.mark.parametrize(
    ("extra", "cells", "kind"),
    [
        ("note", [(1, ""), (2, "")], "rating"),
        ("kind", [(1, "violin"), (2, "viola")], "rating"),
        ("note", [("real", ""), ("fake", "")], "choice"),
        ("Truth", [(1, 2), (2, 1)], "choice"),
        ("other", [(1, "z"), (0.5, "z")], "pairs"),
        ("other", [(3, "z"), (0.5, "z")], "dissimilarity"),
        ("kind", [(1, "categories"), (2, "categories")], "categories"),
    ],
)
def test_the_kind_is_recognised(tmp_path, extra, cells, kind):
    rows = [[*LONG[0], extra], ["A", "x", *cells[0]], ["A", "y", *cells[1]]]
    assert read(text_file(tmp_path, rows)).kind == kind


def test_an_export_is_divided_into_its_parts(tmp_path):
    rows = [
        ["listener", "clip", "question", "value", "part", "kind", "role", "truth", "too_fast", "simulated"],
        ["A", "", "comment", "fine", 1, "questionnaire", "test", "", False, True],
        ["A", "x", "blend", 9, 2, "rating", "practice", "", False, True],
        ["A", "x", "blend", 3, 2, "rating", "test", "", True, True],
        ["A", "x", "origin", "NA", 3, "choice", "test", "real", False, True],
        ["A", "y", "origin", "real", 3, "choice", "test", "real", False, True],
    ]
    file = text_file(tmp_path, rows)
    choices, rated = read_all(file)
    assert (choices.kind, choices.part, choices.answers["value"].tolist()) == ("choice", "3", ["NA", "real"])
    assert rated.answers[["value", "too_fast", "simulated"]].to_numpy().tolist() == [[3, True, True]]
    assert "also holds part 2 (rating)" in read(file).warnings[0]
    assert read(file, Layout(kind="rating")).part == read(file, Layout(part="2")).part == "2"
    with pytest.raises(InputError, match="no kind “terms”"):
        read(file, Layout(kind="terms"))


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("a.csv", b"", "is empty"),
        ("a.csv", b"listener,clip,value\n", "holds no answers"),
        ("a.csv", b"listener,clip,value\nA,x,3,5\n", "line 2 has 4 cells"),
        ("a.csv", b"listener,clip,value\nA,,3\n", "line 2: “clip” is empty"),
        ("a.csv", b'listener,clip,value\nA,x,1\nA,"y,3\n', "line 3 cannot be read"),
        ("a.csv", b"listener,clip,value,Value\nA,x,1,2\n", "two columns are named"),
        ("a.csv", b"listener,clip,value,simulated\nA,x,1,maybe\n", "line 2: “maybe”"),
        ("a.csv", bytes(range(256)) * 9, "not a text table"),
        ("a.xlsx", b"PK\x03\x04 broken", "not a readable workbook"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, name, content, complaint):
    (tmp_path / "upload").write_bytes(content)
    with pytest.raises(InputError, match=f"^{name}.*{complaint}"):
        read(tmp_path / "upload", name=name)


def test_read_answers_keeps_every_row_under_its_line_number(tmp_path):
    table = read_answers(text_file(tmp_path, [["Title"], *LONG[:3], ["B", "x", "n/a"]]))
    assert table["value"].fillna(-1).to_dict() == {3: 3.5, 4: 4, 5: -1}


CELLS = ["", "listener", "clip", "value", "question", "kind", "rating", "other", "mean", "a", "A", "1", "2,5", "x&y"]


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(
    st.integers(1, 5).flatmap(lambda n: st.lists(st.lists(st.sampled_from(CELLS), min_size=n, max_size=n), max_size=5)),
    st.sampled_from([[], ["listener", "clip", "value"], ["listener"], ["clip"]]),
    st.sampled_from([None, "long", "listeners-in-rows", "listeners-in-columns", "questions-in-columns"]),
)
def test_any_table_is_read_or_refused_in_words(tmp_path_factory, rows, start, shape):
    rows = [[*start, *row[len(start) :]] if number == 0 else row for number, row in enumerate(rows)]
    try:
        answers = read(text_file(tmp_path_factory.getbasetemp(), rows), Layout(shape=shape)).answers
    except InputError as error:
        assert "a.csv" in str(error)
    else:
        assert len(answers) and answers[["listener", "clip", "question"]].ne("").all(axis=None)


def test_the_layout_imports_no_pandas():
    check = "import sys, earmark_analysis.tables.layout; sys.exit('pandas' in sys.modules or 'numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


@needs_data
def test_the_ccmusic_workbook_as_it_was_typed():
    file = next(CCMUSIC.glob("*soft*.xlsx"))
    with pytest.raises(InputError, match="sheet “纯净”, cell F6 holds “1&7”"):
        read(file)
    answers = read(file, Layout(unreadable_as_missing=True)).answers.dropna()
    tidy = pd.read_csv(CCMUSIC / "long.csv")
    for column in ("listener", "clip", "question"):  # the tidy table has English names, in the same order
        assert pd.factorize(answers[column])[0].tolist() == pd.factorize(tidy[column])[0].tolist()
    assert answers["value"].tolist() == tidy["value"].tolist()
    known = set(pd.read_csv(CCMUSIC / "clips.csv")["name_zh"])
    assert set(answers["clip"]) - known == {f"次中音唢呐低音唢呐 (column {letter})" for letter in "RS"}


def test_a_nul_character_never_reaches_a_cell(tmp_path):
    padded = text_file(tmp_path, LONG)
    padded.write_bytes(padded.read_bytes() + b"\0" * 9)
    assert len(read(padded, Layout(encoding="utf-8")).answers) == len(EXPECTED)
    with pytest.raises(InputError, match=r"a\.csv, line 3 holds a NUL"):
        read(text_file(tmp_path, [*LONG[:2], ["a\0b", "x", 1], *LONG[2:]]), Layout(encoding="utf-8"))
    assert read(workbook(tmp_path, s=[LONG[0], ["a\0b", "x", 1]])).answers["listener"].tolist() == ["ab"]


def test_mos_is_a_score_in_a_long_table_and_a_summary_in_a_wide_one(tmp_path):
    long = [["WAV_PATH", "MEAN", "MOS", "JUDGE"], ["a.wav", 3.5, 5, "L1"], ["a.wav", 3.5, 2, "L2"]]
    assert read(text_file(tmp_path, long)).answers["value"].tolist() == [5, 2]
    wide = [["clip", "L1", "L2", "MOS"], ["a", 5, 2, 3.5], ["b", 1, 2, 1.5]]
    assert read(text_file(tmp_path, wide)).answers["value"].tolist() == [5, 2, 1, 2]


@pytest.mark.parametrize(("kind", "question"), [("pairs", "won"), ("dissimilarity", "far")])
def test_wins_and_dissimilarities_in_one_table_stay_apart(tmp_path, kind, question):
    rows = [["listener", "clip", "other", "question", "value"], ["L", "a", "b", "won", 1], ["L", "a", "b", "far", 7]]
    reading = read(text_file(tmp_path, rows), Layout(kind=kind))
    assert reading.answers["question"].tolist() == [question]
    assert "were left out" in reading.warnings[0]
