"""Thurstone's successive categories, against R and against planted truths."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import ndtr, ndtri

from earmark_analysis.stats.thurstone import thurstone_classic, thurstone_ml, thurstone_random
from tests.analysis.timbre_panels import graded
from tests.shared_data import DATA, needs_data

FITS = [thurstone_ml, thurstone_classic, thurstone_random]


def from_counts(counts):
    """Each clip's listeners, by how many chose category 1, 2, …"""
    rows = [
        (f"L{listener}", clip, value)
        for clip, row in counts.items()
        for listener, value in enumerate(np.repeat(np.arange(1, len(row) + 1), row))
    ]
    return pd.DataFrame(rows, columns=["listener", "clip", "value"])


def values(scale):
    return scale.clips.set_index("clip")["value"]


SMALL = {"a": [4, 3, 2, 1], "b": [1, 4, 4, 1], "c": [0, 2, 3, 5], "d": [2, 1, 6, 1], "e": [6, 3, 1, 0]}


def test_a_small_table_matches_r():
    # With d <- SMALL in long form, and centred on the mean clip:
    # clm(factor(value) ~ clip, data = d, link = "probit")
    scale = thurstone_ml(from_counts(SMALL))
    assert scale.clips["value"].tolist() == pytest.approx([-0.43829, 0.14452, 1.17285, 0.24688, -1.12595], abs=1e-4)
    assert scale.boundaries["value"].tolist() == pytest.approx([-0.82442, 0.06714, 1.25874], abs=1e-4)
    assert scale.log_likelihood == pytest.approx(-57.79884, abs=1e-4)
    # clm(factor(value) ~ clip, scale = ~clip, data = d, link = "probit")
    assert thurstone_ml(from_counts(SMALL), dispersion=True).log_likelihood == pytest.approx(-57.11808, abs=1e-4)
    # clmm(factor(value) ~ 1 + (1 | clip), data = d, link = "probit", nAGQ = 15)
    scale = thurstone_random(from_counts(SMALL))
    assert (scale.log_likelihood, scale.clip_sd) == pytest.approx((-64.10635, 0.64136), abs=1e-3)


@needs_data
@pytest.mark.parametrize("study", ["ccmusic_timbre", "oldenburg_exp1"])
def test_real_scales_match_r(study):
    answers = pd.read_csv(DATA / "answers" / study / "long.csv")
    for question, expected in pd.read_csv(DATA / "answers" / study / "r_ordered_probit.csv").groupby("question"):
        scale = thurstone_ml(answers[answers["question"] == question])
        clips, boundaries = (expected[expected["parameter"] == kind] for kind in ("clip", "boundary"))
        assert values(scale).to_dict() == pytest.approx(dict(zip(clips["name"], clips["value"], strict=True)), abs=1e-4)
        assert scale.boundaries["value"].tolist() == pytest.approx(boundaries["value"].tolist(), abs=1e-4)


@needs_data
def test_real_dispersions_and_random_effects_match_r():
    soft = pd.read_csv(DATA / "answers/ccmusic_timbre/long.csv").query("question == 'soft'")
    # The calls are those of test_a_small_table_matches_r.
    assert thurstone_ml(soft, dispersion=True).log_likelihood == pytest.approx(-865.88103, abs=1e-3)
    scale = thurstone_random(soft)
    assert (scale.log_likelihood, scale.clip_sd) == pytest.approx((-969.02030, 1.004355), abs=1e-3)
    assert scale.boundaries["value"].iloc[[0, -1]].tolist() == pytest.approx([-2.19937, 2.75189], abs=1e-3)


def test_classic_is_the_least_squares_solution():
    counts = np.array(list(SMALL.values()))
    shares = counts.cumsum(axis=1)[:, :-1] / 10
    clip, boundary = np.nonzero((shares > 0) & (shares < 1))
    design = np.c_[-np.eye(5)[clip], np.eye(3)[boundary]]
    solution = np.linalg.lstsq(design, ndtri(shares[clip, boundary]))[0]
    scale = thurstone_classic(from_counts(SMALL))
    assert [*values(scale), *scale.boundaries["value"]] == pytest.approx(solution - solution[:5].mean())
    fitted = ndtr(solution[5:] - solution[:5, None])
    assert scale.discrepancy == pytest.approx(np.abs(fitted - shares).mean())


