"""The clip attributes and listener groups that ratings are compared by."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from earmark_analysis.analyses.effects_parts.attributes import find_column, leading, usable
from earmark_analysis.errors import InputError
from earmark_analysis.stats.effects import Term


@dataclass(frozen=True)
class Terms:
    """`found` has the leading attribute, `lead`, first. `named` is the model's terms, if they were chosen."""

    found: dict[str, Term]
    lead: str | None
    named: list[str] | None
    warnings: list[str]


def find_terms(
    means: pd.DataFrame,
    attributes: pd.DataFrame,
    listeners: pd.DataFrame,
    item_by: str | None,
    attribute: str | None,
    effects: Sequence[str] | None,
) -> Terms:
    """Every usable attribute and group, led by `attribute` if that is one of them.

    `means` is `question, clip, mean`. `attributes` and `listeners` hold text, by clip and by listener. An attribute
    that only tells the questions apart is no term, and nor is `item_by` where each item has one clip for each question.
    """
    attribute = find_column(attribute, attributes) if attribute else None
    listeners = listeners.rename(columns=lambda name: f"listener's {name}" if name in attributes else name)
    named = effects and [find_column(n, [*attributes, *listeners], "clip attribute or listener group") for n in effects]

    def tells(name: str) -> bool:
        values = means["clip"].map(attributes[name]).groupby(means["question"])
        return values.nunique().max() > 1 and (name != item_by or (values.nunique() < values.count()).any())

    of_clips = usable(
        attributes.loc[means["clip"].unique(), list(filter(tells, attributes))], [attribute or ""], named or ()
    )
    lead = attribute if attribute in of_clips else leading(of_clips, means)
    terms = {name: Term("clip", of_clips[name]) for name in sorted(of_clips, key=lambda name: name != lead)}
    terms |= {name: Term("listener", values) for name, values in usable(listeners, (), named or ()).items()}
    if unusable := [name for name in named or () if name not in terms]:
        raise InputError(
            f"“{unusable[0]}” is neither a number nor a set of groups with several members each, so it has no "
            "effect to estimate. Leave it out."
        )
    warning = f"Means cannot be compared by “{attribute}”: it does not put a question's clips into groups of several."
    warnings = [] if attribute in (None, lead, item_by) else [warning]
    return Terms(terms, lead, None if named is None else list(dict.fromkeys(named)), warnings)
