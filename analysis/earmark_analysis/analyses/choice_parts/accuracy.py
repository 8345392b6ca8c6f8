"""The tables of one question that has right answers."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from earmark_analysis.analyses.choice_parts.trials import Divisions, Question
from earmark_analysis.audio.files import natural_key
from earmark_analysis.errors import InputError
from earmark_analysis.stats import dprime
from earmark_analysis.stats.estimate import Estimate
from earmark_analysis.stats.holm import holm
from earmark_analysis.stats.proportions import Sample, against_chance, difference, share, wilson

EVERYONE = "all"
MOST_COMPARED = 12
"""Every two levels are compared, up to this many levels."""
MOST_CELLS = 200

_FIGURES = ["n", "accuracy", "low", "high", "d_prime", "d_low", "d_high", "listeners", "clips", "chance"]
_TESTS = ["p_chance", "p_equivalence"]


@dataclass(frozen=True)
class Accuracy:
    """`groups` begins with everyone. `with_abstentions` is the accuracy if abstaining counts as a mistake."""

    question: Question
    model: dprime.Model
    with_abstentions: float
    groups: pd.DataFrame
    attributes: pd.DataFrame
    crossed: pd.DataFrame
    comparisons: pd.DataFrame
    listeners: pd.DataFrame
    clips: pd.DataFrame
    confusion: pd.DataFrame

    @property
    def overall(self) -> pd.Series:
        return self.groups.iloc[0]


class _Trials:
    """The answers that can be right or wrong, as arrays from which any subset is quickly scored."""

    def __init__(self, question: Question, model: dprime.Model | None, margin: float) -> None:
        self.rows = rows = question.rows[(question.rows["truth"] != "") & ~question.rows["abstained"]]
        self.options, self.margin = len(question.options), margin
        self.model: dprime.Model = model or ("yes-no" if self.options == 2 else "alternatives")
        if self.model != "alternatives" and self.options != 2:
            raise InputError(f"The model “{model}” needs 2 options, and “{question.name}” has {self.options}.")
        self.truth, self.chosen = (pd.Index(question.options).get_indexer(rows[name]) for name in ("truth", "value"))
        self.listener, self.clip = (pd.factorize(rows[name], sort=True)[0] for name in ("listener", "clip"))
        self.correct = (self.truth == self.chosen).astype(float)

    def sample(self, at: np.ndarray) -> Sample:
        return Sample(self.correct[at], self.listener[at], self.clip[at])

    def score(self, at: np.ndarray) -> list[Any]:
        """The values of `_FIGURES` and `_TESTS` for the answers at these positions."""
        sample = self.sample(at)
        found = share(sample)
        test = against_chance(self.truth[at], self.chosen[at], sample.listener, sample.clip, self.margin)
        d = self._d_prime(at, found)
        sizes = [len(np.unique(codes)) for codes in (sample.listener, sample.clip)]
        figures = [len(at), found.value, found.low, found.high, d.value, d.low, d.high, *sizes, test.chance]
        return [*figures, test.p, test.p_equivalence]

    def _d_prime(self, at: np.ndarray, found: Estimate) -> Estimate:
        if self.model == "yes-no":
            sides = [at[self.truth[at] == option] for option in (0, 1)]
            return dprime.yes_no(*map(self.sample, sides)) if all(map(len, sides)) else Estimate()
        shares = dprime.finite_share(np.array([found.value, found.low, found.high]) * len(at), len(at))
        return Estimate(*self.from_accuracy(shares).tolist())

    def from_accuracy(self, shares: np.ndarray) -> np.ndarray:
        return dprime.from_accuracy(shares, self.model, self.options) if self.options > 1 else shares * math.nan


def accuracy(question: Question, divisions: Divisions, model: dprime.Model | None, margin: float) -> Accuracy | None:
    """None if no answer to the question can be right or wrong."""
    known = question.rows[question.rows["truth"] != ""]
    if known["abstained"].all():
        return None
    trials = _Trials(question, model, margin)
    by_group = dict(_levels(trials.rows["listener"], divisions.groups))
    by_attribute = {
        name: levels
        for name, levels in _levels(trials.rows["clip"], divisions.attributes)
        if len(levels) > 1 and not _is_truth(levels, trials.truth)
    }
    everyone = {"": {EVERYONE: np.arange(len(trials.rows))}}
    groups = _table(trials, ["grouping", "group"], _flat(everyone | by_group))
    twice = groups["group"].duplicated(keep=False) & (groups["grouping"] != "")
    groups.loc[twice, "group"] = groups["grouping"] + ": " + groups["group"]
    cells = [
        ((*group, *level), both)
        for grouping in by_group
        for attribute in by_attribute
        if len(by_group[grouping]) > 1 and len(by_group[grouping]) * len(by_attribute[attribute]) <= MOST_CELLS
        for group, members in _flat({grouping: by_group[grouping]})
        for level, heard in _flat({attribute: by_attribute[attribute]})
        if len(both := np.intersect1d(members, heard, assume_unique=True))
    ]
    return Accuracy(
        question=question,
        model=trials.model,
        with_abstentions=float((known["value"] == known["truth"]).mean()),
        groups=groups,
        attributes=_table(trials, ["attribute", "level"], _flat(by_attribute)),
        crossed=_table(trials, ["grouping", "group", "attribute", "level"], cells),
        comparisons=_comparisons(trials, [*by_group.items(), *by_attribute.items()]),
        listeners=_listeners(trials, divisions.groups),
        clips=_each(trials, "clip", "listener")
        .assign(truth=trials.rows.groupby("clip")["truth"].first())
        .reset_index(),
        confusion=_confusion(trials, question.options, _flat(everyone | by_group), groups["group"].tolist()),
    )


def _levels(names: pd.Series, labels: pd.DataFrame) -> Iterator[tuple[str, dict[str, np.ndarray]]]:
    """For each column of `labels`, the positions in `names` of each of its values."""
    for title, column in labels.items():
        positions = names.groupby(names.map(column).to_numpy()).indices
        yield str(title), {level: positions[level] for level in sorted(positions, key=natural_key)}


def _is_truth(levels: dict[str, np.ndarray], truth: np.ndarray) -> bool:
    """Whether an attribute only restates the right answer, which the confusion matrix covers."""
    return len(levels) == len(set(truth)) and all(np.ptp(truth[at]) == 0 for at in levels.values())


def _flat(divided: dict[str, dict[str, np.ndarray]]) -> list[tuple[tuple[str, ...], np.ndarray]]:
    return [((title, level), at) for title, levels in divided.items() for level, at in levels.items()]


def _table(trials: _Trials, keys: list[str], subsets: list[tuple[tuple[str, ...], np.ndarray]]) -> pd.DataFrame:
    table = pd.DataFrame([[*key, *trials.score(at)] for key, at in subsets], columns=[*keys, *_FIGURES, *_TESTS])
    family = table[keys[0]] == ""  # everyone is the planned test, and stands alone
    adjusted = {f"{test}_holm": table[test].astype(float).groupby(family).transform(holm) for test in _TESTS}
    return table.assign(**adjusted, model=trials.model)


def _comparisons(trials: _Trials, divided: list[tuple[str, dict[str, np.ndarray]]]) -> pd.DataFrame:
    rows = []
    for title, levels in divided:
        for first, second in combinations(levels if len(levels) <= MOST_COMPARED else (), 2):
            found, p = difference(trials.sample(levels[first]), trials.sample(levels[second]))
            rows.append((title, first, second, found.value, found.low, found.high, p))
    table = pd.DataFrame(rows, columns=["by", "first", "second", "difference", "low", "high", "p"])
    return table.assign(p_holm=holm(table["p"].astype(float)))


def _each(trials: _Trials, unit: str, across: str) -> pd.DataFrame:
    """Accuracy for each listener or clip. Repeats tell little that is new, so they do not narrow the interval."""
    grouped = trials.rows.assign(correct=trials.correct).groupby(unit)
    table = grouped["correct"].agg(n="size", correct="sum", accuracy="mean").astype({"correct": int})
    low, high = wilson(table["accuracy"], grouped[across].nunique())
    return table.assign(low=low, high=high).loc[sorted(table.index, key=natural_key)]


def _listeners(trials: _Trials, groups: pd.DataFrame) -> pd.DataFrame:
    table = _each(trials, "listener", "clip")
    if trials.model == "yes-no":
        sides = pd.Series(trials.correct).groupby([trials.rows["listener"].to_numpy(), trials.truth])
        right, total = (
            side.unstack().reindex(index=table.index, columns=[0, 1]) for side in (sides.sum(), sides.size())
        )
        d_prime = ndtri(dprime.finite_share(right, total)).sum(axis=1)
    else:
        d_prime = trials.from_accuracy(dprime.finite_share(table["correct"], table["n"]))
    table = table.assign(d_prime=d_prime)
    return table.join(groups.rename(columns={name: f"{name}_group" for name in table})).reset_index()


def _confusion(
    trials: _Trials, options: list[str], subsets: list[tuple[tuple[str, ...], np.ndarray]], names: list[str]
) -> pd.DataFrame:
    pairs = pd.MultiIndex.from_product([options, options], names=["truth", "chosen"])
    counts = {
        name: pd.Series(np.bincount(trials.truth[at] * len(options) + trials.chosen[at], minlength=len(pairs)), pairs)
        for name, (_, at) in zip(names, subsets, strict=True)
    }
    table = pd.concat(counts, names=["group"]).rename("n").reset_index()
    return table.assign(share=table["n"] / table.groupby(["group", "truth"])["n"].transform("sum")).dropna()
