import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from earmark.commands.analyze import command
from earmark_analysis.analyses.ratings import analyze_ratings
from earmark_analysis.errors import InputError
from tests.analysis.rating_data import blend_study, piano_study, text_of


@pytest.fixture(scope="module")
def tables():
    answers, clips = piano_study()
    return analyze_ratings(answers, clips=clips, item_by="piano").tables


def test_tests_between_pianos_equal_those_of_r(tables):
    # With x the listeners' overall ratings: anova(lm(x ~ 1), X = ~1, test = "Spherical"), aov and friedman.test(x)
    test = tables["item_tests"].set_index("question").loc["overall"]
    expected = {"f": 22.36318, "epsilon": 0.8238, "p": 2.06119e-16, "friedman_chi2": 81.0745, "friedman_p": 2.1428e-15}
    expected |= {"partial_eta2": 66.428571 / (66.428571 + 86.142857), "generalised_eta2": 66.428571 / 188.095238}
    assert test[list(expected)].to_dict() == pytest.approx(expected, rel=1e-4, abs=0)
    # t.test(x[, 1], x[, 2], paired = TRUE), pairwise.t.test, and uniroot on pt(t, 29, ncp)
    pair = tables["item_pairs"].query("question == 'overall'").iloc[0]
    expected = {"difference": -0.933333, "low": -1.324760, "high": -0.541906, "p": 3.5731e-05, "p_holm": 0.000535969}
    expected |= {"dz_low": -1.3092241, "dz_high": -0.4605007}
    assert pair[list(expected)].to_dict() == pytest.approx(expected, rel=1e-4)


def test_registers_are_correlated_across_the_pianos_means_as_in_r(tables):
    found = tables["question_correlations"].set_index(["question", "other"]).loc["low", "overall"]
    # cor.test(means[, "low"], means[, "overall"]) and t.test(x[, 1])$conf.int
    assert found[["n", "r", "low", "high", "p"]].tolist() == pytest.approx(
        [7, 0.9086, 0.492579, 0.986599, 0.0046154], 1e-4
    )
    alder = tables["item_means"].set_index(["question", "item"]).loc["overall", "Alder"]
    assert alder[["low", "high"]].tolist() == pytest.approx([1.8084594, 2.3248740])


@pytest.mark.parametrize("layout", ["a clip for each register", "one question", "a clip for each piano"])
def test_each_way_of_writing_the_study_gives_the_same_results(tables, layout):
    answers, clips = piano_study()
    if layout == "one question":
        answers = answers.drop(columns="question")
    if layout == "a clip for each piano":
        answers, clips = answers.assign(clip=answers["clip"].str.partition("_")[0]), None
    found = analyze_ratings(answers, clips=clips).tables
    for name in ("item_tests", "item_pairs", "question_correlations"):
        pd.testing.assert_frame_equal(found[name], tables[name])


def test_the_command_finds_the_pianos_in_plain_tables(tables, tmp_path):
    for name, table in zip(("answers", "clips"), piano_study(), strict=True):
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    arguments = [tmp_path / "answers.csv", "--clips", tmp_path / "clips.csv", "--out", tmp_path / "out"]
    result = CliRunner().invoke(command, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    np.testing.assert_allclose(pd.read_csv(tmp_path / "out/tables/item_tests.csv")["f"], tables["item_tests"]["f"])
    assert "The pianos compared" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_listeners_with_gaps_are_left_out_of_the_overall_test_but_not_of_the_pairs():
    answers, clips = piano_study()
    gap = (answers["listener"] == "L000") & answers["clip"].str.startswith("Larch")
    found = analyze_ratings(answers[~gap], clips=clips).tables
    assert set(found["item_tests"]["listeners"]) == {29}
    assert found["item_pairs"].groupby("other")["listeners"].min()[["Birch", "Larch"]].tolist() == [30, 29]


def test_an_ordinary_study_has_no_items():
    answers, clips = blend_study()
    report = analyze_ratings(answers, clips=clips)
    assert not {"item_means", "item_tests", "question_correlations", "corrected_scores"} & set(report.tables)
    assert "simulated_blend" not in text_of(report)


def test_a_clip_without_its_piano_is_named():
    answers, clips = piano_study()
    with pytest.raises(InputError, match=r"no “piano” for “Alder_low\.wav”"):
        analyze_ratings(answers, clips=clips[1:], item_by="piano")
