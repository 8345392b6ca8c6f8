import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from earmark_analysis.analyses.matching import analyze_matching
from earmark_analysis.analyses.ratings import analyze_ratings
from earmark_analysis.errors import InputError
from earmark_analysis.report.render import write_report
from earmark_analysis.stats.screening import Decision
from tests.analysis.rating_data import blend_study, from_matrix, piano_study, sparse_study, text_of
from tests.shared_data import DATA, needs_data


def test_the_blend_report_says_what_was_done_and_no_more(tmp_path):
    answers, clips = blend_study()
    report = analyze_ratings(answers.assign(simulated=True), clips=clips, scales={"blend": (0, 10)})
    assert report.findings[0] == "15 listeners gave 750 ratings of 50 clips for “blend”."
    assert "simulated" in report.notice
    assert report.tables["alpha_filter"][["filter", "clips"]].to_numpy().tolist() == [["before", 50], ["after", 43]]
    methods = " ".join(report.methods)
    assert all(step in methods for step in ("Feldt", "Silverman", "SD under 2", "No listener was excluded"))
    assert not any(step in methods for step in ("imputed", "averaged", "Henderson", "Friedman", "bias"))

    write_report(report, tmp_path)
    assert list(pd.read_csv(tmp_path / "tables/clips.csv"))[:7] == [
        "question",
        "clip",
        "n",
        "mean",
        "sd",
        "low",
        "high",
    ]
    assert list(pd.read_csv(tmp_path / "tables/listeners.csv"))[:4] == ["listener", "kept", "reason", "flags"]
    assert len(list(tmp_path.glob("figures/*.svg"))) == 3


@needs_data
def test_means_and_sds_are_those_of_the_ccmusic_workbook():
    folder = DATA / "answers" / "ccmusic_timbre"
    found = analyze_ratings(pd.read_csv(folder / "long.csv")).tables["clips"]
    both = pd.read_csv(folder / "published_mean_sd.csv").merge(found, on=["question", "clip"])
    assert len(both) == 111
    np.testing.assert_allclose(both[["mean_x", "sd_x"]], both[["mean_y", "sd_y"]], atol=1e-4)


@pytest.mark.parametrize("study", [blend_study, piano_study, sparse_study])
def test_the_order_of_rows_changes_nothing(study):
    answers, clips = study()
    answers = pd.concat([answers, answers[::7].assign(value=answers["value"] / 3)])
    first, second = (
        analyze_ratings(answers.sample(frac=1, random_state=seed), clips=clips.sample(frac=1, random_state=seed))
        for seed in (1, 2)
    )
    assert text_of(first) == text_of(second)
    assert first.record == second.record
    for name, table in first.tables.items():
        pd.testing.assert_frame_equal(table, second.tables[name], check_exact=True)


def test_an_exclusion_changes_every_table_and_both_sets_of_figures_are_given():
    answers = blend_study()[0]
    report = analyze_ratings(answers, decisions={"L003": Decision(False, "No headphones")})
    without, everyone = analyze_ratings(answers[answers["listener"] != "L003"]).tables, analyze_ratings(answers).tables
    for name in ("clips", "reliability", "cut"):
        pd.testing.assert_frame_equal(report.tables[name], without[name])
    alphas = report.tables["with_and_without"].set_index("figure").loc["Cronbach's alpha"].tolist()
    assert alphas == [tables["reliability"]["value"][0] for tables in (without, everyone)]
    assert report.tables["clips_all_listeners"]["mean"].equals(everyone["clips"]["mean"])
    assert "No headphones" in report.methods[0]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"value": "1&7"}, {}, "“1&7” to “c0” by “L0” is not a number"),
        ({"value": np.nan}, {}, "Every value is empty"),
        ({"other": "c9"}, {}, "compare two clips"),
        ({"simulated": "maybe"}, {}, "column “simulated”"),
        ({}, {"scales": {"q": (1, 3)}}, "outside the scale"),
        ({}, {"attribute": "piano"}, "Give a clips table"),
        ({}, {"max_sd": {"q": 0}}, "above 0"),
    ],
)
def test_bad_input_is_named(change, options, message):
    with pytest.raises(InputError, match=message):
        analyze_ratings(from_matrix([[1, 2], [3, 4]]).assign(**change), **options)


@st.composite
def odd_studies(draw):
    """Tiny, gappy, repeated, constant and noiseless tables."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    sizes = [draw(st.sampled_from(choices)) for choices in ([8, 1, 2, 3, 6], [8, 1, 2, 3, 5], [1, 2, 4])]
    listener, clip, question = np.indices(sizes).reshape(3, -1)
    parts = [clip % 3, listener % 2, rng.integers(0, 3, len(clip))]
    values = sum(draw(st.sampled_from([1, 0, 0.1])) * part for part in parts) + 1.0
    values[1:][rng.random(len(clip) - 1) < draw(st.sampled_from([0, 0.1, 0.5, 0.85]))] = np.nan
    answers = pd.DataFrame({"listener": listener, "clip": clip, "question": question, "value": values})
    answers = pd.concat([answers, answers.sample(draw(st.integers(0, 1)), random_state=rng)])
    clips = pd.DataFrame({"clip": range(8), "kind": rng.choice(["a", "b", ""], 8, p=[0.45, 0.45, 0.1])})
    clips[draw(st.sampled_from(["mean", "register", "piano"]))] = rng.integers(0, draw(st.sampled_from([2, 99])), 8)
    return answers.assign(team=answers["listener"] % 2), clips, draw(st.integers(0, 1))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=15, derandomize=True, deadline=None, database=None, phases=[Phase.generate])
@given(odd_studies(), st.sampled_from([analyze_ratings, analyze_matching]))
def test_odd_tables_give_no_crash_and_no_made_up_value(study, analysis):
    answers, clips, distant = study
    report = analysis(answers, clips=clips, exclude_distant=distant)
    assert not re.search(r"\b(nan|inf|None)\b|as \.", text_of(report))
    for table in report.tables.values():
        assert not np.isinf(table.select_dtypes("float")).any(axis=None)
        if "low" in table:
            assert not (table["low"] > table["high"] + 1e-9).any()
    reliability = report.tables["reliability"]
    assert reliability.loc[reliability["low"].isna(), "note"].ne("").all()
    assert not (reliability["value"] > 1 + 1e-9).any()
