"""INDSCAL, and the analysis of judged dissimilarities."""

import json

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.spatial.distance import pdist, squareform
from sklearn.manifold import smacof

from earmark_analysis.analyses.dissimilarity import analyze_dissimilarity
from earmark_analysis.audio.sound import Sound
from earmark_analysis.errors import InputError
from earmark_analysis.report.description import Space
from earmark_analysis.report.render import write_report
from earmark_analysis.stats.indscal import indscal
from earmark_analysis.stats.mds_distances import profile_distances
from earmark_analysis.stats.screening import Decision
from tests.analysis.timbre_panels import judged
from tests.shared_data import DATA, needs_data

DIMENSIONS = ["dim1", "dim2", "dim3"]


def real(study):
    return pd.read_csv(DATA / "answers" / study / "long.csv")


def matched(found, truth):
    """For each true dimension: the fitted one that follows it most closely, and their |r|."""
    r = np.abs(np.corrcoef(truth.T, np.asarray(found).T)[:3, 3:])
    return r.argmax(axis=1), r.max(axis=1)


def test_exact_distances_give_back_the_axes_and_weights():
    answers, space, weights = judged(np.random.default_rng(0), noise=0)
    fit = indscal(answers)[-1]
    order, r = matched(fit.coordinates, space)
    assert fit.stress < 1e-3
    assert r.min() > 0.9999
    assert fit.weights.mean().tolist() == pytest.approx([1, 1, 1])
    # A listener's overall size is not identified, so the weights are compared as proportions.
    ratios = fit.weights.to_numpy()[:, order] / weights
    assert (ratios / ratios[:, :1]).std(axis=0) == pytest.approx([0, 0, 0], abs=0.01)


@pytest.mark.parametrize("share", [1, 0.5])
def test_noisy_and_incomplete_judgements_give_back_the_space(share):
    answers, space, _ = judged(np.random.default_rng(2), listeners=20)
    fits = indscal(answers.sample(frac=share, random_state=0), 4)
    assert matched(fits[2].coordinates, space)[1].min() > 0.98
    stress = [fit.stress for fit in fits]
    assert stress == sorted(stress, reverse=True)
    assert stress[2] == pytest.approx(0.1, abs=0.015)  # the planted noise
    assert stress[1] - stress[2] > 4 * (stress[2] - stress[3])


def test_one_matrix_matches_scikit_learn():
    answers = judged(np.random.default_rng(2), listeners=1)[0]
    matrix = squareform(answers["value"])
    theirs = smacof(matrix, n_components=2, n_init=20, eps=1e-10, max_iter=3000, random_state=0)[0]
    ours = indscal(answers, 2)[-1]
    assert ours.stress == pytest.approx(
        np.linalg.norm(pdist(theirs) - answers["value"]) / np.linalg.norm(answers["value"]), abs=1e-4
    )
    assert ours.coordinates["dim1"].corr(ours.coordinates["dim2"]) == pytest.approx(0, abs=1e-9)


def test_profile_distances_are_euclidean_and_fill_nothing_in():
    index = pd.MultiIndex.from_product([["L1"], list("abc")], names=["listener", "clip"])
    profiles = pd.DataFrame([[1, 1, 1, 1], [4, 5, 1, 1], [3, np.nan, np.nan, 3]], index)
    assert profile_distances(profiles)["value"].tolist() == pytest.approx([5 / 2, 2, np.sqrt(5 / 2)])
    assert profile_distances(profiles, 3)[["clip", "other"]].to_numpy().tolist() == [["a", "b"]]


@needs_data
@pytest.mark.parametrize(
    ("study", "expected"), [("helm_colours", [0.140455, 0.109035]), ("lakatos_harm", [0.336559, 0.282599])]
)
def test_stress_is_as_low_as_that_of_r(study, expected):
    # smacof 2.1-7: smacofIndDiff(matrices, ndim = 2 or 3, eps = 1e-9, itmax = 5000)$stress
    _, two, three = (fit.stress for fit in indscal(real(study)))
    assert expected[0] - 0.005 < two < expected[0] + 1e-5
    assert three == pytest.approx(expected[1], abs=1e-5)


@needs_data
@pytest.mark.parametrize("dimensions", [2, 3])
def test_helms_colours_form_a_circle_that_colour_blindness_flattens(dimensions):
    tables = analyze_dissimilarity(real("helm_colours"), dimensions=dimensions).tables
    space = tables["space"].set_index("clip")
    assert list(space) == DIMENSIONS
    hues = ["RPur", "Red", "Yel", "Gy1", "Gy2", "Green", "Blue", "BlP", "Pur1", "Pur2", "RPur"]
    points = (space["dim1"] + 1j * space["dim2"])[hues].to_numpy()
    turns = np.angle(points[1:] / points[:-1])
    assert len(set(np.sign(turns))) == 1
    assert abs(turns.sum()) == pytest.approx(2 * np.pi)
    assert np.abs(points).std() < 0.15 * np.abs(points).mean()

    assert {space["dim2"].idxmin(), space["dim2"].idxmax()} <= {"Red", "RPur", "Green", "Blue"}
    weights = tables["weights"].set_index("listener")
    red_green = (weights["dim2"] / weights["dim1"]).sort_values()
    assert set(red_green.index[:5]) == {"CD1", "CD2a", "CD2b", "CD3", "CD4"}
    by_scalar_products = {"CD3": 0.12, "CD2a": 0.47, "N10": 0.6, "N1": 0.69, "N7": 0.86, "N3": 0.97, "N6a": 1.4}
    assert red_green.corr(pd.Series(by_scalar_products)) > 0.95


