"""Square tables of dissimilarities and preferences."""

import numpy as np
import pandas as pd
import pytest

from earmark_analysis.errors import InputError
from earmark_analysis.tables.reading import Layout, read
from tests.analysis.test_tables_reading import text_file, workbook
from tests.shared_data import DATA, needs_data

NAMES = ["oboe", "Flöte", "007", "horn"]
FULL = np.array([[0, 1.5, 2, 3], [1.5, 0, 4, 0], [2, 4, 0, 6], [3, 0, 6, 0]])
HALVES = {
    "both": FULL.tolist(),
    "upper": np.triu(FULL).tolist(),
    "lower": np.tril(FULL).tolist(),
    "ragged": [row[: at + 1] for at, row in enumerate(FULL.tolist())],
    "hollow": [[*[None] * (at + 1), *row[at + 1 :]] for at, row in enumerate(FULL.tolist())],
}


def named(rows, corner=("",)):
    return [[*corner, *NAMES], *([name, *row] for name, row in zip(NAMES, rows, strict=True))]


def pairs(answers):
    return sorted((*sorted([row.clip, row.other]), row.value) for row in answers.itertuples())


def expected(names):
    return sorted((*sorted([names[i], names[j]]), FULL[i, j]) for i in range(4) for j in range(i))


@pytest.mark.parametrize("half", HALVES)
@pytest.mark.parametrize("corner", [("",), ("clip",), ()])
def test_each_pair_is_read_once(tmp_path, half, corner):
    reading = read(text_file(tmp_path, [["Means"], [], *named(HALVES[half], corner)], separator=";", comma=True))
    assert (reading.kind, reading.warnings) == ("dissimilarity", [])
    assert pairs(reading.answers) == expected(NAMES)


@pytest.mark.parametrize("half", ["both", "upper", "ragged"])
@pytest.mark.parametrize("separator", [",", "\t", " "])
def test_clips_without_names_are_numbered(tmp_path, half, separator):
    reading = read(text_file(tmp_path, HALVES[half], separator))
    assert pairs(reading.answers) == expected("1234")
    assert "numbered from 1" in reading.warnings[0]
    if separator != " ":  # there, a line of names cannot be told from a title
        assert pairs(read(text_file(tmp_path, [NAMES, *HALVES[half]], separator)).answers) == expected(NAMES)


def test_each_sheet_is_a_listener(tmp_path):
    sheets = {name: named((FULL * factor).tolist()) for name, factor in {"Ann": 1, "Bo": 3, "Mean": 2}.items()}
    reading = read(workbook(tmp_path, corner=(1, 1), **sheets))
    assert reading.answers.groupby("listener")["value"].sum().to_dict() == {"Ann": 16.5, "Bo": 49.5}
    assert "“Mean”" in reading.warnings[0]


def test_unequal_halves_are_not_guessed_at(tmp_path):
    path = text_file(tmp_path, named((FULL + np.triu(FULL)).tolist()))
    with pytest.raises(InputError, match=r"line 2.*--kind dissimilarity"):
        read(path)
    assert len(read(path, Layout(kind="dissimilarity")).answers) == 12


def test_an_unreadable_cell_is_named_in_either_half(tmp_path):
    rows = named(FULL.tolist())
    rows[3][1] = "1&7"
    with pytest.raises(InputError, match="cell B4 holds “1&7”"):
        read(workbook(tmp_path, Ann=rows))


@pytest.mark.parametrize("shape", [None, "matrix"])
@pytest.mark.parametrize("half", ["both", "ragged"])
def test_names_are_never_read_as_answers(tmp_path, half, shape):
    rows = named(HALVES[half])
    with pytest.raises(InputError, match=r"line 6.*“made in May”, but has no column"):
        read(text_file(tmp_path, [*rows, ["made in May"]]), Layout(shape=shape))
    rows[4][0] = "hron"
    with pytest.raises(InputError, match=r"line 5.*“hron”, but its column is “horn”"):
        read(text_file(tmp_path, rows), Layout(shape=shape))
    assert pairs(read(text_file(tmp_path, [NAMES, *HALVES[half]]), Layout(shape=shape)).answers) == expected(NAMES)


@pytest.mark.parametrize("half", ["upper", "lower"])
def test_a_half_of_zeros_with_a_misspelt_name_is_refused(tmp_path, half):
    rows = named(HALVES[half])
    rows[4][0] = "hron"
    path = text_file(tmp_path, rows)
    with pytest.raises(InputError, match="does not say whether its rows"):
        read(path)
    with pytest.raises(InputError, match=r"line 5.*“hron”, but its column is “horn”"):
        read(path, Layout(shape="matrix"))


def test_as_many_numbered_listeners_as_clips_are_still_ratings(tmp_path):
    reading = read(text_file(tmp_path, [["listener", 1, 2, 3], [1, 3, 3, 3], [2, 3, 3, 3], [3, 3, 3, 3]]))
    assert (reading.kind, len(reading.answers)) == ("rating", 9)
    with pytest.raises(InputError, match="no square table"):
        read(text_file(tmp_path, [["listener", 1, 2], [1, 3, 3]]), Layout(shape="matrix"))


@needs_data
@pytest.mark.parametrize(("file", "question"), [("dissimilarity", "difference"), ("preference", "more_likable")])
def test_published_matrices_equal_their_long_form(file, question):
    folder = DATA / "answers" / "tuberlin_likability_pairs"
    long = pd.read_csv(folder / "long.csv")
    long = long[(long["listener"] == "dakar") & (long["question"] == question)]
    found = read(folder / f"{file}matrix_dakar.csv").answers
    columns = ["clip", "other", "value"]
    assert sorted(found[columns].to_numpy().tolist()) == sorted(long[columns].to_numpy().tolist())
