import numpy as np
import pandas as pd
import pytest

from earmark_analysis.analyses.ratings import analyze_ratings
from earmark_analysis.errors import InputError
from earmark_analysis.stats.effects import Term, corrected_scores, fixed_effects
from earmark_analysis.stats.jackknife import group_means
from tests.analysis.rating_data import ratings, sparse_study, text_of
from tests.shared_data import DATA, needs_data


@pytest.fixture(scope="module")
def report():
    answers, clips = sparse_study()
    return analyze_ratings(answers, clips=clips.astype(str))


def test_the_mixed_model_equals_that_of_lme4(report):
    # m <- lmerTest::lmer(value ~ system + length + training + (1|clip) + (1|listener)); summary(m); anova(m)
    coefficients = [
        [5.60698030, 0.34624789, 67.692591],
        [0.70318257, 0.21516737, 55.900858],
        [1.60185313, 0.21734456, 55.242601],
        [0.41967290, 0.08045323, 56.268222],
        [-1.92729058, 0.32349359, 18.392588],
    ]
    tests = [[27.2990, 2, 55.8903, 5.3554e-09], [27.2104, 1, 56.2682, 2.7184e-06], [35.4947, 1, 18.3926, 1.1238e-05]]
    np.testing.assert_allclose(report.tables["effects"][["estimate", "se", "df"]], coefficients, rtol=2e-4)
    np.testing.assert_allclose(report.tables["effect_tests"][["f", "df1", "df2", "p"]], tests, rtol=2e-3)
    variances = report.tables["variances"][["clip", "listener", "residual"]]
    np.testing.assert_allclose(variances, [[0.28818375, 0.43936912, 0.81248309]], rtol=2e-4)
    # coef(lmer(value ~ (1|clip) + (1|listener)))$clip[1:3, ]
    np.testing.assert_allclose(report.tables["corrected_scores"]["shrunk"][:3], [6.9888383, 7.0306831, 9.0895036], 1e-5)


def test_planted_effects_lie_in_their_intervals_and_are_reported(report):
    effects = report.tables["effects"][1:]
    assert ((effects["robust_low"] < [1, 2, 0.5, -1.5]) & (effects["robust_high"] > [1, 2, 0.5, -1.5])).all()
    assert "“training” (“trained” is 1.93 below “novice”, p < 0.001)" in text_of(report)
    assert report.tables["group_means"]["listeners"].tolist() == [12, 8]


def test_intervals_cover_when_listeners_differ_in_taste():
    rng, hits = np.random.default_rng(0), []
    system = pd.Series(list("AB") * 20, [f"c{n:03}" for n in range(40)], dtype="category")
    for _ in range(150):
        scores = ratings(rng, rng.normal(0, 0.4, 40), 15)
        scores["system"] = system[scores["clip"]].to_numpy()
        taste = rng.normal(0, 0.8, 15)[pd.factorize(scores["listener"])[0]]
        scores["value"] += (1 + taste) * (scores["system"] == "B")
        effect = fixed_effects(scores, {"system": Term("clip", system)}).coefficients.iloc[1]
        mean = group_means(scores, ["system"]).iloc[1]
        bounds = [effect[["low", "high"]], effect[["robust_low", "robust_high"]], mean[["low", "high"]]]
        hits.append([low < 1 < high for low, high in bounds])
    plain, robust, means = np.mean(hits, axis=0)
    assert plain < 0.85
    assert 0.91 < robust < 0.99
    assert 0.91 < means < 0.99


def test_corrected_scores_are_nearer_the_truth_and_their_intervals_cover_it():
    rng, tables = np.random.default_rng(0), []
    for _ in range(25):
        truth = rng.normal(0, 1, 200)
        scores = ratings(rng, truth, 40, bias=1.2, noise=0.7, per_clip=3)
        tables.append(corrected_scores(scores).assign(truth=truth))
    table = pd.concat(tables)
    plain, corrected, shrunk = ((table[name] - table["truth"]).std() for name in ("mean", "corrected", "shrunk"))
    assert shrunk < corrected < 0.65 * plain
    assert table["truth"].between(table["low"], table["high"]).mean() == pytest.approx(0.95, abs=0.02)


def test_terms_that_cannot_be_estimated_are_named():
    answers, clips = sparse_study()
    clips = clips.astype(str).assign(maker=clips["system"].str.lower(), room=["x", "y"] * 10 + [""] * 40)
    text = text_of(analyze_ratings(answers, clips=clips, attribute="System"))
    assert "“maker”, as it cannot be told apart" in text
    assert "“room”, as too many clips have no value" in text


def test_effects_can_be_named():
    answers, clips = sparse_study()
    assert analyze_ratings(answers, clips=clips, effects=["Length"]).tables["effect_tests"]["term"].tolist() == [
        "length"
    ]
    with pytest.raises(InputError, match=r"no clip attribute or listener group “age”.*“system”"):
        analyze_ratings(answers, clips=clips, effects=["age"])


@needs_data
def test_the_whole_of_vcc2018_agrees_with_its_published_means_and_with_lme4():
    folder = DATA / "answers" / "vcc2018_mos"
    clips = pd.read_csv(folder / "clips.csv", dtype=str)
    clips["entry"] = clips["task"] + "_" + clips["system"]
    tables = analyze_ratings(pd.read_csv(folder / "long.csv"), clips=clips, effects=["split"]).tables

    training = tables["clips"].query("split == 'training'")
    assert len(training) == 13_580
    np.testing.assert_allclose(training["mean"], training["full_mean"].astype(float))
    means = tables["attribute_means"].query("attribute == 'entry'").set_index("level")["mean"]
    published = pd.read_csv(folder / "vcc2018_system.csv", index_col="system_ID")["mean"]
    assert means.corr(published) == pytest.approx(0.9997, abs=5e-5)
    assert (means - published).abs().max() == pytest.approx(0.056, abs=5e-4)
    # coef(lmer(value ~ (1|clip) + (1|listener)))$clip[1:3, ]
    np.testing.assert_allclose(tables["corrected_scores"]["shrunk"][:3], [3.1670822, 3.2995609, 3.7703161], rtol=1e-5)


def test_an_attribute_that_makes_no_groups_is_not_dropped_in_silence():
    answers, clips = sparse_study()
    report = analyze_ratings(answers, clips=clips.assign(note="take " + clips["clip"]), attribute="note")
    assert "cannot be compared by “note”" in report.sections[0].blocks[0].text