@needs_data
def test_lakatos_means_and_reliability_are_reproduced():
    tables = analyze_dissimilarity(real("lakatos_harm")).tables
    published = np.loadtxt(DATA / "answers/lakatos_harm/Lakatos2000_Harm_dissimilarity_matrix.txt")
    assert tables["dissimilarities"]["mean"].tolist() == pytest.approx(published[np.triu_indices(17, 1)], abs=1e-12)
    found = tables["reliability"].set_index("statistic")["value"]
    expected = {"icc1": 0.4, "icc2": 0.405, "icc3": 0.468, "icc1k": 0.919, "icc2k": 0.92, "icc3k": 0.937}
    assert found[list(expected)].to_dict() == pytest.approx(expected, abs=0.001)
    assert tables["listener_pairs"]["agreement"].mean() == pytest.approx(0.484, abs=0.001)


@needs_data
def test_the_classic_studies_get_a_space_each_and_mcadams_follows_attack_time():
    answers = real("timbre_mean_matrices")
    rises = {}
    for file in sorted((DATA / "answers/timbre_mean_matrices/audio/McAdams1995").glob("*.flac")):
        samples = np.abs(soundfile.read(file)[0])
        start, end = (np.argmax(samples >= level * samples.max()) for level in (0.02, 0.9))
        rises[f"McAdams1995/{file.stem}"] = np.log(end - start + 1)
    report = analyze_dissimilarity(answers, clips=pd.DataFrame({"clip": list(rises), "attack": list(rises.values())}))
    space = report.tables["space"]
    assert len(space) == 202
    assert space.groupby(space["clip"].str.split("/").str[0])["set"].nunique().tolist() == [1] * 14
    assert any("14 sets" in finding and "no common space" in finding for finding in report.findings)
    attack = report.tables["space_correlations"].set_index("dimension")["r"].abs()
    assert attack.idxmax() == "dim1"
    assert attack.max() == pytest.approx(0.75, abs=0.05)  # 0.75 by classical scaling


def test_row_order_pair_order_and_a_listeners_unit_change_nothing():
    answers = judged(np.random.default_rng(3), listeners=5, clips=8)[0]
    swapped = answers.copy()
    swapped.loc[::2, ["clip", "other"]] = answers.loc[::2, ["other", "clip"]].to_numpy()
    expected, found = (analyze_dissimilarity(table) for table in (answers, swapped.sample(frac=1, random_state=0)))
    assert found.findings == expected.findings
    for name, table in expected.tables.items():
        pd.testing.assert_frame_equal(found.tables[name], table, check_exact=True)
    louder = answers.assign(value=answers["value"].where(answers["listener"] != "L000", 10 * answers["value"]))
    pd.testing.assert_frame_equal(indscal(louder)[-1].coordinates, indscal(answers)[-1].coordinates, atol=1e-3)


def test_the_report_plays_its_points_and_shows_exclusions(tmp_path):
    answers, space, _ = judged(np.random.default_rng(4), listeners=8, clips=9)
    names = [f"c{number:03}" for number in range(9)]
    clips = pd.DataFrame({"clip": names, "centroid": space[:, 0].astype(str), "family": ["弓弦", "wind", "wind"] * 3})
    tone = Sound(0.1 * np.sin(np.arange(4000) / 5), 16_000)
    report = analyze_dissimilarity(
        answers, clips=clips, audio=lambda _: tone, decisions={"L001": Decision(False, "wore no headphones")}
    )
    assert "L001" not in report.tables["weights"]["listener"].tolist()
    assert report.tables["with_and_without"]["figure"].str.startswith("Stress").any()
    assert any("“centroid”" in finding for finding in report.findings)
    assert "INDSCAL" in " ".join(report.methods)
    (block,) = [block for section in report.sections for block in section.blocks if isinstance(block, Space)]
    assert (block.names, block.legend, block.audio("c000")) == (names, "family", tone)
    write_report(report, tmp_path)
    assert list(pd.read_csv(tmp_path / "tables/space.csv")) == ["clip", *DIMENSIONS]
    assert json.dumps("弓弦") in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_what_has_no_place_in_a_space_is_named():
    answers = judged(np.random.default_rng(5), listeners=4, clips=3)[0]
    extra = [("L000", "x", "y", 2), ("L000", "c000", "c000", 99), ("deaf", "c000", "c001", 0)]
    report = analyze_dissimilarity(pd.concat([answers, pd.DataFrame(extra, columns=answers.columns)]))
    said = " ".join(report.findings)
    assert all(text in said for text in ("“x” and “y”", "“deaf”", "1 same-clip pair", "too few distances"))
    assert report.tables["space"]["dim3"].isna().all()
    assert "similarities" in report.sections[0].blocks[0].text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.drop(columns="other"), "no column “other”"),
        (lambda t: t.assign(other=""), "names no other clip"),
        (lambda t: t.assign(other=t["clip"]), "two different clips"),
        (lambda t: t.assign(value=-t["value"]), "Shift the scale"),
        (lambda t: t.assign(value="near"), "not a number"),
    ],
)
def test_bad_input_is_explained(change, message):
    with pytest.raises(InputError, match=message):
        analyze_dissimilarity(change(judged(np.random.default_rng(6), listeners=2, clips=4)[0]))
