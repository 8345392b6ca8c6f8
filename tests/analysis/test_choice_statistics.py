"""Shares clustered on listeners and clips, their tests, and d′."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import ndtr
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.sandwich_covariance import cov_cluster_2groups

from earmark_analysis.stats.dprime import from_accuracy, yes_no
from earmark_analysis.stats.proportions import Sample, against_chance, difference, share, spread, wilson

RUNS = 400


def simulate(random, listeners, clips, heard, skill, listener_sd=0.3, clip_sd=0.5):
    """Each listener hears a sample of the clips. Returns the answers and the true accuracy."""
    listener = np.repeat(np.arange(listeners), heard)
    clip = np.argsort(random.random((listeners, clips)))[:, :heard].ravel()
    level = skill + random.normal(0, listener_sd, listeners)[listener] + random.normal(0, clip_sd, clips)[clip]
    score = (level + random.normal(size=len(clip)) > 0).astype(float)
    return Sample(score, listener, clip), ndtr(skill / np.sqrt(1 + listener_sd**2 + clip_sd**2))


def part(sample, chosen):
    return Sample(sample.score[chosen], sample.listener[chosen], sample.clip[chosen])


def chance_test(sample, margin=0.05):
    truth = sample.clip % 2
    return against_chance(truth, np.where(sample.score, truth, 1 - truth), sample.listener, sample.clip, margin)


def test_the_variance_equals_statsmodels_two_way_clustering():
    sample, _ = simulate(np.random.default_rng(0), 25, 20, 20, 0.3)
    fit = OLS(sample.score, np.ones(500)).fit()
    assert spread(sample).variance == pytest.approx(cov_cluster_2groups(fit, sample.listener, sample.clip)[0].item())


@pytest.mark.parametrize("right", [0, 13, 20])
def test_wilson_equals_scipy(right):
    assert wilson(right / 20, 20) == pytest.approx(tuple(stats.binomtest(right, 20).proportion_ci(method="wilson")))


@pytest.mark.parametrize("design", [(25, 20, 20, 0.3), (25, 200, 20, 0.3), (100, 8, 8, 0.3), (30, 40, 40, 1.6)])
def test_intervals_cover_about_95_percent(design):
    random, covered = np.random.default_rng(1), []
    for _ in range(RUNS):
        sample, truth = simulate(random, *design)
        found, d = share(sample), yes_no(part(sample, sample.clip % 2 == 0), part(sample, sample.clip % 2 == 1))
        covered.append([found.low <= truth <= found.high, d.low <= 2 * stats.norm.ppf(truth) <= d.high])
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.03)


def test_tests_reject_a_true_null_about_5_percent_of_the_time():
    random, rejected = np.random.default_rng(2), []
    for _ in range(RUNS):
        guessing, _ = simulate(random, 25, 30, 30, 0)
        hearing, truth = simulate(random, 25, 30, 30, 0.3)
        ps = [
            difference(part(hearing, few), part(hearing, ~few))[1] for few in (hearing.listener < 8, hearing.clip < 10)
        ]
        rejected.append(
            np.array([chance_test(guessing).p, chance_test(hearing, truth - 0.5).p_equivalence, *ps]) < 0.05
        )
    assert np.mean(rejected, axis=0) == pytest.approx(0.05, abs=0.03)


def test_equivalence_needs_evidence_and_not_just_a_large_p():
    random = np.random.default_rng(3)
    few, many = (chance_test(simulate(random, n, n, n, 0, 0, 0)[0]) for n in (6, 60))
    assert few.p > 0.05 and few.p_equivalence > 0.05
    assert many.p > 0.05 > many.p_equivalence


def test_favouring_the_commoner_answer_is_not_hearing():
    sample, _ = simulate(np.random.default_rng(4), 40, 50, 50, 0)
    truth, chosen = (sample.clip < 10).astype(int), (np.random.default_rng(5).random(2000) < 0.1).astype(int)
    test = against_chance(truth, chosen, sample.listener, sample.clip, 0.05)
    assert np.mean(truth == chosen) == pytest.approx(test.chance, abs=0.02) == pytest.approx(0.74, abs=0.02)
    assert test.p > 0.05 > test.p_equivalence


@pytest.mark.parametrize(
    ("model", "expected"),
    [("yes-no", 1.35), ("alternatives", 0.95), ("abx-independent", 1.79), ("abx-differencing", 2.02)],
)
def test_d_prime_depends_on_the_model(model, expected):
    assert from_accuracy([0.25, 0.5, 0.75], model) == pytest.approx([-expected, 0, expected], abs=0.005)


def test_d_prime_among_four_alternatives_recovers_a_simulated_observer():
    draws = np.random.default_rng(6).normal([1.2, 0, 0, 0], size=(200_000, 4))
    assert from_accuracy(np.mean(draws.argmax(axis=1) == 0), "alternatives", 4) == pytest.approx(1.2, abs=0.015)


def test_yes_no_d_prime_is_z_hits_less_z_false_alarms_and_stays_finite():
    def side(right):
        return Sample((np.arange(50) < right).astype(float), np.arange(50) % 5, np.arange(50) // 5)

    assert yes_no(side(45), side(20)).value == pytest.approx(stats.norm.ppf(0.9) - stats.norm.ppf(0.6))
    assert yes_no(side(50), side(50)).value == pytest.approx(2 * stats.norm.ppf(0.99))
    assert yes_no(side(0), side(0)).value == pytest.approx(-2 * stats.norm.ppf(0.99))
