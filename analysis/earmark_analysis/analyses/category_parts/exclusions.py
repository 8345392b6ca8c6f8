"""What the exclusion of listeners does to the scales."""

import math
from collections.abc import Mapping

import pandas as pd

from earmark_analysis.analyses.category_parts.scaling import TermScales, scale_tables
from earmark_analysis.analyses.inputs import by_question
from earmark_analysis.analyses.part import Part
from earmark_analysis.report.wording import decimal
from earmark_analysis.stats.cronbach import cronbach_alpha
from earmark_analysis.stats.ratings import listener_scores


def main_figures(answers: pd.DataFrame, terms: Mapping[str, TermScales]) -> dict[str, float]:
    rows = by_question(answers)
    alphas = {term.label: cronbach_alpha(listener_scores(rows[name])).value for name, term in terms.items()}
    spreads = {term.label: term.lead.clips["value"].std() for term in terms.values()}
    figures = {"Cronbach's alpha": alphas, "SD of the clips' scale values": spreads}
    return {f"{figure}, “{label}”": value for figure, values in figures.items() for label, value in values.items()}


def everyone_part(kept: Mapping[str, TermScales], everyone: Mapping[str, TermScales]) -> Part:
    """The scales with the excluded answers restored, and how far they lie from those reported."""
    likeness, shifts = [], []
    for name, term in kept.items():
        fits = {"kept": term.lead, "everyone": everyone[name].fits[term.lead.method]}
        both = pd.DataFrame({who: fit.clips.set_index("clip")["value"] for who, fit in fits.items()}).dropna()
        if len(both) > 2 and (both.std() > 0).all():
            likeness.append(both["kept"].corr(both["everyone"]))
            shifts.append((both["kept"] - both["everyone"]).abs().max())
    findings = []
    if shifts:
        findings.append(
            f"With the excluded answers restored, clips' scale values move by up to {decimal(max(shifts))}, and "
            f"{'every' if len(shifts) > 1 else 'the'} scale correlates with the one reported at r ≥ "
            f"{decimal(math.floor(1000 * min(likeness)) / 1000, 3)}."
        )
    return Part(findings=findings, tables={"scale_all_listeners": scale_tables(everyone)["scale"]})
