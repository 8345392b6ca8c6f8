"""What is compared: the clips themselves, or items, such as pianos, that have a clip for each register."""

from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from earmark_analysis.analyses.effects_parts.attributes import find_column
from earmark_analysis.analyses.inputs import in_order
from earmark_analysis.errors import InputError
from earmark_analysis.report.wording import listing
from earmark_analysis.tables.names import fold


@dataclass(frozen=True)
class Items:
    """`attribute` names the items; None means the clips. `facet` is an attribute that stands in for the question."""

    attribute: str | None = None
    facet: str | None = None

    @property
    def noun(self) -> str:
        return self.attribute or "clip"

    def scores(self, ratings: pd.DataFrame, attributes: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """`clip, listener, value` by question, with the item in `clip`. A listener's clips of one item are averaged."""
        if self.facet:
            ratings = ratings.assign(question=ratings["clip"].map(attributes[self.facet]))
        if self.attribute:
            items = ratings["clip"].map(attributes[self.attribute])
            ratings = ratings.groupby(["question", items, "listener"])["value"].mean().reset_index()
        questions = dict(list(ratings.groupby("question")))
        return {question: questions[question] for question in in_order(questions)}


def leading_question(questions: Collection[str]) -> str:
    return next((question for question in questions if fold(question) == "overall"), next(iter(questions)))


def find_items(rated: pd.DataFrame, attributes: pd.DataFrame, item_by: str | None) -> Items:
    """`rated` lists each `question, clip` once, and `attributes` is text, by clip.

    Unless `item_by` names it, an attribute names the items if it has one clip for each value and question, while the
    questions have clips of their own. With only one question, the values of an attribute `register` count as questions.
    """
    single = rated["question"].nunique() == 1
    facet = next((name for name in attributes if fold(name) == "register"), None) if single else None
    if facet and (attributes[facet].hasnans or attributes[facet].nunique() < 2):
        facet = None
    if item_by:
        name = find_column(item_by, attributes)
        if lacking := sorted(set(rated["clip"]) & set(attributes.index[attributes[name].isna()])):
            raise InputError(f"The clips table gives no “{name}” for {listing(lacking)}. Fill it in.")
        return Items(name, facet if facet != name else None)

    questions = rated["clip"].map(attributes[facet]) if facet else rated["question"]
    fits = []
    for name in [name for name in attributes if not name.startswith("simulated_")]:
        items = rated["clip"].map(attributes[name])
        shared = not items.hasnans and 2 <= items.nunique() <= rated["clip"].nunique() / 2
        if shared and not pd.MultiIndex.from_arrays([questions, items]).has_duplicates:
            fits.append(name)
    fits = [name for name in attributes if fold(name) == "piano" and facet and not attributes[name].hasnans] or fits
    return Items(fits[0], facet) if fits else Items()
