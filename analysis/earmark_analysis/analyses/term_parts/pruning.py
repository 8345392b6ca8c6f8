"""The terms' correlations, the pruning of near-synonyms, and opposite pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from earmark_analysis.analyses.part import Part
from earmark_analysis.analyses.term_parts.figures import MOST_NAMED, matrix_plot
from earmark_analysis.errors import InputError
from earmark_analysis.report.description import Block, Section, Table, Text
from earmark_analysis.report.wording import count, decimal, listing
from earmark_analysis.stats.term_reduction import FEWEST_CLIPS, opposite_pairs, prune


@dataclass(frozen=True)
class Limits:
    prune_above: float
    opposite_below: float

    def __post_init__(self) -> None:
        if not 0 < self.prune_above <= 1:
            raise InputError(f"Terms cannot be pruned above r = {self.prune_above:g}. Give a limit from 0 to 1.")
        if not -1 <= self.opposite_below < 0:
            raise InputError(f"Terms are not opposite under r = {self.opposite_below:g}. Give a limit from −1 to 0.")


@dataclass(frozen=True, kw_only=True)
class Pruning(Part):
    """`terms` is indexed by term, with `chosen, similar_to, opposite, opposite_r`."""

    terms: pd.DataFrame


def term_labels(terms: Sequence[str], labels: Mapping[str, str]) -> pd.Series:
    """The name to show for each term. Terms that share a label are told apart by their own names."""
    shown = pd.Series([labels.get(term) or term for term in terms], pd.Index(terms, name="term"))
    return shown.mask(shown.duplicated(keep=False), shown + " (" + shown.index + ")")


def pruning_part(
    matrix: pd.DataFrame,
    preferred: Sequence[str],
    labels: pd.Series,
    limits: Limits,
    *,
    noun: str,
    merit: str,
    basis: str,
) -> Pruning:
    """Prune the terms in `preferred`, which is in order of `merit`. `matrix` may hold other terms too.

    `noun` is what the sentences call the terms, and `basis` is what was correlated over the clips.
    """
    dropped = prune(matrix, preferred, limits.prune_above)
    chosen = [term for term in preferred if term not in dropped]
    pairs = opposite_pairs(matrix.loc[chosen, chosen], limits.opposite_below)
    both_ways = [*pairs, *((second, first, r) for first, second, r in pairs)]
    terms = pd.DataFrame(
        {
            "chosen": labels.index.isin(chosen),
            "similar_to": [dropped.get(term, "") for term in labels.index],
            "opposite": pd.Series({term: other for term, other, _ in both_ways}, dtype=object),
            "opposite_r": pd.Series({term: r for term, _, r in both_ways}, dtype=float),
        },
        labels.index,
    ).fillna({"opposite": ""})
    first, second = np.triu_indices(len(matrix), 1)
    correlations = pd.DataFrame(
        {"term": matrix.index[first], "other": matrix.index[second], "r": matrix.to_numpy()[first, second]}
    )
    tables = {"term_correlations": correlations} if len(correlations) else {}
    shown = matrix.index.tolist() if len(matrix) <= MOST_NAMED else list(preferred)[:MOST_NAMED]
    among = matrix.loc[shown, shown]
    if len(shown) < 2:
        return Pruning(terms=terms, tables=tables)
    if np.isnan(among.to_numpy()[np.triu_indices(len(shown), 1)]).all():
        why = f"The terms' correlations are undefined: each needs {FEWEST_CLIPS} clips that vary on both terms."
        return Pruning(terms=terms, tables=tables, sections=[Section("Similar and opposite terms", [Text(why)])])

    findings = [
        _pruned(preferred, dropped, labels, limits, noun),
        _paired(pairs, matrix.loc[chosen, chosen], labels, limits),
    ]
    subject = "the terms" if len(shown) == len(matrix) else f"the first {count(len(shown), noun)}"
    blocks: list[Block] = [
        Text(" ".join([*filter(None, findings), "This is a suggestion, for you to edit."])),
        matrix_plot(among, labels, chosen, subject),
    ]
    if dropped:
        rows = [(labels[term], labels[kept], matrix.at[term, kept]) for term, kept in dropped.items()]
        blocks.append(
            Table("The pruned terms.", pd.DataFrame(rows, columns=["Term", "Closest kept term", "r"]), "terms")
        )
    if pairs:
        rows = [(labels[term], labels[other], r) for term, other, r in pairs]
        blocks.append(Table("The opposite pairs.", pd.DataFrame(rows, columns=["Term", "Opposite", "r"]), "terms"))
    method = (
        f"The {noun}s were compared by Pearson's r between their {basis} over clips. In order of {merit}, a term was "
        f"dropped if it correlated above {limits.prune_above:g} with one already kept. Kept terms that correlated "
        f"below {decimal(limits.opposite_below)} were paired as opposites, starting from the most negative r."
    )
    return Pruning(
        terms=terms,
        findings=list(filter(None, findings)),
        sections=[Section("Similar and opposite terms", blocks)],
        methods=[method],
        tables=tables,
        record={"Pruning above": f"{limits.prune_above:g}", "Opposites below": f"{limits.opposite_below:g}"},
    )


def _pruned(preferred: Sequence[str], dropped: dict[str, str], labels: pd.Series, limits: Limits, noun: str) -> str:
    if len(preferred) < 2:
        return ""
    if not dropped:
        return f"No two of the {count(len(preferred), noun)} correlate above {limits.prune_above:g}, so none is pruned."
    return (
        f"Pruning correlations above {limits.prune_above:g} leaves {len(preferred) - len(dropped):,} of the "
        f"{count(len(preferred), noun)}. It drops {listing(labels[list(dropped)].tolist(), 8)}."
    )


def _paired(pairs: list[tuple[str, str, float]], matrix: pd.DataFrame, labels: pd.Series, limits: Limits) -> str:
    def named(first: str, second: str, r: float) -> str:
        return f"“{labels[first]}” and “{labels[second]}” (r = {decimal(r)})"

    if pairs:
        first = "; ".join(named(*pair) for pair in pairs[:5])
        more = f"; and {len(pairs) - 5:,} more" * (len(pairs) > 5)
        return f"The kept terms hold {count(len(pairs), 'opposite pair')}: {first}{more}."
    if len(matrix) < 2:
        return ""
    nearest = "".join(f" The nearest are {named(*pair)}." for pair in opposite_pairs(matrix, 0)[:1])
    return f"No two kept terms correlate below {decimal(limits.opposite_below)}, so none are opposites.{nearest}"
