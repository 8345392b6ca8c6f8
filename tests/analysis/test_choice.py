"""The analysis of forced choices."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark_analysis.analyses.choice import analyze_choices
from earmark_analysis.errors import InputError
from earmark_analysis.report.description import Text
from earmark_analysis.report.render import write_report
from earmark_analysis.stats.screening import Decision
from tests.analysis.choice_data import SKILLS, guzheng, planted_accuracy
from tests.shared_data import DATA, needs_data


def words(report):
    texts = [block.text for section in report.sections for block in section.blocks if isinstance(block, Text)]
    return " ".join([*report.findings, *texts, *report.methods])


def table(values, truths, listeners=4):
    """Every listener gives the same `values` to the clips whose right answers are `truths`."""
    clips = pd.DataFrame({"clip": range(len(values)), "value": list(values), "truth": list(truths)})
    return pd.DataFrame({"listener": range(listeners)}).merge(clips, how="cross")


@pytest.fixture(scope="module")
def study():
    answers, clips = guzheng()
    rows = answers.merge(clips).assign(right=lambda rows: rows["value"] == rows["truth"])
    return answers, clips, rows, analyze_choices(answers, clips=clips)


def test_accuracy_by_everything_equals_plain_means(study):
    _, _, rows, report = study
    for name, keys, columns in [
        ("accuracy_by_listener", ["listener"], ["listener"]),
        ("accuracy_by_clip", ["clip"], ["clip"]),
        ("accuracy_by_attribute", ["level"], ["technique"]),
        ("accuracy_crossed", ["group", "level"], ["group", "technique"]),
    ]:
        found = report.tables[name].set_index(keys)["accuracy"].to_dict()
        assert found == pytest.approx(rows.groupby(columns)["right"].mean().to_dict())
    accuracy = report.tables["accuracy"]
    assert list(accuracy.columns[:6]) == ["group", "n", "accuracy", "low", "high", "d_prime"]
    expected = {"all": rows["right"].mean(), **rows.groupby("group")["right"].mean()}
    assert accuracy.set_index("group")["accuracy"].to_dict() == pytest.approx(expected)
    confusion = report.tables["confusion"].query("group == 'all'").set_index(["truth", "chosen"])["n"]
    assert confusion.to_dict() == rows.groupby(["truth", "value"]).size().to_dict()


def test_the_planted_skills_are_recovered(study):
    report = study[-1]
    accuracy = report.tables["accuracy"].set_index("group")
    for group in SKILLS:
        assert accuracy.at[group, "low"] < planted_accuracy(group) < accuracy.at[group, "high"]
    clear = report.tables["comparisons"].query("by == 'group' and p_holm < 0.05")
    assert clear[["first", "second"]].to_numpy().tolist() == [["music", "player"], ["none", "player"]]
    assert "higher for “glissando” than for “portamento”" in words(report)
    assert "simulated" in report.notice


def test_order_letter_case_and_the_place_of_the_truth_change_nothing(study):
    _, _, rows, report = study
    shuffled = rows.drop(columns="right").sample(frac=1, random_state=0)
    again = analyze_choices(shuffled.assign(value=shuffled["value"].str.upper()))
    for name in ("accuracy", "accuracy_crossed", "comparisons", "reliability"):
        pd.testing.assert_frame_equal(again.tables[name], report.tables[name])


def test_an_exclusion_is_listed_and_shown_with_and_without(study):
    answers, clips, rows, _ = study
    report = analyze_choices(answers, clips=clips, decisions={"L2": Decision(False, "wrote the synthesiser")})
    kept = rows.loc[rows["listener"] != "L2", "right"].mean()
    assert report.tables["accuracy"].at[0, "accuracy"] == pytest.approx(kept)
    assert report.tables["listeners"].query("not kept")["reason"].tolist() == ["wrote the synthesiser"]
    assert report.tables["with_and_without"].iloc[0, 1:].tolist() == pytest.approx([kept, rows["right"].mean()])


def test_a_distractor_is_a_mistake_and_an_abstention_is_not():
    answers = table(["a", "b", "c", "Not sure"], "abab")
    report = analyze_choices(answers)
    assert report.tables["accuracy"].loc[0, ["n", "accuracy", "model"]].tolist() == [12, 2 / 3, "alternatives"]
    assert "“c” is never the right answer" in words(report) and "would make the accuracy 50.0%" in words(report)
    skipped = analyze_choices(answers, skip=["C"]).tables["accuracy"]
    assert skipped.loc[0, ["n", "accuracy", "model"]].tolist() == [8, 1, "yes-no"]
    assert np.isfinite(skipped.at[0, "d_prime"])


def test_codes_match_however_they_are_typed():
    answers = table([1.0, 2.0, np.nan, 1.0], ["1", "2", "1", "2"])
    assert analyze_choices(answers).tables["accuracy"].loc[0, ["n", "accuracy"]].tolist() == [12, 2 / 3]


def test_the_model_of_d_prime_is_named():
    report = analyze_choices(table("abababba", "abababab"), model="abx-differencing")
    assert "d′ is 2.02, under the differencing model of ABX" in words(report)


@pytest.mark.parametrize(
    ("values", "truths", "said"),
    [
        ("aaab", "aaaa", "Every clip has the same right answer"),
        ("aaaa", "aaab", "Every answer was the same option"),
        ("abba", "abab", "show neither"),
        ("0101", "abab", "never among the right answers"),
        ("abab", ["a", "b", "", ""], "No right answer to “choice” is given for 2 clips"),
    ],
)
def test_what_cannot_be_concluded_is_said(values, truths, said):
    assert said in words(analyze_choices(table(values, truths).assign(question="choice")))


def test_choices_without_a_truth_get_shares_and_agreement(study, tmp_path):
    answers = study[0]
    report = analyze_choices(
        pd.concat([answers, answers.head(10)]), options={"origin": ["synthesised", "performed", "both"]}
    )
    everyone = report.tables["choices"].query("level == 'all'").set_index("option")
    assert "accuracy" not in report.tables
    assert everyone.index.tolist() == ["synthesised", "performed", "both"]
    assert everyone["n"].sum() == len(answers) + 10 and everyone.at["both", "n"] == 0
    assert report.tables["repeats"][["listener", "clips", "same_choice"]].to_numpy().tolist() == [["L0", 10, 1]]
    write_report(report, tmp_path)
    assert (tmp_path / "figures/choices-origin.png").exists()


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"margin": 5}, "between 0 and 0.5"),
        ({"attribute": "piano"}, "no attribute “piano”"),
        ({"groups": ["age"]}, "no column “age”"),
        ({"options": {"rating": ["a", "b"]}}, "“c” is not an option"),
        ({"model": "yes-no"}, "needs 2 options"),
        ({"skip": ["c"], "decisions": {str(n): Decision(False, "x") for n in range(4)}}, "Every listener is excluded"),
    ],
)
def test_settings_that_cannot_work_are_refused(options, complaint):
    with pytest.raises(InputError, match=complaint):
        analyze_choices(table("abc", "abb"), **options)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4), st.sampled_from(["a", "b", "c", "", "skip"])), min_size=1)
)
def test_any_small_table_gives_ordered_intervals_and_no_nan_in_words(rows):
    answers = pd.DataFrame(rows, columns=["listener", "clip", "value"])
    answers = answers.assign(group=answers["listener"] % 2, truth=answers["clip"].map(dict(enumerate("abab"))))
    try:
        report = analyze_choices(answers.assign(side=answers["clip"] // 2))
    except InputError:
        assert not {"a", "b", "c"} & set(answers["value"])
        return
    assert "nan" not in words(report)
    for found in (found for found in report.tables.values() if "accuracy" in found):
        assert (found["low"].between(0, found["accuracy"]) & found["high"].between(found["accuracy"], 1)).all()


@needs_data
def test_the_published_values_of_human_or_computer():
    folder = DATA / "answers" / "human_vs_computer"
    report = analyze_choices(pd.read_csv(folder / "long.csv"), clips=pd.read_csv(folder / "clips.csv"))
    assert report.tables["accuracy"][["question", "n", "accuracy"]].round(3).to_numpy().tolist() == [
        ["origin", 2890, 0.626]
    ]
    right = report.tables["confusion"].query("truth == chosen").set_index("truth")["share"]
    assert right.round(3).to_dict() == {"computer": 0.635, "human": 0.616}
