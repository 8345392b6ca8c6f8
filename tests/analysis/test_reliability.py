import numpy as np
import pandas as pd
import pytest
from statsmodels.stats import inter_rater

from earmark_analysis.analyses.reliability import assess_reliability
from earmark_analysis.errors import InputError
from earmark_analysis.stats.cronbach import alpha_without_each, cronbach_alpha
from earmark_analysis.stats.estimate import Estimate
from earmark_analysis.stats.fleiss import fleiss_kappa
from earmark_analysis.stats.icc import intraclass_correlations
from earmark_analysis.stats.krippendorff import krippendorff_alpha
from earmark_analysis.stats.panel_size import panel_size
from earmark_analysis.stats.ratings import listener_scores
from tests.analysis.rating_data import blend_study, covers, from_matrix, ratings, text_of
from tests.shared_data import DATA, needs_data

SHROUT_FLEISS = from_matrix([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]])


def real(name):
    return pd.read_csv(DATA / "answers" / name / "long.csv")


def test_the_six_iccs_are_those_that_shrout_and_fleiss_published():
    found = {name: round(estimate.value, 2) for name, estimate in intraclass_correlations(SHROUT_FLEISS).items()}
    assert found == {"icc1": 0.17, "icc2": 0.29, "icc3": 0.71, "icc1k": 0.44, "icc2k": 0.62, "icc3k": 0.91}


@needs_data
@pytest.mark.parametrize("name", ["shrout_fleiss", "ccmusic_timbre", "oldenburg_exp1"])
def test_values_and_intervals_equal_those_of_psych(name):
    expected = pd.read_csv(DATA / "answers" / name / "r_reliability.csv", index_col=["question", "statistic"])
    found = assess_reliability(real(name)).tables["reliability"].set_index(["question", "statistic"])
    np.testing.assert_allclose(found.loc[expected.index, expected.columns], expected, atol=1e-9)


@needs_data
def test_a_real_question_with_gaps_agrees_with_psych():
    found = assess_reliability(real("ccmusic_timbre")).questions["pure"].estimates
    # psych::alpha(x)$feldt, and psych::ICC(x), which fits lme4 where there are gaps
    expected = {
        "cronbach_alpha": (0.73896757, 0.59668040, 0.84733023),
        "icc1": (0.15833809, 0.08813544, 0.27124197),
        "icc2": (0.16122150, 0.09139129, 0.27353596),
        "icc3": (0.16934353, 0.09644992, 0.28534050),
        "icc2k": (0.72906616, 0.58474741, 0.84054670),
        "icc3k": (0.74053871, 0.59910796, 0.84824915),
    }
    for name, values in expected.items():
        tolerance = 1e-7 if name == "cronbach_alpha" else 0.003
        assert (found[name].value, found[name].low, found[name].high) == pytest.approx(values, abs=tolerance)


@needs_data
def test_a_real_sparse_design_agrees_with_the_variances_of_lme4():
    found = assess_reliability(real("vcc2018_mos")).questions["naturalness"].estimates
    clip, listener, noise = 0.48374498, 0.48291129, 0.71389009  # VarCorr(lmer(value ~ (1|clip) + (1|listener)))
    assert found["icc2"].value == pytest.approx(clip / (clip + listener + noise), abs=0.003)
    assert found["icc3"].value == pytest.approx(clip / (clip + noise), abs=0.003)
    assert not found["cronbach_alpha"].defined


def test_alpha_with_gaps_and_without_each_listener_equals_that_of_psych():
    scores = listener_scores(blend_study()[0].query("index % 9 != 0"))
    # psych::alpha(x)$total$raw_alpha and $alpha.drop$raw_alpha[1:3]
    assert cronbach_alpha(scores).value == pytest.approx(0.97092063)
    assert alpha_without_each(scores).iloc[:3].tolist() == pytest.approx([0.96767836, 0.96814552, 0.96972320])


def test_krippendorffs_own_example():
    coders = [
        [1, 2, 3, 3, 2, 1, 4, 1, 2, None, None, None],
        [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, None, 3],
        [None, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, None],
        [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, None],
    ]
    # krippendorff.alpha(coders), from the Python package of that name
    assert krippendorff_alpha(from_matrix(zip(*coders, strict=True))).value == pytest.approx(0.8491071)


def test_fleiss_kappa_equals_that_of_statsmodels_and_counts_a_listener_once():
    rng = np.random.default_rng(0)
    answers = ratings(rng, rng.normal(0, 1, 30), 8, scale=(-1, 1)).astype({"value": int}).astype({"value": str})
    expected = inter_rater.fleiss_kappa(pd.crosstab(answers["clip"], answers["value"]))
    assert fleiss_kappa(answers).value == pytest.approx(expected)
    assert fleiss_kappa(pd.concat([answers, answers.head(50)])).value == pytest.approx(expected)
    assert fleiss_kappa(answers.assign(value="a")).note == "all answers are the same"
    assert not fleiss_kappa(answers.drop_duplicates("clip")).defined


