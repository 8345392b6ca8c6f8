"""Term reduction, and the analysis of marked terms."""

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score, silhouette_score

from earmark_analysis.analyses.terms import analyze_terms
from earmark_analysis.errors import InputError
from earmark_analysis.report.description import Plot
from earmark_analysis.report.render import write_report
from earmark_analysis.stats.screening import Decision
from earmark_analysis.stats.term_reduction import cut_tree, opposite_pairs, prune, term_correlations, term_tree
from tests.analysis.timbre_panels import marked_terms

# Table 4 of "Analysis and Modeling of Timbre Perception Features in Musical Sounds": its upper triangle, by rows.
NAMES = ["bright", "dark", "sharp", "vigorous", "raspy", "coarse", "hoarse", "consonant", "mellow", "pure"]
PUBLISHED = pd.DataFrame(
    np.eye(10)
    + squareform(
        [
            *(-0.99, 0.90, -0.93, 0.24, -0.48, -0.31, 0.13, -0.27, 0.47),
            *(-0.89, 0.93, -0.20, 0.49, 0.33, -0.17, 0.26, -0.48),
            *(-0.93, 0.58, -0.14, 0.06, -0.24, -0.57, 0.17),
            *(-0.43, 0.31, 0.09, 0.06, 0.37, -0.28),
            *(0.61, 0.74, -0.83, -0.82, -0.51),
            *(0.89, -0.82, -0.55, -0.92),
            *(-0.86, -0.62, -0.83),
            *(0.79, 0.75),
            0.51,
        ]
    ),
    NAMES,
    NAMES,
)


def small(seed=0):
    return marked_terms(np.random.default_rng(seed), listeners=8, clips=15, meanings=3, synonyms=2)


def terms_of(answers, **options):
    return analyze_terms(answers, **options).tables["terms"].set_index("term")


def test_the_published_correlations_give_the_published_five_pairs():
    assert opposite_pairs(PUBLISHED) == [
        ("bright", "dark", -0.99),
        ("sharp", "vigorous", -0.93),
        ("coarse", "pure", -0.92),
        ("hoarse", "consonant", -0.86),
        ("raspy", "mellow", -0.82),
    ]


def test_pruning_is_signed_and_leaves_no_pair_above_the_limit():
    assert prune(PUBLISHED, NAMES) == {"sharp": "bright", "vigorous": "dark", "hoarse": "coarse"}
    assert prune(PUBLISHED, NAMES, 0.93) == {}


@pytest.mark.parametrize("seed", range(5))
def test_the_cut_is_the_one_that_scikit_learn_scores_best(seed):
    rng = np.random.default_rng(seed)
    matrix = term_correlations(
        pd.DataFrame(rng.normal(size=(40, 3)) @ rng.normal(size=(3, 20)) + rng.normal(size=(40, 20)))
    )
    tree = term_tree(matrix)
    cuts = [hierarchy.fcluster(tree, height, "distance") for height in tree[tree[:, 2] <= 0.5, 2]]
    best = max(cuts, key=lambda labels: silhouette_score(1 - matrix, labels, metric="precomputed"))
    assert adjusted_rand_score(best, cut_tree(matrix, tree)) == 1
    assert adjusted_rand_score(hierarchy.fcluster(tree, 7, "maxclust"), cut_tree(matrix, tree, 7)) == 1