@pytest.mark.parametrize("fit", FITS)
def test_planted_values_and_boundaries_are_recovered(fit):
    answers, truth, boundaries = graded(np.random.default_rng(0), listeners=600, clips=12)
    scale = fit(answers)
    assert values(scale).tolist() == pytest.approx(truth, abs=0.15)
    assert scale.boundaries["value"].tolist() == pytest.approx(boundaries, abs=0.1)


def test_planted_dispersions_are_recovered():
    sds = np.geomspace(0.5, 2, 12)
    answers, truth, _ = graded(np.random.default_rng(1), listeners=600, clips=12, sds=sds)
    scale, equal = thurstone_ml(answers, dispersion=True), thurstone_ml(answers)
    assert scale.clips["dispersion"].tolist() == pytest.approx(sds, rel=0.12)
    assert values(scale).tolist() == pytest.approx(truth, abs=0.2)
    assert scale.discrepancy < equal.discrepancy / 3


@pytest.mark.parametrize(
    ("fit", "design", "bounds"),
    [
        (thurstone_ml, {"listeners": 14}, (0.935, 0.97)),
        (thurstone_ml, {"listeners": 14, "bias": 0.7}, (0.935, 0.97)),
        (thurstone_ml, {"listeners": 34, "bias": 1.0}, (0.935, 0.97)),
        (thurstone_ml, {"listeners": 60, "each": 10, "bias": 0.7}, (0.935, 0.97)),
        (thurstone_random, {"listeners": 14, "bias": 0.7}, (0.935, 0.97)),
        (thurstone_random, {"listeners": 60, "each": 3, "clips": 200, "bias": 0.7, "categories": 5}, (0.935, 0.975)),
        (thurstone_classic, {"listeners": 34, "bias": 0.7}, (0.94, 0.985)),
    ],
)
def test_intervals_cover_the_truth(fit, design, bounds):
    rng, covered, boundaries_covered = np.random.default_rng(2), [], []
    for _ in range(80):
        answers, truth, boundaries = graded(rng, **design)
        scale = fit(answers)
        origin = truth[~scale.clips["placed"]].mean()
        covered += [*((scale.clips["low"] < truth - origin) & (truth - origin < scale.clips["high"]))]
        if len(found := scale.boundaries.dropna()) == len(boundaries):
            boundaries_covered += [*((found["low"] < boundaries - origin) & (boundaries - origin < found["high"]))]
    assert bounds[0] < np.mean(covered) < bounds[1]
    assert fit is thurstone_classic or 0.88 < np.mean(boundaries_covered) < 0.995


def test_intervals_with_dispersions_cover_the_truth():
    rng, covered = np.random.default_rng(3), []
    for _ in range(40):
        answers, truth, _ = graded(rng, listeners=34, bias=0.5, sds=np.geomspace(0.6, 1 / 0.6, 30))
        clips = thurstone_ml(answers, dispersion=True).clips
        truth -= truth[~clips["placed"]].mean()
        covered += [*((clips["low"] < truth) & (truth < clips["high"]))]
    assert 0.925 < np.mean(covered) < 0.975


def test_with_few_ratings_the_random_effect_has_less_error():
    answers, truth, _ = graded(np.random.default_rng(4), listeners=60, each=3, clips=900, categories=5)
    fixed, random = (values(fit(answers)).to_numpy() for fit in (thurstone_ml, thurstone_random))
    assert np.polyfit(truth, fixed, 1)[0] > 1.15
    assert np.mean((random - truth) ** 2) < 0.6 * np.mean((fixed - truth) ** 2)
    assert thurstone_random(answers).clip_sd == pytest.approx(truth.std(), abs=0.08)