@pytest.mark.parametrize(("clips", "listeners", "per_clip", "share"), [(30, 10, 10, 0.85), (100, 30, 4, 0.7)])
def test_intervals_cover_the_truth_with_gaps_and_in_sparse_designs(clips, listeners, per_clip, share):
    rng, hits, single = np.random.default_rng(1), [], 1 / 2.49
    for _ in range(150):
        scores = ratings(rng, rng.normal(0, 1, clips), listeners, per_clip=per_clip).sample(
            frac=share, random_state=rng
        )
        k = 1 / (1 / scores["clip"].value_counts()).mean()
        icc, alpha = intraclass_correlations(scores), cronbach_alpha(scores)
        hits.append(
            {
                "icc2": covers(icc["icc2"], single),
                "icc3": covers(icc["icc3"], 0.5),
                "icc2k": covers(icc["icc2k"], 1 / (1 + 1.49 / k)),
                "krippendorff": covers(krippendorff_alpha(scores), single),
                "kappa": covers(fleiss_kappa(scores.assign(value=scores["value"] > 0)), np.arcsin(single) * 2 / np.pi),
            }
            | ({"alpha": covers(alpha, listeners / (listeners + 1))} if alpha.defined else {})
        )
    assert pd.DataFrame(hits).mean().between(0.9, 0.995).all()


def test_the_panel_size_inverts_spearman_and_brown():
    size = panel_size(Estimate(0.5, -0.1, 0.75), 0.9, SHROUT_FLEISS, same_panel=True)
    assert (size.needed, size.low, size.high, size.more) == (9, 3, None, 5)
    assert panel_size(Estimate(-0.1), 0.9, SHROUT_FLEISS, same_panel=True).needed is None


def test_the_listeners_asked_for_reach_the_target():
    rng = np.random.default_rng(2)
    truth = rng.normal(0, 1, 1500)
    advice = assess_reliability(ratings(rng, truth, 100, per_clip=3), target_reliability=0.85).questions["q"].size
    assert advice.more == pytest.approx(100 * (advice.needed - 3) / 3, abs=1)
    means = ratings(rng, truth, 100 + advice.more, per_clip=advice.needed).groupby("clip")["value"].mean()
    assert np.corrcoef(means[[f"c{n:03}" for n in range(1500)]], truth)[0, 1] ** 2 == pytest.approx(0.85, abs=0.03)


def test_repeats_are_reported_and_then_averaged():
    first = SHROUT_FLEISS.assign(value=SHROUT_FLEISS["value"] - 1)
    found = assess_reliability(pd.concat([first, first.assign(value=first["value"] + 2)]))
    assert found.questions["q"].alpha.value == pytest.approx(0.9093155)
    # sqrt(12 / qchisq(c(0.975, 0.025), 6))
    assert found.tables["repeats"].loc[0, ["sd", "low", "high"]].tolist() == pytest.approx(
        [2**0.5, 0.9113, 3.1142], 1e-4
    )
    assert "averaged" in " ".join(found.methods)


def test_listeners_who_left_early_do_not_hide_the_alpha_of_the_rest():
    answers = blend_study()[0]
    leavers = answers[answers["clip"] < "c002"].assign(listener=lambda rows: "early " + rows["listener"])
    found = assess_reliability(pd.concat([answers, leavers]))
    assert not found.questions["blend"].alpha.defined
    assert "Among the 15 listeners who rated at least 90% of the clips, it is 0.972" in found.findings[0]


@pytest.mark.parametrize(
    ("rows", "why"),
    [
        ([[3, 3], [3, 3], [3, 3]], "all ratings are the same"),
        ([[1, None], [None, 2], [4, None]], "each rated by 2 listeners"),
        ([[1], [2], [3]], "each rated by 2 listeners"),
    ],
)
def test_what_is_undefined_is_empty_and_explained(rows, why):
    found = assess_reliability(from_matrix(rows))
    assert found.tables["reliability"][["value", "low", "high"]].isna().all(axis=None)
    assert why in text_of(found)


def test_a_target_outside_0_and_1_is_refused():
    with pytest.raises(InputError, match="between 0 and 1"):
        assess_reliability(SHROUT_FLEISS, target_reliability=90)


def test_alpha_of_hundreds_of_listeners_with_gaps_follows_their_pairwise_covariances():
    rng = np.random.default_rng(3)
    scores = ratings(rng, rng.normal(0, 0.2, 40), 450).sample(frac=0.9, random_state=rng)
    covariances = scores.pivot(index="clip", columns="listener", values="value").cov().to_numpy()
    assert cronbach_alpha(scores).value == pytest.approx(450 / 449 * (1 - covariances.trace() / covariances.sum()))