def test_thirty_two_terms_reduce_to_the_planted_meanings(tmp_path):
    answers = marked_terms(np.random.default_rng(0)).assign(simulated=True)
    report = analyze_terms(answers, labels={"t000": "明亮 Bright"})
    terms = report.tables["terms"].set_index("term").sort_index()
    assert adjusted_rand_score(terms["cluster"], np.arange(32) // 4) == 1
    assert terms.index[terms["chosen"]].tolist() == terms.index[::4].tolist()
    assert terms.at["t005", "similar_to"] == "t004"
    assert terms["representative_at_half"].sum() == 16
    assert terms.at["t000", "share"] == pytest.approx((answers["value"] == "t000").sum() / (41 * 72))
    assert report.notice

    write_report(report, tmp_path)
    drawn = {file.stem for file in (tmp_path / "figures").glob("*.png")}
    assert {"term-frequency", "term-map", "term-dendrogram", "term-correlations"} <= drawn
    assert "明亮 Bright" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_given_number_of_clusters_is_then_pruned():
    terms = terms_of(marked_terms(np.random.default_rng(1)), clusters=16, prune_above=0.6, most_frequent=30)
    assert (terms["representative"].sum(), terms["chosen"].sum(), terms["cluster"].isna().sum()) == (16, 8, 2)


def test_unrelated_terms_are_not_merged():
    assert terms_of(marked_terms(np.random.default_rng(2), meanings=10, synonyms=1))["chosen"].all()


def test_hundreds_of_terms_stay_on_a_page():
    report = analyze_terms(marked_terms(np.random.default_rng(3), listeners=25, meanings=60, synonyms=5))
    assert report.tables["terms"]["cluster"].nunique() == 60
    assert max(b.size[1] for section in report.sections for b in section.blocks if isinstance(b, Plot)) < 7.5
    assert max(map(len, report.findings)) < 300


def test_either_form_in_any_order_gives_the_same_numbers():
    answers = small()
    wide = pd.crosstab([answers["listener"], answers["clip"]], answers["value"]).drop(columns="")
    flags = wide.rename_axis(columns="question").stack().reset_index(name="value")
    words = flags.assign(value=flags["value"].map({1: "Yes", 0: "no"}))
    crosses = flags.assign(value=flags["value"].map({1: "x", 0: ""}))
    shouted = answers.assign(value=answers["value"].where(answers.index % 5 > 0, " " + answers["value"].str.upper()))
    expected = analyze_terms(answers).tables
    for variant in (flags, words, crosses, shouted, answers.replace("", None)):
        found = analyze_terms(variant.sample(frac=1, random_state=0)).tables
        for name, table in expected.items():
            pd.testing.assert_frame_equal(found[name], table, check_exact=True)


def test_repeats_share_one_vote_and_unmarked_terms_are_listed():
    rows = [
        ("A", "x", 1, "warm"),
        ("A", "x", 2, "cold"),
        ("B", "x", 1, "warm"),
        ("B", "x", 1, "cold"),
        ("C", "x", 1, ""),
    ]
    terms = terms_of(pd.DataFrame(rows, columns=["listener", "clip", "trial", "value"]), terms=["warm", "cold", "wet"])
    assert terms["share"].to_dict() == {"warm": 0.5, "cold": 0.5, "wet": 0}
    assert terms.loc["wet", ["chosen", "reason"]].tolist() == [False, "never marked"]


def test_screening_flags_and_decisions_exclude():
    idle = pd.DataFrame({"listener": "idle", "clip": small()["clip"].unique(), "value": "", "too_fast": True})
    report = analyze_terms(pd.concat([small(), idle]), decisions={"idle": Decision(False, "marked nothing")})
    row = report.tables["listeners"].set_index("listener").loc["idle"]
    assert (row["kept"], row["reason"]) == (False, "marked nothing")
    assert "constant" in row["flags"] and "speed" in row["flags"]
    pd.testing.assert_frame_equal(report.tables["terms"], analyze_terms(small()).tables["terms"])
    assert "with_and_without" in report.tables


def test_shares_are_given_by_group():
    answers = small().assign(training=lambda t: np.where(t["listener"] < "L004", "musician", "none"))
    shares = analyze_terms(answers).tables["term_groups"].set_index(["by", "group", "term"])["share"]
    marks = answers.query("training == 'musician' and value == 't002'")
    assert shares["training", "musician", "t002"] == pytest.approx(len(marks) / (4 * 15))


@pytest.mark.parametrize(
    ("value", "options", "message"),
    [
        ("", {}, "no term was marked"),
        (7, {}, "“categories”"),
        (None, {"clusters": 99}, "cannot make 99 clusters"),
        (None, {"prune_above": 85}, "limit from 0 to 1"),
    ],
)
def test_bad_input_is_explained(value, options, message):
    with pytest.raises(InputError, match=message):
        analyze_terms(small() if value is None else small().assign(value=value), **options)