@pytest.mark.parametrize("fit", [thurstone_ml, thurstone_classic])
def test_a_clip_at_an_end_is_placed_and_moves_no_other(fit):
    without, scale = fit(from_counts(SMALL)), fit(from_counts(SMALL | {"top": [0, 0, 0, 10], "z": [10, 0, 0, 0]}))
    assert values(scale)[list(SMALL)].tolist() == pytest.approx(values(without).tolist(), abs=1e-6)
    assert scale.clips.loc[scale.clips["placed"], "clip"].tolist() == ["top", "z"]
    grid = np.linspace(0, 6, 60001)
    third, fourth = np.diff(ndtr(np.r_[scale.boundaries["value"].iloc[1:], np.inf] - grid[:, None])).T
    assert values(scale)["top"] == pytest.approx(
        grid[(0.25 * np.log(third) + 9.75 * np.log(fourth)).argmax()], abs=1e-3
    )
    assert values(scale)["z"] < values(without).min()
    assert np.isfinite(scale.clips[["low", "high"]]).all(axis=None)


def test_a_category_that_nothing_ties_to_the_rest_acts_as_an_end():
    shifted = {clip: [0, *row] for clip, row in SMALL.items()}
    scale = thurstone_ml(from_counts(shifted | {"low": [3, 7, 0, 0, 0]}))
    assert values(scale).drop("low").tolist() == pytest.approx(values(thurstone_ml(from_counts(SMALL))).tolist())
    assert values(scale).idxmin() == "low"
    assert scale.boundaries["below"].tolist() == [2, 3, 4]


@pytest.mark.parametrize("fit", FITS)
def test_only_the_order_of_categories_and_each_listener_matter(fit):
    answers = from_counts(SMALL)
    renumbered = answers.assign(value=answers["value"].map({1: -3, 2: -2.5, 3: 0, 4: 100}))
    repeated = pd.concat([answers, answers[answers["listener"] == "L0"]]).sample(frac=1, random_state=0)
    for variant in (renumbered, repeated):
        pd.testing.assert_frame_equal(fit(variant).clips, fit(answers).clips, atol=1e-6)


@pytest.mark.parametrize(
    ("counts", "reason"),
    [
        ({"a": [5, 0], "b": [5, 0]}, "same category"),
        ({"a": [2, 3]}, "only one clip"),
        ({"a": [1, 0, 0], "b": [0, 1, 0], "c": [0, 0, 1]}, "no clip has two different ratings"),
        ({"a": [1] * 30, "b": [1] * 30}, "continuous"),
    ],
)
@pytest.mark.parametrize("fit", FITS)
def test_an_undefined_scale_says_why(fit, counts, reason):
    scale = fit(from_counts(counts))
    assert reason in scale.note
    assert scale.clips["value"].isna().all()


def test_clips_in_two_camps_have_no_likelihood_scale():
    camps = {f"low{n}": [3, 4, 0, 0] for n in range(3)} | {f"high{n}": [0, 0, 4, 3] for n in range(3)}
    assert "both sides of category" in thurstone_ml(from_counts(camps)).note


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.integers(0, 4), min_size=4, max_size=4).filter(any), min_size=1, max_size=6))
def test_any_table_gives_finite_mirrored_values_or_a_reason(rows):
    answers = from_counts({f"c{number}": row for number, row in enumerate(rows)})
    for fit in [*FITS, lambda table: thurstone_ml(table, dispersion=True)]:
        scale, mirrored = fit(answers), fit(answers.assign(value=-answers["value"]))
        if scale.defined:
            assert (scale.clips["low"] <= scale.clips["value"]).all()
            assert np.isfinite(scale.clips[["low", "high"]]).all(axis=None)
            assert scale.boundaries["value"].is_monotonic_increasing
            assert values(scale)[~scale.clips["placed"].to_numpy()].mean() == pytest.approx(0, abs=1e-9)
        if scale.defined and len(scale.boundaries) == answers["value"].nunique() - 1:
            assert values(mirrored).tolist() == pytest.approx((-values(scale)).tolist(), abs=0.01)


def test_twenty_thousand_clips_need_no_dense_matrix():
    answers = graded(np.random.default_rng(5), listeners=4, clips=20_000, categories=5)[0]
    tracemalloc.start()
    defined = [fit(answers).defined for fit in FITS]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert all(defined)
    assert peak < 100e6  # the Hessian alone would take 3.2 GB
