"""What can be said of any choice, with or without a right answer: how often each option is chosen, and agreement."""

from dataclasses import dataclass

import pandas as pd

from earmark_analysis.analyses.choice_parts.trials import Divisions, Question
from earmark_analysis.audio.files import natural_key
from earmark_analysis.stats.estimate import Estimate
from earmark_analysis.stats.fleiss import fleiss_kappa
from earmark_analysis.stats.proportions import Sample, share

MOST_INTERVALS = 600
"""Options are counted within groups and attributes while that makes no more rows than this."""


@dataclass(frozen=True)
class Shares:
    """`options` begins with everyone's shares. `clips` has each clip's most chosen option, empty on a tie."""

    question: Question
    options: pd.DataFrame
    clips: pd.DataFrame
    votes: pd.DataFrame
    kappa: Estimate
    repeats: pd.DataFrame


def shares(question: Question, divisions: Divisions) -> Shares:
    rows = question.rows[~question.rows["abstained"]]
    votes = rows.groupby(["clip", "value"]).size().rename("n").reset_index().rename(columns={"value": "option"})
    votes["share"] = votes["n"] / votes.groupby("clip")["n"].transform("sum")
    return Shares(
        question,
        _options(rows, question.options, divisions),
        _winners(votes),
        votes,
        fleiss_kappa(rows),
        _repeats(rows),
    )


def _options(rows: pd.DataFrame, options: list[str], divisions: Divisions) -> pd.DataFrame:
    listener, clip = (pd.factorize(rows[name], sort=True)[0] for name in ("listener", "clip"))
    chosen = pd.Index(options).get_indexer(rows["value"])
    labels = [("", pd.Series("all", index=rows.index))]
    for key, table in (("listener", divisions.groups), ("clip", divisions.attributes)):
        labels += [(str(title), rows[key].map(column)) for title, column in table.items()]
    found = []
    for title, label in labels:
        levels = label.groupby(label.to_numpy()).indices
        for level in sorted(levels, key=natural_key) if len(levels) * len(options) <= MOST_INTERVALS else ():
            at = levels[level]
            for code, option in enumerate(options):
                score = (chosen[at] == code).astype(float)
                part = share(Sample(score, listener[at], clip[at]))
                found.append((title, level, option, int(score.sum()), part.value, part.low, part.high))
    return pd.DataFrame(found, columns=["by", "level", "option", "n", "share", "low", "high"])


def _winners(votes: pd.DataFrame) -> pd.DataFrame:
    by_clip = votes.groupby("clip")["n"]
    top = votes[votes["n"] == by_clip.transform("max")].groupby("clip")
    chosen = top["option"].first().where(top.size() == 1, "")
    table = pd.DataFrame({"n": by_clip.sum(), "most_chosen": chosen, "share": top["share"].first()})
    return table.loc[sorted(table.index, key=natural_key)].reset_index()


def _repeats(rows: pd.DataFrame) -> pd.DataFrame:
    """For each listener who heard clips again: how many, and the share of them on which they always chose alike."""
    again = rows[rows.duplicated(["listener", "clip"], keep=False)]
    alike = again.groupby(["listener", "clip"])["value"].nunique().eq(1)
    return alike.groupby("listener").agg(clips="size", same_choice="mean").reset_index()
