"""From a table of choices to trials: one spelling for each option, the right answers, and ways to divide them."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from earmark_analysis.analyses.inputs import BOOKKEEPING, comparable, listener_groups, with_attributes
from earmark_analysis.audio.files import natural_key
from earmark_analysis.errors import InputError
from earmark_analysis.report.wording import count, listing
from earmark_analysis.tables.names import fold
from earmark_analysis.tables.numbers import parse_number

MOST_OPTIONS = 200
MOST_LEVELS = 30
"""A column with more values than this divides listeners or clips only if it is asked for."""

ABSTENTIONS = (
    *("familiar", "skip", "skipped", "unsure", "not sure", "don't know", "dont know", "do not know", "can't tell"),
    *("cannot tell", "no idea", "不确定", "不知道", "听不出"),
)


@dataclass(frozen=True)
class Question:
    """`rows` has `listener, clip, value, truth` (empty if there is none) and `abstained`, for each answer given."""

    name: str
    rows: pd.DataFrame
    options: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class Divisions:
    """Labels by listener and by clip, with a column for each way to divide them, and NaN where there is none."""

    groups: pd.DataFrame
    attributes: pd.DataFrame


def as_text(column: pd.Series) -> pd.Series:
    """Empty where missing, and without the `.0` that a column of codes gets from a gap."""
    texts = {
        cell: str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()
        for cell in column.dropna().unique()
    }
    return column.map(texts).astype(object).fillna("").astype(str)


def clip_facts(answers: pd.DataFrame, clips: pd.DataFrame | None) -> tuple[pd.DataFrame, list[str]]:
    """By clip: the clips table's columns, and those of the answers that are constant within each clip. Warnings too."""
    facts = pd.DataFrame({"clip": sorted(answers["clip"].unique(), key=natural_key)})
    warnings: list[str] = []
    if clips is not None:
        facts, warnings = with_attributes(facts, clips.rename(columns=lambda c: "truth" if fold(c) == "truth" else c))
    facts = facts.set_index("clip")
    for name in answers.columns.difference([*BOOKKEEPING, "correct", *facts], sort=False):
        by_clip = answers[name].groupby(answers["clip"])
        if by_clip.nunique().max() == 1 and answers[name].groupby(answers["listener"]).nunique().max() > 1:
            facts[name] = by_clip.first()
    return pd.DataFrame({name: as_text(column) for name, column in facts.items()}, index=facts.index), warnings


def divisions(
    answers: pd.DataFrame, facts: pd.DataFrame, groups: Sequence[str] | None, attribute: str | None
) -> Divisions:
    """The groupings and attributes worth comparing. `attribute`, or else the one with fewest levels, comes first."""
    if attribute is not None and attribute not in facts:
        raise InputError(f"The clips have no attribute “{attribute}”. They have {listing(list(facts), 20) or 'none'}.")
    labels = listener_groups(answers.drop(columns="correct", errors="ignore"), groups)
    facts = facts.where(facts != "")
    found = [name for name in facts if name != "truth" and not name.startswith("simulated_") and _useful(facts[name])]
    found.sort(key=lambda name: (fold(name) != "technique", facts[name].nunique()))
    return Divisions(
        labels[[name for name in labels if groups is not None or name == "group" or _useful(labels[name])]],
        facts[list(dict.fromkeys(filter(None, [attribute, *found])))],
    )


def question(
    name: str, answers: pd.DataFrame, facts: pd.DataFrame, options: Mapping[str, Sequence[str]], skip: Sequence[str]
) -> Question:
    rows = answers[["listener", "clip", "value"]]
    own = "truth" in answers and answers["truth"].ne("").any()
    truth = answers["truth"] if own else rows["clip"].map(facts["truth"]) if "truth" in facts else ""
    rows = rows.assign(truth=truth)
    offered = [str(option) for option in options.get(name, ())]
    typed = [text for column in ("truth", "value") for text in sorted(rows[column].unique(), key=natural_key)]
    spelling = {text: text for text in offered}
    usual = {_key(text): text for text in reversed(offered + typed)}
    spelling |= {text: usual[_key(text)] for text in typed if text not in spelling}
    rows = rows.assign(value=rows["value"].map(spelling), truth=rows["truth"].map(spelling))

    warnings = []
    chosen, right = set(rows["value"].unique()), set(rows["truth"].unique()) - {""}
    if right and right.isdisjoint({*chosen, *offered}):
        warnings.append(
            f"The answers to “{name}” ({listing(sorted(chosen))}) are never among the right answers "
            f"({listing(sorted(right))}), so the question is taken to have none. If it has, write both alike."
        )
        rows, right = rows.assign(truth=""), set()
    skipped = {_key(text) for text in (*skip, *(ABSTENTIONS if right else ()))}
    abstentions = {text for text in {*chosen, *offered} - right if _key(text) in skipped}
    if offered and (strange := chosen - {*offered} - abstentions):
        raise InputError(
            f"{listing(sorted(strange))} is not an option of “{name}”: {listing(offered, 20)}. Correct it."
        )
    every = [
        text for text in dict.fromkeys(offered + sorted(right | chosen, key=natural_key)) if text not in abstentions
    ]
    if len(every) > MOST_OPTIONS:
        raise InputError(f"“{name}” has {len(every):,} different answers; a choice has at most {MOST_OPTIONS} options.")
    if right and not offered and (wrong := chosen - right - abstentions):
        warnings.append(
            f"{listing(sorted(wrong))} is never the right answer to “{name}”, and counts as an option and a mistake. "
            "If it means “no answer”, name it with --skip."
        )
    if right and (unknown := rows.loc[rows["truth"] == "", "clip"].unique().tolist()):
        warnings.append(f"No right answer to “{name}” is given for {count(len(unknown), 'clip')}: {listing(unknown)}.")
    return Question(name, rows.assign(abstained=rows["value"].isin(abstentions)), every, warnings)


def _useful(labels: pd.Series) -> bool:
    return comparable(labels) and labels.nunique() <= MOST_LEVELS


def _key(text: str) -> str | float:
    try:
        return parse_number(text)
    except ValueError:
        return fold(unicodedata.normalize("NFKC", text)).replace("’", "'").replace("_", " ")
