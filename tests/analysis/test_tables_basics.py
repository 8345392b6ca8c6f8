"""Numbers, names, the clips table and CSV files for spreadsheets."""

import csv
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark_analysis.errors import InputError
from earmark_analysis.tables import sheets
from earmark_analysis.tables.clips import read_clips
from earmark_analysis.tables.names import match_names
from earmark_analysis.tables.numbers import ambiguous_numbers, parse_number
from earmark_analysis.tables.read import read_table
from earmark_analysis.tables.write import BOM, csv_chunks, guard, unguard, write_csv

AWKWARD = ['a,"b"\nc', "ü 音", "שלום", "=1+1", "@SUM(A1)", "-2+3", "'=x", "007"]


@pytest.mark.parametrize(
    ("text", "number"),
    [("3,5", 3.5), (" −2 ", -2), ("1.234,5", 1234.5), ("1,234.5", 1234.5), ("1 234", 1234), ("1e-3", 0.001), ("７", 7)],
)
def test_numbers_as_people_type_them(text, number):
    assert parse_number(text) == number


@pytest.mark.parametrize("text", ["", "1&7", "3-4", "inf", "nan", "1e999", "1_000", "1,2,3", "5%"])
def test_what_is_no_number(text):
    with pytest.raises(ValueError, match=r"not a number|too large"):
        parse_number(text)


def test_the_rest_of_a_column_settles_a_doubtful_mark():
    assert ambiguous_numbers(["1,234", "2,5"]) == ambiguous_numbers(["1.234", "7"]) == []
    assert ambiguous_numbers(["1,234", "7"]) == ["1,234"]
    assert ambiguous_numbers(["1.234", "2,5"]) == ["1.234"]


def test_names_find_their_files_or_none():
    files = ["real/a.wav", "fake/a.wav", "deep/down/Flöte.FLAC", "take.1.wav"]
    wanted = ["REAL\\a.wav", "a", "flo\u0308te", "take.1", "absent"]
    assert match_names(wanted, files) == {"REAL\\a.wav": files[0], "flo\u0308te": files[2], "take.1": files[3]}


def test_a_clips_table_stays_text_and_names_each_clip_once(tmp_path):
    file = tmp_path / "clips.csv"
    file.write_text("My clips\n\nTRUTH;Clip;pitch\nNA;007;1,50\n")
    assert read_clips(file).to_dict("records") == [{"clip": "007", "truth": "NA", "pitch": "1,50"}]
    file.write_text("clip\na\nb\na\n")
    with pytest.raises(InputError, match="line 2 and 4: “a” is listed twice"):
        read_clips(file)


def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_BYTES", 10)
    (tmp_path / "a.csv").write_text("clip\n" + "a\n" * 9)
    with pytest.raises(InputError, match="the limit for a table"):
        read_clips(tmp_path / "a.csv")


def test_awkward_text_is_one_cell_that_never_runs_and_reads_back(tmp_path):
    file = tmp_path / "a.csv"
    write_csv(file, ["text", "number"], [(text, -0.1 - 0.2) for text in AWKWARD] + [("gap", math.nan)])
    with file.open(encoding="utf-8-sig", newline="") as opened:
        cells = [row[0] for row in csv.reader(opened)]
    assert file.read_bytes().startswith(BOM.encode())
    assert not [cell for cell in cells if cell[0] in "=+-@"]
    table = read_table(file, required=["text"])
    assert table["text"].tolist() == [*AWKWARD, "gap"]
    assert set(table["number"]) == {"-0.30000000000000004", ""}


def test_a_stream_has_a_byte_order_mark_only_where_excel_needs_one():
    late = [["a"]] * 2500 + [["ü"]]
    assert "".join(csv_chunks(["h"], late)).startswith(BOM + "h\r\n")
    assert "".join(csv_chunks(["h"], late, bom=False)).startswith("h")
    assert "".join(csv_chunks(["h"], [["a"]])) == "h\r\na\r\n"


@settings(max_examples=200, derandomize=True, database=None)
@given(st.text("'=+-@ \t1a", max_size=5))
def test_the_guard_can_be_undone(text):
    assert unguard(guard(text)) == text
