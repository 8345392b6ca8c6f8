"""The clip attributes and listener groups that ratings are compared by."""

from collections.abc import Sequence

import pandas as pd

from earmark_analysis.analyses.effects_parts.attributes import find_column, leading, usable
from earmark_analysis.errors import InputError
from earmark_analysis.stats.effects import Term


def find_terms(
    means: pd.DataFrame,
    attributes: pd.DataFrame,
    listeners: pd.DataFrame,
    item_by: str | None,
    attribute: str | None,
    effects: Sequence[str] | None,
) -> tuple[dict[str, Term], str | None, list[str] | None]:
    """The terms, with the leading attribute first; that attribute's name; and `effects` as the terms spell them.

    `means` is `question, clip, mean`. `attributes` and `listeners` hold text, by clip and by listener. An attribute
    that only tells the questions apart is no term, and nor is `item_by` where each item has one clip for each question.
    """
    attribute = find_column(attribute, attributes) if attribute else None
    listeners = listeners.rename(columns=lambda name: f"listener's {name}" if name in attributes else name)
    named = effects and [find_column(n, [*attributes, *listeners], "clip attribute or listener group") for n in effects]

    def tells(name: str) -> bool:
        values = means["clip"].map(attributes[name]).groupby(means["question"])
        return values.nunique().max() > 1 and (name != item_by or (values.nunique() < values.count()).any())

    of_clips = usable(attributes.loc[means["clip"].unique(), list(filter(tells, attributes))], [attribute or ""])
    lead = attribute if attribute in of_clips else leading(of_clips, means)
    terms = {name: Term("clip", of_clips[name]) for name in sorted(of_clips, key=lambda name: name != lead)}
    terms |= {name: Term("listener", values) for name, values in usable(listeners).items()}
    if unusable := [name for name in named or () if name not in terms]:
        raise InputError(
            f"“{unusable[0]}” is neither a number nor a set of groups with several members each, so it has no "
            "effect to estimate. Leave it out."
        )
    return terms, lead, None if named is None else list(dict.fromkeys(named))
