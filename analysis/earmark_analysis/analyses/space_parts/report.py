"""A fitted space in sentences, tables and figures."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import pandas as pd

from earmark_analysis.analyses.colouring import Colouring
from earmark_analysis.analyses.space_parts import figures
from earmark_analysis.analyses.space_parts.fitting import Fit
from earmark_analysis.audio.sound import Sound
from earmark_analysis.report.description import Block, Table
from earmark_analysis.report.wording import count, decimal, shorten

CLOSELY = 0.7
"""A variable names a dimension if it correlates with it this strongly: they then share half of their variance."""
POOR_STRESS = 0.2
MOST_ATTRIBUTES = 12
MOST_LISTED = 40


@dataclass(frozen=True)
class Dressing:
    """What a space is shown with: the terms' labels, the colours of clips and of listeners, and the clips' sounds."""

    clips: Colouring | None
    listeners: Colouring | None
    audio: Callable[[str], Sound] | None
    labels: Mapping[str, str] = field(default_factory=dict)


def findings(subject: str, fit: Fit, labels: Mapping[str, str]) -> list[str]:
    size, stress = len(fit.dimensions), fit.space.stress
    text = (
        f"{subject} holds {count(len(fit.space.coordinates), 'clip')} in {count(size, 'dimension')}, with a stress of "
        f"{decimal(stress, 3)}"
    )
    others = [f"{decimal(fit.stress[n], 3)} in {n}" for n in (size - 1, size + 1) if n in fit.stress.index]
    text += f" ({', '.join(others)})." if others else "."
    if fit.judgements < 2 * (fit.space.coordinates.size + fit.space.weights.size - 2 * size):
        text += " There are too few distances to pin down so many coordinates, so a low stress says little."
    elif stress > POOR_STRESS:
        noise = ", as is usual for single listeners' distances" * fit.individual
        text += f" That is a loose fit{noise}: trust the broad layout, not close neighbours."
    meanings = []
    for number, poles in enumerate(_poles(fit, labels), 1):
        if ends := [f"{'rises' if r > 0 else 'falls'} with “{name}” (r = {decimal(r)})" for name, r in poles]:
            meanings.append(f"Dimension {number} {' and '.join(ends)}.")
    if meanings and len(meanings) < size:
        meanings.append(f"No other dimension has a correlation of {CLOSELY:g} or stronger.")
    return list(filter(None, [text, " ".join(meanings), _differences(fit)]))


def _differences(fit: Fit) -> str:
    """The third dimension and those after it are narrow, so their weights are mostly noise."""
    if not fit.individual or len(fit.dimensions) < 2:
        return ""
    weights = fit.space.weights.iloc[:, :2]
    shares = (weights["dim2"] / weights.sum(axis=1)).round(9)
    if shares.max() - shares.min() < 0.01:
        return "The listeners weight dimensions 1 and 2 alike, so the directions of those axes mean little."
    first, second = (
        f"“{name}” ({decimal(weights.at[name, 'dim1'])} and {decimal(weights.at[name, 'dim2'])})"
        for name in (shares.idxmin(), shares.idxmax())
    )
    return f"Listeners' weights for dimensions 1 and 2, which average 1, differ most between {first} and {second}."


def _poles(fit: Fit, labels: Mapping[str, str]) -> list[list[tuple[str, float]]]:
    """For each dimension, the closest variable at each end. Terms come before attributes, which must beat chance."""
    r = fit.correlations
    close = r[(r["r"].abs() >= CLOSELY) & ~(r["low"] * r["high"] <= 0)]
    poles = []
    for dimension in fit.dimensions:
        rows = close[close["dimension"] == dimension].sort_values("r", ascending=False, kind="stable")
        if (rows["kind"] == "term").any():
            rows = rows[rows["kind"] == "term"].assign(variable=lambda t: [labels.get(v, v) for v in t["variable"]])
        ends = pd.concat([rows[rows["r"] > 0].head(1), rows[rows["r"] < 0].tail(1)])
        poles.append(list(zip(ends["variable"], ends["r"], strict=True)))
    return poles


def blocks(
    name: str, subject: str, fit: Fit, dressing: Dressing, curves: Mapping[str, pd.Series], *, brief: bool = False
) -> list[Block]:
    titles = []
    for number, poles in enumerate(_poles(fit, dressing.labels), 1):
        ends = ", ".join(("+" if r > 0 else "−") + shorten(variable, 16) for variable, r in poles)
        titles.append(f"Dimension {number} ({ends})" if ends else f"Dimension {number}")
    found: list[Block] = []
    if len(titles) > 2 or dressing.audio or len(titles) == 1:
        found.append(figures.space_block(name, subject, fit, titles, dressing.clips, dressing.audio))
    if len(titles) > 1 and not (brief and found):
        found.append(figures.plane_plot(name, subject, fit, titles, dressing.clips))
    if not brief:
        found.append(figures.fit_plot(name, fit, curves, dressing.listeners))
        found += _correlations(fit, dressing.labels)
    if fit.individual and not brief:
        found += _weights(fit)
    return found


def _correlations(fit: Fit, labels: Mapping[str, str]) -> list[Table]:
    tables = []
    for kind, rows in fit.correlations.groupby("kind", sort=False):
        r = rows.pivot(index="variable", columns="dimension", values="r").dropna(how="all")
        strongest = r.abs().max(axis=1).nlargest(MOST_LISTED if kind == "term" else MOST_ATTRIBUTES).index
        shown = r.loc[strongest].assign(closest=r.abs().idxmax(axis=1)).sort_values("closest", kind="stable")
        shown = shown.drop(columns="closest").round(3).rename(index=labels if kind == "term" else {}, columns=_heading)
        what = "the terms' mean ratings" if kind == "term" else "the clips' numeric attributes"
        caption = f"Pearson's r between the dimensions and {what}."
        if len(shown) < len(r):
            caption += f" These are the strongest {len(shown)} of {len(r):,}, so chance inflates them."
        tables.append(Table(caption, shown.rename_axis(str(kind).capitalize()).reset_index(), "space_correlations"))
    return tables


def _weights(fit: Fit) -> list[Block]:
    rows = (
        fit.space.weights.mask(fit.space.weights < 5e-4, 0)
        .assign(Stress=fit.space.listener_stress)
        .sort_values("Stress", ascending=False, kind="stable")
    )
    caption = "Each listener's weights and stress, with the worst fit first. A high weight stretches a dimension."
    if len(rows) > MOST_LISTED / 2:
        caption = "The five listeners whom the space fits worst. Everyone's weights are in tables/weights.csv."
        rows = rows.head(5)
    return [Table(caption, rows.rename(columns=_heading).rename_axis("Listener").reset_index())]


def _heading(column: str) -> str:
    return column.replace("dim", "Dimension ")


def methods(fits: list[Fit]) -> list[str]:
    sizes = sorted({len(found.dimensions) for found in fits})
    size = count(sizes[0], "dimension") if len(sizes) == 1 else f"{sizes[0]} to {sizes[-1]} dimensions"
    individual = any(found.individual for found in fits)
    model = "individual differences scaling (INDSCAL)" if individual else "metric multidimensional scaling"
    starts = sorted({found.space.starts for found in fits})
    sentences = [
        f"A space of {size} was fitted by {model} at the ratio level, minimising stress with SMACOF from "
        f"{'at least ' * (len(starts) > 1)}{count(starts[0], 'starting configuration')}."
    ]
    if individual:
        sentences.append(
            "Each listener's distances were scaled to a mean square of 1, and the group space so that each "
            "dimension's weights average 1."
        )
    if not all(found.individual for found in fits):
        sentences.append(f"{'Spaces from one matrix were' if individual else 'It was'} rotated to principal axes.")
    most = max(len(found.stress) for found in fits)
    sentences.append(f"Kruskal's stress-1 was computed for up to {count(most, 'dimension')}.")
    if any(len(found.correlations) for found in fits):
        kinds = {"term": "the terms' mean ratings", "attribute": "the clips' numeric attributes"}
        present = [text for kind, text in kinds.items() if any((f.correlations["kind"] == kind).any() for f in fits)]
        sentences.append(f"Dimensions were described by their Pearson correlations with {' and '.join(present)}.")
    return sentences
