"""The five targets, from tables to labelled examples. No audio is read."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pingouin
import pytest

from earmark_analysis.analyses.categories import analyze_categories
from earmark_analysis.errors import InputError
from earmark_analysis.learning import clip_table
from earmark_analysis.learning.groups import link_groups
from earmark_analysis.learning.methods.registry import METHODS
from earmark_analysis.learning.targets.lesson import plan
from earmark_analysis.learning.targets.panel import Panel
from earmark_analysis.learning.targets.wanted import Wanted
from earmark_analysis.stats.screening import Decision
from earmark_analysis.tables.layout import Layout
from tests.shared_data import DATA, needs_data


@pytest.fixture
def clips(tmp_path):
    def read(*lines):
        (tmp_path / "clips.csv").write_text("\n".join(lines), encoding="utf-8")
        return clip_table.read_material(tmp_path / "clips.csv")

    return read


def lesson(material, target, panel=None, method="auto", **wanted):
    return plan(material, Wanted(target=target, **wanted), METHODS[method], panel)


def labels(found):
    return pd.Series({example.name: example.label for example in found.examples})


def notes(found):
    return " ".join(found.target.notes)


def real(name):
    material = clip_table.read_material(DATA / "answers" / name / "clips.csv")
    reading = clip_table.read_answers(DATA / "answers" / name / "long.csv", material, Layout())[0]
    return material, clip_table.panel_of(reading, material)


def long(wide, question="q"):
    """From a table of clips by listeners."""
    rows = wide.rename_axis(index="clip", columns="listener").stack().dropna().rename("value").reset_index()
    return rows.astype({"clip": str, "listener": str}).assign(question=question)


@needs_data
def test_means_scales_and_the_ceiling_match_r():
    material, panel = real("oldenburg_exp1")
    folder, question = DATA / "answers/oldenburg_exp1", "question == 'pleasantness'"
    wide = pd.read_csv(folder / "long.csv").query(question).pivot(index="clip", columns="listener", values="value")
    mean = lesson(material, "pleasantness", panel)
    assert labels(mean).to_dict() == pytest.approx(wide.mean(axis=1).to_dict())
    alpha = pd.read_csv(folder / "r_reliability.csv").query(question).set_index("statistic")["value"]["cronbach_alpha"]
    assert mean.target.ceiling == pytest.approx(alpha**0.5)
    alone = [wide[name].corr(wide.drop(columns=name).mean(axis=1)) for name in wide]
    assert mean.target.one_listener == pytest.approx(np.mean(alone))
    assert "without answers to “pleasantness” were left out (48)" in notes(mean)

    probit = pd.read_csv(folder / "r_ordered_probit.csv").query(f"{question} and parameter == 'clip'")
    scale = labels(lesson(material, "pleasantness", panel, labels="scale"))
    assert scale.to_dict() == pytest.approx(probit.set_index("name")["value"].to_dict(), abs=1e-3)


@pytest.mark.parametrize(("listeners", "fit"), [(10, "maximum likelihood"), (6, "random effect")])
def test_a_scale_is_the_reports_leading_one_after_its_exclusions(clips, listeners, fit):
    random = np.random.default_rng(0)
    wide = pd.DataFrame((random.normal(5, 1.5, (20, 1)) + random.normal(size=(20, listeners))).round().clip(1, 9))
    screening = {"exclude_distant": 2, "decisions": {"0": Decision(False, "asleep")}}
    scale = analyze_categories(long(wide), **screening).tables["scale"].query("lead").set_index("clip")["value"]
    found = lesson(clips("clip", *map(str, range(20))), "q", Panel(long(wide), "categories", **screening))
    assert labels(found).to_dict() == scale.to_dict()
    assert fit in notes(found) and "“0” (asleep)" in notes(found) and "most distant" in notes(found)


def test_a_sparse_designs_ceiling_is_the_means_correlation_with_the_planted_truth(clips):
    random = np.random.default_rng(1)
    truth = random.normal(size=600)
    wide = pd.DataFrame(truth[:, None] + random.normal(0, 0.5, 40) + random.normal(0, 1.2, (600, 40)))
    wide = wide.where(random.random(wide.shape).argsort(axis=1) < 4)
    answers = long(wide).assign(simulated=True)
    found = lesson(clips("clip", *map(str, range(600))), "q", Panel(answers, "rating"))
    assert found.target.ceiling == pytest.approx(np.corrcoef(truth, labels(found))[0, 1], abs=0.03)
    assert "ICC(2,k)" in notes(found) and "40 simulated listeners" in notes(found)
    assert "are simulated" in found.target.notice


def test_classes_take_the_reports_cut_and_sd_limit_unless_given_their_own(clips):
    wide = pd.DataFrame([[1, 2, 3], [2, 2, 2], [3, 6, 3], [7, 8, 9], [8, 8, 8], [9, 7, 6], [0, 5, 10], [9, 9, 9]])
    material, panel = clips("clip", *"01234567"), Panel(long(wide), "rating", cuts={"q": 5})
    found = lesson(material, "q", panel, labels="classes")
    assert labels(found).to_dict() == dict.fromkeys("012", "low") | dict.fromkeys("3457", "high")
    assert found.target.one_listener == pytest.approx(20 / 21)
    assert found.target.ceiling == pytest.approx(pingouin.cronbach_alpha(wide.drop(6))[0] ** 0.5)
    assert "SD of 2 or more were left out (1): 6." in notes(found)
    assert labels(lesson(material, "q", panel, cut=7.5, max_sd=6)).eq("low").sum() == 5
    with pytest.raises(InputError, match="only one class"):
        lesson(material, "q", panel, cut=9.5)
    with pytest.raises(InputError, match="“Cut” does not apply to the labels “mean”"):
        lesson(material, "q", panel, labels="mean", cut=5)


def test_the_listeners_choice_is_the_majority_and_ties_are_named(clips):
    votes = ["aaaa", "aaab", "aaA?", "bbbb", "bbba", "bbbb", "aabb"]
    panel = Panel(long(pd.DataFrame(map(list, votes))), "choice", skip=["?"], options={"q": ["a", "b", "?"]})
    found = lesson(clips("clip", *"0123456"), "q", panel)
    assert "".join(labels(found)) == "aaabbb" and "with a tie were left out (1): 6." in notes(found)
    assert found.target.one_listener == pytest.approx(21 / 23)
    with pytest.raises(InputError, match="whose labels are choice, attribute"):
        lesson(clips("clip", *"0123456"), "q", panel, labels="mean")


@needs_data
def test_listeners_who_had_the_models_task_stand_beside_it():
    material, panel = real("human_vs_computer")
    answers = panel.answers.query("value != 'familiar'").merge(material.table, on="clip")
    judged = lesson(material, "truth", panel).target.judgements
    assert (len(judged.right), judged.right.mean()) == (len(answers), (answers["value"] == answers["truth"]).mean())
    assert lesson(material, "instruments", panel).target.judgements is None


def test_a_cut_makes_two_classes_of_a_column_and_leaves_out_the_unlabelled(clips):
    rows = ["a;6,5;1", "b;6,6;1,0", "c;NA;", "d;-1;2", "e;0;3", "f;7;4", "g;8;5"]
    found = lesson(clips("clip;Mean;take", *rows), "mean", groups=["Take"], cut=6.5)
    assert labels(found).to_dict() == dict.fromkeys("ade", "low") | dict.fromkeys("bfg", "high")
    assert found.examples[0].groups == found.examples[1].groups != found.examples[2].groups
    assert "without a label were left out (1): c." in notes(found)


@pytest.mark.parametrize(
    ("name", "cells", "options", "first", "said"),
    [
        ("x", [n / 4 for n in range(12)], {}, 0.0, ""),
        ("x", range(12), {}, 0.0, ""),
        ("x", [0, 1] * 6, {}, "0", "2 different whole numbers were taken as classes"),
        ("x", [1, 2, 3] * 4, {}, "1", "taken as classes. Give --numbers values"),
        ("x", [1, 2, 3] * 4, {"numbers": "values"}, 1.0, ""),
        ("x", [1, 2, 3] * 4 + [4], {}, 1.0, "taken as values"),
        ("mean_rating", [1, 2, 3] * 4, {}, 1.0, "taken as values"),
        ("mean_rating", [1, 2, 3] * 4, {"method": "lda"}, "1", "taken as classes"),
        ("x", [0.5, 1.5] * 6, {"numbers": "classes"}, "0.5", ""),
        ("x", ["Real", "real", "real", "fake"] * 3, {}, "real", "count as one: “Real”"),
    ],
)
def test_a_column_holds_classes_or_values(clips, name, cells, options, first, said):
    found = lesson(clips(f"clip,{name}", *(f"c{n},{cell}" for n, cell in enumerate(cells))), name, **options)
    assert found.examples[0].label == first and said in notes(found)


@pytest.mark.parametrize(
    ("last", "options", "message"),
    [
        ("z,good,g", {}, "line 14: “good” in “mean” is not a number"),
        ("z,good,g", {"cut": 1}, "line 14: “good” in “mean” is not a number, so it cannot be cut"),
        ('z,"1,250",g', {}, "line 14: “1,250” in “mean” may have a decimal or a thousands mark"),
        ("z,2,", {"groups": ["take"]}, "line 14: “take” is empty"),
        ("z,2,g", {"groups": ["take"]}, "too few independent groups"),
        ("z,2,g", {"labels": "mean"}, "made from listeners' answers"),
    ],
)
def test_a_table_that_cannot_label_clips_says_why(clips, last, options, message):
    with pytest.raises(InputError, match=message):
        lesson(clips("clip,mean,take", *(f"c{n},{n / 8:.2f},g" for n in range(12)), last), "mean", **options)


def test_pianos_are_learnt_from_notes_and_get_their_worth_from_rated_joins_and_a_column(clips):
    rows = [f"{piano}{n},{piano},{n},{price}" for piano, price in (("A", 900), ("B", "12 000")) for n in range(4)]
    material = clips("clip,piano,midi,price", *rows)
    answers = long(pd.DataFrame([[1, 2], [3, None], [5, 4]], ["A low", "A high", "B all"]), "overall")
    joins = pd.DataFrame({"clip": ["A low", "A high", "B all"], "piano": ["A", "A", "b"]})
    found = lesson(material, "piano", Panel(answers, "rating", joins), quality="overall", price="price")
    assert found.target.worth == {"quality": {"A": 2, "B": 4.5}, "price": {"A": 900, "B": 12_000}}
    by_name = Panel(long(pd.DataFrame([[2], [3]], ["a", "B"]), "overall"), "rating")
    assert lesson(material, "piano", by_name, quality="overall").target.worth == {"quality": {"A": 2, "B": 3}}
    with pytest.raises(InputError, match=r"line 6: “12\.000” in “price” may have a decimal or a thousands mark"):
        lesson(clips("clip,piano,midi,price", *(row.replace(" ", ".") for row in rows)), "piano", price="price")
    with pytest.raises(InputError, match="There is no quality for 'B'"):
        lesson(material, "piano", Panel(answers, "rating", joins[:2]), quality="overall")


@pytest.mark.parametrize(
    ("header", "origin", "options", "same"),
    [
        ("source", lambda piano, n: piano, {"groups": ["midi"]}, True),
        ("source", lambda piano, n: piano, {}, True),
        ("source,room", lambda piano, n: f"{piano},{n % 2}", {"groups": ["room"]}, True),
        ("source", lambda piano, n: piano, {"groups": ["midi"], "same_recording": False}, False),
        ("source", lambda piano, n: n % 2, {"groups": ["midi"]}, False),
        ("room", lambda piano, n: n % 2, {"groups": ["midi"]}, True),
        ("room", lambda piano, n: n % 2, {"groups": ["room"]}, False),
        ("room", lambda piano, n: n % 2, {}, False),
        ("recording", lambda piano, n: piano, {"same_recording": False}, True),
        ("recording", lambda piano, n: f"{piano}{n % 2}", {}, False),
    ],
)
def test_scores_are_labelled_same_recording_where_the_table_shows_it(clips, header, origin, options, same):
    rows = [f"{piano}{n},{piano},{n},{origin(piano, n)}" for piano in "AB" for n in range(4)]
    assert lesson(clips(f"clip,piano,midi,{header}", *rows), "piano", **options).same_recording == same


def test_cuts_of_a_recording_stay_together_or_else_those_that_overlap(clips):
    material = clips("clip,piano", *(f"{piano}{n},{piano}" for piano in "AB" for n in range(4)))

    def grouped(stretch):
        stretches = {clip: [stretch(clip[0], int(clip[1]))] for clip in material.table["clip"]}
        found = lesson(replace(material, stretches=stretches), "piano")
        return link_groups([example.groups for example in found.examples]).tolist(), found.same_recording

    assert grouped(lambda piano, n: (f"{piano}{n % 2}", n, n + 1)) == ([0, 1, 0, 1, 2, 3, 2, 3], False)
    assert grouped(lambda piano, n: (piano, n, n + 1 + 0.5 * (n == 0))) == ([0, 0, 1, 2, 3, 3, 4, 5], True)


def test_a_mistyped_question_is_named(clips):
    material = clips("clip", *map(str, range(12)))
    answers = long(pd.DataFrame({"a": range(12), "b": range(12)}), "blend")
    answers.loc[0, "question"] = "blend."
    assert "Answers to “blend.” were not used" in notes(lesson(material, "Blend", Panel(answers, "rating")))
