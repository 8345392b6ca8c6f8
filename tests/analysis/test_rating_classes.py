import numpy as np
import pandas as pd
import pytest
from scipy.stats import gaussian_kde

from earmark_analysis.analyses.ratings import analyze_ratings
from earmark_analysis.errors import InputError
from earmark_analysis.stats.classes import two_classes
from earmark_analysis.stats.density import density_of_means
from earmark_analysis.stats.silverman import silverman_test
from tests.analysis.rating_data import blend_study, from_matrix, ratings


def test_the_proposed_cut_is_the_minimum_of_scipys_density_and_recovers_the_planted_classes():
    answers, clips = blend_study()
    found = two_classes(answers, cut=None)
    grid = np.linspace(3, 7, 4001)
    assert found.cut == pytest.approx(grid[gaussian_kde(found.clips["mean"])(grid).argmin()], abs=0.002)
    assert (found.clips["high"] == found.clips.merge(clips)["vibrato"].eq("alike")).all()
    assert found.silverman_p < 0.01
    spread = answers.groupby("clip")["value"].std()
    assert found.dropped == list(spread.index[spread >= 2])

    row = analyze_ratings(answers).tables["cut"].iloc[0]
    assert (row["question"], row["proposed_cut"], row["silverman_p"]) == ("blend", found.cut, found.silverman_p)


def test_an_sd_on_the_limit_is_dropped_and_a_mean_on_the_cut_is_low():
    found = two_classes(from_matrix([[0.1, 2.1, 4.1], [4.9, 5, 5.1], [7, 7, 8]]), cut=5)
    assert found.dropped == ["c0"]
    assert found.clips["high"].tolist() == [False, True]


def test_with_one_mode_the_researcher_is_asked_for_a_cut():
    rng = np.random.default_rng(0)
    answers = ratings(rng, rng.normal(5, 1, 80), 10, scale=(0, 10))
    with pytest.raises(InputError, match=r"one mode.*Set the cut yourself"):
        two_classes(answers, cut=None)
    report = analyze_ratings(answers)
    assert report.tables["cut"]["proposed_cut"].isna().all()
    assert "choose a cut" in " ".join(report.findings)


def test_silvermans_test_holds_its_level_and_finds_two_modes():
    rng = np.random.default_rng(0)

    def rejected(draw, times):
        return (np.array([silverman_test(draw(), rng, 99) for _ in range(times)]) <= 0.1).mean(axis=0)

    assert 0.05 < rejected(lambda: rng.normal(0, 1, 31), 200)[0] < 0.16
    assert 0 < rejected(lambda: rng.random(50), 100)[1] < 0.14
    assert rejected(lambda: rng.normal(0, 1, 32) + [0, 5] * 16, 20).min() >= 0.8


def test_the_points_of_a_coarse_scale_are_not_modes():
    means = np.random.default_rng(0).normal(3, 0.8, 3000).round().clip(1, 5)
    found = density_of_means(pd.DataFrame({"mean": means, "n": 1}), step=1)
    assert found.modes == 1
    assert found.silverman_p > 0.05


def test_a_wide_scale_gets_an_sd_limit_in_proportion():
    answers = blend_study()[0]
    wide = analyze_ratings(answers.assign(value=10 * answers["value"])).tables
    assert wide["cut"]["max_sd"].tolist() == [20]
    assert wide["clips"]["kept"].equals(analyze_ratings(answers).tables["clips"]["kept"])
