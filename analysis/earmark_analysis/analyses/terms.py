"""The analysis of marked terms: from a long list of terms to a few that stand for the rest."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from earmark_analysis.analyses.assembly import whole_report
from earmark_analysis.analyses.colouring import Colouring, colouring, listener_colouring
from earmark_analysis.analyses.effects_parts.attributes import clip_attributes
from earmark_analysis.analyses.inputs import named_answers
from earmark_analysis.analyses.part import Part
from earmark_analysis.analyses.registry import register
from earmark_analysis.analyses.term_parts.clustering import cluster_terms, clusters_part
from earmark_analysis.analyses.term_parts.marks import marks
from earmark_analysis.analyses.term_parts.pruning import Limits, pruning_part, term_labels
from earmark_analysis.analyses.term_parts.screening import screen_marks
from earmark_analysis.progress import Progress, silent
from earmark_analysis.report.description import Block, Report, Section, Table
from earmark_analysis.report.wording import count, listing
from earmark_analysis.stats.screening import Decision
from earmark_analysis.stats.term_reduction import OPPOSITE_BELOW, PRUNE_ABOVE


@register("terms")
def analyze_terms(
    answers: pd.DataFrame,
    *,
    clips: pd.DataFrame | None = None,
    title: str = "Listening test: terms",
    terms: Sequence[str] = (),
    labels: Mapping[str, str] | None = None,
    most_frequent: int | None = None,
    clusters: int | None = None,
    prune_above: float = PRUNE_ABOVE,
    opposite_below: float = OPPOSITE_BELOW,
    attribute: str | None = None,
    groups: Sequence[str] | None = None,
    decisions: Mapping[str, Decision] | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Report:
    """Analyse a long table of the terms that listeners marked as suiting each clip.

    Either `value` is a marked term, and is empty where the listener marked none; or `question` is the term, and
    `value` is 1 or 0. `terms` lists all that were offered, and `labels` gives the names to show for them.
    `most_frequent` keeps only that many terms. They are cut into `clusters`, by default as many as the data suggest.
    The clusters' representatives are pruned above r = `prune_above`, and paired as opposites below `opposite_below`.
    Frequencies are also given by the clips' `attribute` and by the first of the listeners' `groups`.
    """
    limits = Limits(prune_above, opposite_below)
    answers = named_answers(answers)
    progress(0, "Counting the marks")
    everyone, unknown = marks(answers, terms or ())
    attributes, warnings = clip_attributes(answers["clip"], clips)
    names = term_labels(everyone.columns.tolist(), labels or {})
    progress(0.2, "Screening the listeners")
    screening, kept = screen_marks(answers, everyone, names, decisions)

    progress(0.5, "Clustering the terms")
    found = cluster_terms(kept, clusters=clusters, most_frequent=most_frequent)
    names = names[found.terms.index]
    basis = "shares of listeners"
    pruning = pruning_part(
        found.matrix, found.representatives, names, limits, noun="representative", merit="frequency", basis=basis
    )
    table = pd.concat([pruning.terms, names.rename("label"), found.terms], axis=1)
    heads = dict(zip(table.loc[found.representatives, "cluster"], found.representatives, strict=True))
    table["similar_to"] = table["similar_to"].where(
        table["representative"], [heads.get(c, "") for c in table["cluster"]]
    )
    table.loc[~table["chosen"] & (table["reason"] == ""), "reason"] = "a similar term is more frequent"
    chosen = names[table["chosen"]].tolist()
    profiles = found.profiles.melt(ignore_index=False, value_name="share").reset_index()
    suggestion = Part(
        findings=[f"Suggested for the next study: {count(len(chosen), 'term')}, {listing(chosen, 20)}."] * bool(chosen),
        tables={"terms": table.reset_index(), "term_profiles": profiles[profiles["share"] > 0].reset_index(drop=True)},
        record={"Clusters": str(clusters or "by silhouette"), "Most frequent terms": str(most_frequent or "all")},
    )
    divisions = {
        "clip": colouring(attributes, attribute, found.profiles),
        "listener": listener_colouring(answers, groups),
    }
    results = [
        suggestion,
        clusters_part(found, table, given=clusters is not None, seed=seed),
        pruning,
        _by_group(kept, names, {level: division for level, division in divisions.items() if division}),
    ]
    progress(1.0, "Analysed")
    design = (
        f"{count(len(everyone.index.unique('listener')), 'listener')} marked which of {count(len(names), 'term')} suit "
        f"{count(len(everyone.index.unique('clip')), 'clip')}, choosing {everyone.sum(axis=1).mean():.1f} terms for a "
        "clip on average."
    )
    warnings += unknown
    return whole_report(
        "terms", title, answers, clips, design=design, results=results, checks=[screening], warnings=warnings, seed=seed
    )


def _by_group(marked: pd.DataFrame, labels: pd.Series, divisions: Mapping[str, Colouring]) -> Part:
    tables = []
    blocks: list[Block] = []
    for level, division in divisions.items():
        shares = marked.groupby(np.asarray(division.groups[marked.index.get_level_values(level)])).mean()
        long = shares.rename_axis("group").melt(ignore_index=False, value_name="share").reset_index()
        tables.append(long.assign(by=division.name)[["by", "group", "term", "share"]])
        rows = [
            (group, ", ".join(f"{labels[term]} ({share:.0%})" for term, share in row[row > 0].nlargest(4).items()))
            for group, row in shares.iterrows()
        ]
        caption = f"The terms marked most often, by the {level}s' “{division.name}”, with their shares of trials."
        blocks.append(Table(caption, pd.DataFrame(rows, columns=["Group", "Terms"]), "term_groups"))
    if not tables:
        return Part()
    return Part(
        sections=[Section("Terms by group", blocks)], tables={"term_groups": pd.concat(tables, ignore_index=True)}
    )
