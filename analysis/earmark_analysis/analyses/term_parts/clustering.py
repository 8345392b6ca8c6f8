"""How often terms were marked, and their clusters."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from earmark_analysis.analyses.part import Part
from earmark_analysis.analyses.term_parts import figures
from earmark_analysis.errors import InputError
from earmark_analysis.report.description import Block, Section, Table, Text
from earmark_analysis.report.wording import count, listing
from earmark_analysis.stats.proportions import Sample, share
from earmark_analysis.stats.term_reduction import (
    FEWEST_CLIPS,
    LOOSEST_CLUSTER,
    cut_tree,
    term_correlations,
    term_map,
    term_tree,
)

RARE = 0.01
"""A term marked in a smaller share of trials has a profile that is mostly noise, and takes no part."""


@dataclass(frozen=True, eq=False)
class Clusters:
    """`terms` is indexed by term, the most frequent first. `matrix` correlates the clustered ones, in that order.

    Its columns are `trials, share, low, high, cluster, representative, representative_at_half`, and `reason` for a
    term that was not clustered.
    """

    terms: pd.DataFrame
    profiles: pd.DataFrame
    matrix: pd.DataFrame

    @property
    def representatives(self) -> list[str]:
        return self.terms.index[self.terms["representative"]].tolist()


def cluster_terms(marks: pd.DataFrame, *, clusters: int | None, most_frequent: int | None) -> Clusters:
    if most_frequent is not None and most_frequent < 1:
        raise InputError(f"The {most_frequent} most frequent terms cannot be kept. Give 1 or more.")
    terms = _frequencies(marks).sort_values("share", ascending=False, kind="stable")
    profiles = marks[terms.index].groupby(level="clip").mean()
    beyond = np.arange(len(terms)) >= (most_frequent or len(terms))
    terms["reason"] = np.select(
        [~(terms["share"] > 0), terms["share"] < RARE, beyond],
        ["never marked", f"marked in under {RARE:.0%} of trials", f"not among the {most_frequent} most frequent"],
        "",
    )
    matrix = term_correlations(profiles.loc[:, terms["reason"] == ""])
    halved = found = pd.Series(range(len(matrix)), matrix.index)
    if len(matrix) > 1:
        tree = term_tree(matrix)
        found = cut_tree(matrix, tree, clusters)
        halved = cut_tree(matrix, tree, (len(matrix) + 1) // 2)
    terms["cluster"] = (found + 1).astype("Int64")
    terms["representative"] = terms.index.isin(found.drop_duplicates().index)
    terms["representative_at_half"] = terms.index.isin(halved.drop_duplicates().index)
    return Clusters(terms, profiles, matrix)


def _frequencies(marks: pd.DataFrame) -> pd.DataFrame:
    listener, clip = (pd.factorize(marks.index.get_level_values(name))[0] for name in ("listener", "clip"))
    rows = []
    for scores in marks.to_numpy().T:
        asked = ~np.isnan(scores)
        found = share(Sample(scores[asked], listener[asked], clip[asked])) if asked.any() else None
        rows.append((asked.sum(), *((found.value, found.low, found.high) if found else [np.nan] * 3)))
    return pd.DataFrame(rows, marks.columns, ["trials", "share", "low", "high"])


def clusters_part(found: Clusters, terms: pd.DataFrame, *, given: bool, seed: int) -> Part:
    """`terms` is `found.terms` with `label` and `chosen`. `given`: the researcher set the number of clusters."""
    most = terms.head(3)
    frequency = (
        "Marked most often: " + ", ".join(f"“{t.label}” ({t.share:.0%} of trials)" for t in most.itertuples()) + "."
    )
    left_out = [
        f"Left out as {why}: {listing(rows['label'].tolist())}."
        for why, rows in terms[terms["cluster"].isna()].groupby("reason")
    ]
    sections = [Section("Selection frequency", [Text(" ".join([frequency, *left_out])), figures.frequency_plot(terms)])]
    methods = [
        "A term's frequency is the share of trials in which it was marked, with a Wilson interval whose variance was "
        "clustered on both listeners and clips.",
        *(
            f"Terms were left out if {why} ({n:,})."
            for why, n in found.terms["reason"].value_counts().sort_index().items()
            if why
        ),
    ]
    matrix, clustered = found.matrix, terms.loc[found.matrix.index]
    if np.isnan(matrix.to_numpy()[np.triu_indices(len(matrix), 1)]).all():
        why = f"Terms are not clustered: that needs two terms whose shares vary over at least {FEWEST_CLIPS} clips."
        return Part(findings=[frequency, why], sections=sections, methods=methods)

    heads = clustered[clustered["representative"]]
    which = count(len(clustered), "term" if len(clustered) == len(terms) else "remaining term")
    finding = f"The {which} fall into {count(len(heads), 'cluster')}."
    text = f"{finding} Each is represented by its most frequent term."
    if not clustered["representative"].equals(clustered["representative_at_half"]):
        halved = clustered.loc[clustered["representative_at_half"], "label"].tolist()
        text += f" Halving the list instead, whatever the correlations, would keep {listing(halved, 16)}."
    blocks: list[Block] = [Text(text), figures.tree_plot(term_tree(matrix), clustered)]
    rule = (
        "as the researcher chose"
        if given
        else f"the number with the widest mean silhouette among cuts that merged nothing under r = {LOOSEST_CLUSTER:g}"
    )
    methods.append(
        "A term's profile is the share of listeners who marked it for each clip. Profiles were clustered by average "
        f"linkage on 1 − r into {count(len(heads), 'cluster')} ({rule}), each represented by its most frequent term."
    )
    tables = {}
    if len(matrix) > 2:
        space = term_map(matrix, seed=seed)
        blocks.append(figures.map_plot(space, clustered))
        tables["term_map"] = space.coordinates.rename_axis("term").reset_index()
        methods.append("They were mapped in two dimensions by metric scaling (SMACOF) of √(1 − r).")
    blocks.append(_table(clustered))
    return Part(
        findings=[frequency, finding], sections=[*sections, Section("Clusters", blocks)], methods=methods, tables=tables
    )


def _table(terms: pd.DataFrame) -> Table:
    rows = pd.DataFrame(
        {
            "Cluster": number,
            "Representative": members["label"].iloc[0],
            "Marked": f"{members['share'].iloc[0]:.1%}",
            "Other terms": listing(members["label"].iloc[1:].tolist(), 6),
        }
        for number, members in terms.groupby("cluster")
    )
    return Table("The clusters, by the frequency of their representatives.", rows, "terms")
