import numpy as np
import pandas as pd
import pytest

from earmark_analysis.analyses.inputs import listener_groups
from earmark_analysis.analyses.screening import screen
from earmark_analysis.errors import InputError
from earmark_analysis.stats.screening import Decision
from tests.analysis.rating_data import blend_study, ratings, text_of


@pytest.fixture
def answers():
    """L000 reverses the scale, L001 always says 5, and L002 answers ten times too fast."""
    answers = blend_study()[0].assign(too_fast="False")
    answers.loc[answers["listener"] == "L000", "value"] = 10 - answers["value"]
    answers.loc[answers["listener"] == "L001", "value"] = 5
    answers.loc[(answers["listener"] == "L002") & (answers["clip"] < "c010"), "too_fast"] = "True"
    return answers


def listeners(found):
    return found.tables["listeners"].set_index("listener")


def test_planted_faults_are_flagged_and_nobody_is_excluded_unasked(answers):
    found = screen(answers)
    flags = listeners(found)["flags"]
    assert list(flags.index[flags != ""]) == ["L000", "L001", "L002"]
    assert "far from the others" in flags["L000"]
    assert "constant answers (50 times the same)" in flags["L001"]
    assert "10 of 50 answers too fast" in flags["L002"]
    assert len(found.answers) == len(answers)
    assert found.methods[-1] == "No listener was excluded."


def test_sound_listeners_are_seldom_flagged():
    rng = np.random.default_rng(0)
    panels = [ratings(rng, rng.normal(3, 0.8, 20), 15, scale=(1, 5)) for _ in range(20)]
    assert np.mean([listeners(screen(panel))["flags"].ne("").mean() for panel in panels]) < 0.02


def test_a_listener_who_never_varies_is_flagged_even_with_few_clips_for_each_question():
    rng = np.random.default_rng(0)
    answers = pd.concat([ratings(rng, [2, 3, 4], 8, scale=(1, 5), question=name) for name in "abcd"], ignore_index=True)
    answers.loc[answers["listener"] == "L003", "value"] = 3
    flags = listeners(screen(answers))["flags"]
    assert list(flags.index[flags.str.contains("constant")]) == ["L003"]


def test_response_times_flag_speed_without_a_mark(answers):
    timed = answers.drop(columns="too_fast").assign(response_ms=np.where(answers["listener"] == "L007", "90", ""))
    flags = listeners(screen(timed))["flags"]
    assert list(flags.index[flags.str.contains("speed")]) == ["L007"]


def test_agreement_is_pearsons_r_on_shared_clips(answers):
    answers = answers.sample(frac=0.7, random_state=0)
    wide = answers.pivot(index="clip", columns="listener", values="value")
    found = screen(answers)
    pairs = found.tables["listener_pairs"].set_index(["listener", "other"])["agreement"]
    expected = wide.drop(columns="L001").corr().stack()
    np.testing.assert_allclose(pairs, expected[pairs.index])
    assert len(pairs) == 14 * 13 / 2
    rest = wide.drop(columns="L005").mean(axis=1)
    assert listeners(found).loc["L005", "agreement"] == pytest.approx(wide["L005"].corr(rest))


def test_the_rule_works_by_question_and_decisions_override_it_both_ways(answers):
    other = blend_study(1)[0].assign(question="tuning")
    other.loc[other["listener"].isin(["L000", "L009"]), "value"] = 10 - other["value"]
    both = pd.concat([answers, other], ignore_index=True)
    ruled = screen(both, exclude_distant=2)
    assert ruled.tables["exclusions"][["listener", "question"]].to_numpy().tolist() == [
        ["L000", "blend"],
        ["L000", "tuning"],
        ["L001", "blend"],
        ["L009", "tuning"],
    ]
    assert listeners(ruled).loc[["L000", "L001"], "kept"].tolist() == [False, True]
    assert listeners(ruled).loc["L009", "reason"] == "among the 2 most distant listeners for “tuning”"

    decisions = {
        "L000": Decision(True, "An expert"),
        "L004": Decision(False, "No headphones"),
        "gone": Decision(False, ""),
    }
    decided = screen(both, exclude_distant=2, decisions=decisions, main_figures=lambda rows: {"Rows": len(rows)})
    assert decided.answers.groupby("listener").size().reindex(["L000", "L001", "L004"]).fillna(0).tolist() == [
        100,
        50,
        0,
    ]
    assert listeners(decided).loc["L004", ["kept", "reason"]].tolist() == [False, "No headphones"]
    assert decided.tables["with_and_without"].iloc[0].tolist() == ["Rows", 1300, 1500]
    assert "kept 1 listener despite that rule" in text_of(decided)


def test_the_rule_never_empties_a_small_panel(answers):
    found = screen(answers[answers["listener"] > "L010"], exclude_distant=2)
    assert not found.excluded
    assert "Too few listeners can be compared" in text_of(found)


def test_excluding_everybody_is_refused(answers):
    with pytest.raises(InputError, match="Keep at least one"):
        screen(answers, decisions=dict.fromkeys(answers["listener"], Decision(False, "")))


def test_choices_are_screened_by_their_share_in_common(answers):
    choices = answers.assign(value=np.where(answers["value"] > 5, "blended", "apart"))
    found = screen(choices, exclude_distant=1)
    wide = choices.pivot(index="clip", columns="listener", values="value")
    shared = wide.drop(columns="L005").eq(wide["L005"], axis=0).mean(axis=None)
    assert listeners(found).loc["L005", "agreement"] == pytest.approx(shared)
    assert found.tables["exclusions"]["listener"].tolist() == ["L000"]
    assert "constant" in listeners(found).loc["L001", "flags"]


def test_listener_groups_are_the_columns_that_describe_listeners(answers):
    answers = answers.assign(
        training=np.where(answers["listener"] < "L005", "yes", ""), order=answers["clip"], block="1"
    )
    groups = listener_groups(answers)
    assert list(groups) == ["training"]
    assert groups["training"].count() == 5
    assert listener_groups(answers, []).shape == (15, 0)
    with pytest.raises(InputError, match="several values of “order”"):
        listener_groups(answers, ["order"])
    with pytest.raises(InputError, match="no column “age”"):
        listener_groups(answers, ["age"])
