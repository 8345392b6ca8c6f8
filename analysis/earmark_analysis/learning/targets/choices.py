"""Labels from listeners' choices, and their own attempts at a model's task."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from earmark_analysis.analyses.choice_parts.shares import shares
from earmark_analysis.analyses.choice_parts.trials import Divisions
from earmark_analysis.errors import InputError
from earmark_analysis.learning.examples import Judgements, Target
from earmark_analysis.learning.targets.labels import Labels, left_out
from earmark_analysis.learning.targets.material import canonical
from earmark_analysis.learning.targets.panel import Panel


def choice_labels(panel: Panel, question: str, usable: Collection[str]) -> Labels:
    asked, kept = panel.choices(question)
    rows = asked.rows[~asked.rows["abstained"]]
    if rows.empty:
        raise InputError(f"No answer to “{question}” is a choice, so there are no labels.")
    clips = shares(asked, Divisions(pd.DataFrame(), pd.DataFrame())).clips.set_index("clip")
    tied = clips["most_chosen"] == ""
    table = clips[~tied].rename(columns={"most_chosen": "label"})[["n", "share", "label"]]
    notes = [f"Each label is the option that was chosen most often by {kept.who}.", *kept.notes]
    notes += left_out(clips.index[tied & clips.index.isin(usable)].tolist(), "with a tie")
    rows = rows[rows["clip"].isin(table.index) & rows["clip"].isin(usable)]
    return Labels(table, Target(question, tuple(notes), panel.notice, _one_listener(rows)))


def _one_listener(rows: pd.DataFrame) -> float | None:
    """How often a choice is the one that the clip's other listeners chose most. Where they tie, it gets its share."""
    own = rows.groupby(["clip", "listener", "value"]).size().unstack(fill_value=0)
    others = own.groupby("clip").transform("sum") - own
    most = others.max(axis=1)
    leading = others.eq(most, axis=0)
    credit = (own * leading).sum(axis=1) / leading.sum(axis=1)
    return float(credit[most > 0].sum() / own[most > 0].to_numpy().sum()) if (most > 0).any() else None


def with_judgements(target: Target, labels: pd.Series, panel: Panel) -> Target:
    """Add the answers to the first question whose right answers are these classes, which are by clip."""
    classes = labels.map(canonical)
    for question in panel.questions:
        asked, kept = panel.choices(question, labels)
        rows = asked.rows[~asked.rows["abstained"] & asked.rows["clip"].isin(labels.index)]
        rows = rows[rows["truth"] != ""]
        same = rows["truth"].map(canonical).astype(object) == rows["clip"].map(classes).astype(object)
        if len(rows) and same.all() and rows["value"].isin(rows["truth"]).mean() > 0.5:
            right = (rows["value"] == rows["truth"]).to_numpy()
            note = f"The listeners' accuracy is that of the answers of {kept.who} to “{question}”."
            return replace(
                target,
                notes=(*target.notes, note, *kept.notes),
                notice=panel.notice,
                judgements=Judgements(rows["listener"].to_numpy(), rows["clip"].to_numpy(), right),
            )
    return target
