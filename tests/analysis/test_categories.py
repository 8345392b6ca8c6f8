"""The analysis of graded terms."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.common import usage
from earmark_analysis.analyses.categories import analyze_categories
from earmark_analysis.errors import InputError
from earmark_analysis.report.description import Plot, Space, Text
from earmark_analysis.report.render import write_report
from earmark_analysis.stats.screening import Decision
from tests.analysis.timbre_panels import graded, timbre_study
from tests.server import EARMARK
from tests.shared_data import DATA, needs_data

DIMENSIONS = ["dim1", "dim2", "dim3"]


def one_term(seed=0, **design):
    return graded(np.random.default_rng(seed), **design)[0].assign(question="bright")


def blocks(report, kind):
    return [block for section in report.sections for block in section.blocks if isinstance(block, kind)]


def said(report):
    return " ".join([*report.findings, *(block.text for block in blocks(report, Text))])


@pytest.fixture(scope="module")
def study():
    answers, space, weights = timbre_study(np.random.default_rng(0))
    return analyze_categories(answers), space, weights


def test_the_tables_have_their_names_and_columns(study):
    tables = study[0].tables
    assert list(tables["scale"])[:6] == ["question", "method", "clip", "value", "low", "high"]
    assert set(tables["scale"]["method"]) == {"thurstone_ml", "thurstone_classic", "thurstone_random"}
    assert len(tables["scale"].drop_duplicates(["question", "method", "clip"])) == len(tables["scale"]) == 16 * 3 * 24
    assert list(tables["clips"]) == ["question", "clip", "n", "mean", "sd", "low", "high"]
    assert list(tables["space"]) == ["clip", *DIMENSIONS]
    assert {"reliability", "listeners", "boundaries", "fit", "stress", "weights", "space_from_means"} <= set(tables)
    assert len([plot for plot in blocks(study[0], Plot) if plot.name.startswith("scale-")]) == 16


def test_the_planted_space_and_weights_are_recovered(study):
    report, space, weights = study
    for number, name in enumerate(DIMENSIONS):
        assert abs(np.corrcoef(report.tables["space"][name], space[:, number])[0, 1]) > 0.95
    found = report.tables["weights"]
    assert np.corrcoef(np.log(found["dim1"] / found["dim2"]), np.log(weights[:, 0] / weights[:, 1]))[0, 1] > 0.95
    r = report.tables["space_correlations"].set_index(["variable", "dimension"])["r"].abs()
    assert min(r[f"t00{number}", name] for number, name in enumerate(DIMENSIONS)) > 0.95
    stress = report.tables["stress"]["stress_from_means"]
    assert stress[1] > 3 * stress[2]


def test_a_synonym_is_pruned_and_an_opposite_is_paired():
    answers = timbre_study(np.random.default_rng(1), terms=5)[0]
    terms = analyze_categories(answers, distances="means").tables["terms"].set_index("term")
    (dropped,) = terms.index[~terms["chosen"]]
    assert {dropped, terms.at[dropped, "similar_to"]} == {"t000", "t003"}
    assert terms.at[dropped, "reliability"] < terms.at[terms.at[dropped, "similar_to"], "reliability"]
    assert terms["opposite"].tolist() == ["", "t004", "", "", "t001"]


def test_a_longer_scale_weighs_no_more_in_the_space():
    answers = timbre_study(np.random.default_rng(2), listeners=6, clips=10, terms=5)[0]
    longer = answers.assign(value=answers["value"].where(answers["question"] != "t001", 10 * answers["value"]))
    scales = dict.fromkeys(answers["question"], (1, 9))
    expected = analyze_categories(answers, scales=scales).tables["space"]
    found = analyze_categories(longer, scales=scales | {"t001": (10, 90)}).tables["space"]
    pd.testing.assert_frame_equal(found, expected, atol=1e-3)


def test_row_order_changes_nothing():
    answers = timbre_study(np.random.default_rng(3), listeners=8, clips=10, terms=5)[0].sample(frac=0.9, random_state=0)
    expected, found = (analyze_categories(table, exclude_distant=1) for table in (answers, answers[::-1]))
    assert (found.findings, found.methods, found.record) == (expected.findings, expected.methods, expected.record)
    for name, table in expected.tables.items():
        pd.testing.assert_frame_equal(found.tables[name], table, check_exact=True)


@pytest.mark.parametrize(("each", "lead"), [(4, "thurstone_random"), (5, "thurstone_ml")])
def test_the_random_effect_leads_under_five_ratings(each, lead):
    report = analyze_categories(one_term(each=each, clips=60, categories=5))
    assert report.tables["fit"].query("lead")["method"].tolist() == [lead]
    assert ("random-effect fit is reported" in " ".join(report.methods)) == (lead == "thurstone_random")


def test_unused_categories_keep_their_boundaries_in_the_table():
    answers = one_term(categories=5)
    gapped = answers.assign(value=answers["value"].map({1: -2, 2: -1, 3: 1, 4: 2, 5: 3}))
    report = analyze_categories(gapped, scales={"bright": (-3, 3)})
    for _, rows in report.tables["boundaries"].groupby("method"):
        boundaries = rows.set_index("boundary")["value"]
        assert boundaries.index[boundaries.isna()].tolist() == ["-3|-2"]
        assert boundaries["-1|0"] == boundaries["0|1"]
    assert "Nobody chose categories −3, 0" in said(report)
    assert report.tables["fit"]["discrepancy"].notna().all()
    pd.testing.assert_frame_equal(report.tables["scale"], analyze_categories(answers).tables["scale"])


def test_a_clip_at_an_end_is_flagged():
    answers = one_term()
    report = analyze_categories(answers.assign(value=answers["value"].where(answers["clip"] != "c003", 9)))
    scale = report.tables["scale"].query("lead").set_index("clip")
    assert scale.index[scale["placed"]].tolist() == [scale["value"].idxmax()] == ["c003"]
    assert "“c003” all lie in an end category" in said(report)
    assert "a quarter of a rating" in " ".join(report.methods)


def test_distant_listeners_are_excluded_and_both_results_shown():
    answers = one_term()
    contrary = answers["listener"].isin(["L002", "L005"])
    answers.loc[contrary, "value"] = 10 - answers["value"]
    report = analyze_categories(answers, exclude_distant=2)
    assert report.tables["listeners"].query("not kept")["listener"].tolist() == ["L002", "L005"]
    pd.testing.assert_frame_equal(report.tables["scale"], analyze_categories(answers[~contrary]).tables["scale"])
    pd.testing.assert_frame_equal(report.tables["scale_all_listeners"], analyze_categories(answers).tables["scale"])
    both = report.tables["with_and_without"]
    assert (both["kept"] > both["everyone"]).all()
    restored = analyze_categories(answers, exclude_distant=2, decisions={"L002": Decision(True, "knows the scale")})
    assert restored.tables["listeners"].query("not kept")["listener"].tolist() == ["L005"]


def test_the_attribute_that_separates_the_clips_colours_them(tmp_path):
    answers, space, _ = timbre_study(np.random.default_rng(4), listeners=6, clips=12, terms=5)
    answers = answers[answers["question"] < "t003"]
    clips = pd.DataFrame({"clip": answers["clip"].unique(), "take": ["1", "2"] * 6, "pitch": np.arange(12).astype(str)})
    clips["simulated_side"] = clips["family"] = np.where(space[:, 0] > 0, "吹管", "_bowed $x$")
    report = analyze_categories(answers, clips=clips, labels={"t000": "明亮 – 暗淡"}, dispersion=True)
    assert blocks(report, Space)[0].legend == "family"
    assert len(set(blocks(analyze_categories(answers, clips=clips, attribute="Pitch"), Space)[0].groups)) == 4
    write_report(report, tmp_path)
    assert "明亮 – 暗淡" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "family" in pd.read_csv(tmp_path / "tables/clips.csv")


def test_terms_on_different_clips_have_no_correlation_and_no_space():
    other = one_term(1).assign(question="warm", clip=lambda table: "other-" + table["clip"])
    report = analyze_categories(pd.concat([one_term(), other]))
    assert "space" not in report.tables
    assert "There is no timbre space" in said(report)
    assert report.tables["term_correlations"]["r"].isna().all()
    assert report.tables["terms"]["chosen"].all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scales": {"bright": (1, 5)}}, "outside the scale"),
        ({"attribute": "family"}, "no clip attribute “family”"),
        ({"distances": "both"}, "“listeners” or “means”"),
        ({"dimensions": 0}, "from 1 to 8"),
    ],
)
def test_bad_settings_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        analyze_categories(one_term(), **options)


@needs_data
def test_ccmusic_means_sds_and_reliability_are_reproduced():
    folder = DATA / "answers/ccmusic_timbre"
    tables = analyze_categories(pd.read_csv(folder / "long.csv")).tables
    both = tables["clips"].merge(pd.read_csv(folder / "published_mean_sd.csv"), on=["question", "clip"])
    assert len(both) == 111
    assert both[["mean_x", "sd_x"]].to_numpy() == pytest.approx(both[["mean_y", "sd_y"]].to_numpy())
    found = tables["reliability"].query("question == 'soft'").set_index("statistic")["value"]
    assert found[["icc1", "icc3", "icc3k"]].tolist() == pytest.approx([0.51, 0.527, 0.94], abs=0.001)


@needs_data
def test_fm_semantic_has_its_eigenvalues_and_factors_but_no_scale():
    folder = DATA / "answers/fm_semantic"
    report = analyze_categories(pd.read_csv(folder / "long.csv"), clips=pd.read_csv(folder / "clips.csv", dtype=str))
    matrix = np.eye(27)
    matrix[np.triu_indices(27, 1)] = report.tables["term_correlations"]["r"]
    assert np.linalg.eigvalsh(matrix, "U")[:-8:-1] == pytest.approx(
        [12.82, 4.96, 1.48, 1.23, 0.89, 0.62, 0.55], abs=0.005
    )
    r = report.tables["space_correlations"].set_index(["variable", "dimension"])["r"].abs()
    assert min(r["semantic_factor_1", "dim1"], r["semantic_factor_2", "dim2"]) > 0.9
    prompted = report.tables["clips"].query("question == prompt_descriptor")
    means = prompted.groupby(["question", "prompt_direction"])["mean"].mean()
    assert means.tolist() == pytest.approx([-6.93, 7.7, -7.48, 8.18, -7.11, 7.55], abs=0.005)
    assert report.tables["scale"]["value"].isna().all()
    assert sum("continuous" in finding for finding in report.findings) == 1


@needs_data
def test_twenty_thousand_clips_make_a_short_report_in_under_a_gigabyte(tmp_path):
    folder = DATA / "answers/vcc2018_mos"
    arguments = [folder / "long.csv", "--kind", "categories", "--clips", folder / "clips.csv", "--out", tmp_path]
    assert usage([EARMARK, "analyze", *arguments], tmp_path, output=tmp_path / "said")[1] < 1000
    assert "random-effect fit" in (tmp_path / "said").read_text(encoding="utf-8")
    assert (tmp_path / "report.html").stat().st_size < 1e6
    scale = pd.read_csv(tmp_path / "tables/scale.csv")
    assert scale.groupby("method")["value"].count().tolist() == [20_580] * 3
