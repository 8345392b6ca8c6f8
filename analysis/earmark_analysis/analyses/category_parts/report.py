"""The Thurstone scales as a part of a report."""

from collections import defaultdict
from collections.abc import Callable, Mapping

import pandas as pd

from earmark_analysis.analyses.category_parts.figures import scale_plot
from earmark_analysis.analyses.category_parts.scaling import FEW_RATINGS, NAMES, TermScales, scale_tables
from earmark_analysis.analyses.colouring import MOST_COLOURED, Colouring
from earmark_analysis.analyses.part import Part
from earmark_analysis.report.description import Block, Section, Table, Text
from earmark_analysis.report.wording import count, decimal, listing
from earmark_analysis.stats.thurstone import CLASSIC, ML, RANDOM
from earmark_analysis.stats.thurstone_random import NODES

MOST_IN_FULL = 3
"""With more terms than this, each gets a low figure and no tables of its own."""
MOST_PLOTS = 40
_UNIT = "The unit is the SD of listeners' judgements of one clip, and 0 is the mean clip."
_FIT = (
    "The discrepancy is the mean gap between observed and fitted cumulative proportions. McFadden's R² is the gain "
    "over a model in which all clips are alike."
)


def scales_part(terms: Mapping[str, TermScales], colouring: Colouring | None, *, dispersion: bool) -> Part:
    tables, brief = scale_tables(terms), len(terms) > MOST_IN_FULL
    scaled = {name: term for name, term in terms.items() if term.lead.defined}
    missing = _once(terms, lambda t: "" if t.lead.defined else f"Thurstone scales are undefined, as {t.lead.note}.")
    findings = [_summary(scaled)] if brief and scaled else [_range(term) for term in scaled.values()]
    findings += _once(scaled, _lead)
    notes = _once(scaled, _unused) + _once(scaled, _undefined) + _once(scaled, lambda t: _placed(t, dispersion, brief))

    blocks: list[Block] = [Text(f"{text} The mean ratings are in tables/clips.csv.", warning=True) for text in missing]
    if scaled:
        blocks += [Text(" ".join([_UNIT, *_once(scaled, _lead), *notes])), _fit_table(scaled, brief=brief)]
    if brief and scaled:
        blocks.append(Text(_legend(scaled, colouring)))
    for name, term in list(scaled.items())[:MOST_PLOTS]:
        blocks.append(scale_plot(name, term, colouring, brief=brief))
        if not brief:
            blocks.append(_boundaries_table(term, tables["boundaries"].query("question == @name")))
    return Part(
        findings=findings + missing,
        sections=[Section("Scales", blocks)],
        methods=_methods(scaled, dispersion=dispersion) if scaled else [],
        tables={name: table for name, table in tables.items() if len(table)},
        record={"Dispersion": "one for each clip" if dispersion else "equal for all clips"},
    )


def _once(terms: Mapping[str, TermScales], say: Callable[[TermScales], str]) -> list[str]:
    """Each different sentence once, with the terms that it is about unless it is about them all."""
    about = defaultdict(list)
    for term in terms.values():
        about[say(term)].append(term.label)
    return [
        text if len(labels) == len(terms) else f"For {listing(labels)}, {text[0].lower()}{text[1:]}"
        for text, labels in about.items()
        if text
    ]


def _range(term: TermScales) -> str:
    clips = term.lead.clips.round(9)
    ends = []
    for value in (clips["value"].min(), clips["value"].max()):
        names = clips.loc[clips["value"] == value, "clip"].tolist()
        ends.append(f"{decimal(value)} ({listing(names) if len(names) <= 2 else count(len(names), 'clip')})")
    margin = decimal((clips["high"] - clips["low"]).median() / 2)
    return f"The scale of “{term.label}” runs from {ends[0]} to {ends[1]}. A typical 95% interval is ±{margin}."


def _summary(terms: Mapping[str, TermScales]) -> str:
    spreads = pd.Series([term.lead.clips["value"].std() for term in terms.values()], [t.label for t in terms.values()])
    margin = pd.concat([(term.lead.clips["high"] - term.lead.clips["low"]) / 2 for term in terms.values()]).median()
    return (
        f"Of the {count(len(terms), 'Thurstone scale')}, “{spreads.idxmax()}” separates the clips most (their SD is "
        f"{decimal(spreads.max())}) and “{spreads.idxmin()}” least ({decimal(spreads.min())}). A typical 95% interval "
        f"is ±{decimal(margin)}."
    )


def _lead(term: TermScales) -> str:
    if term.lead.method == (RANDOM if term.few else ML):
        reason = f"as most clips have under {FEW_RATINGS} ratings and a fixed value for each would stretch the scale"
        return f"The random-effect fit is shown, {reason}." if term.few else ""
    usual = term.fits[RANDOM if term.few else ML]
    return (
        f"The {_fit_name(term.lead.method)} is shown: the {_fit_name(usual.method)} is undefined, as {usual.note}."
        + " With so few ratings, read the values with care." * term.few
    )


def _fit_name(method: str) -> str:
    return f"{NAMES[method].replace(' ', '-')} fit"


def _undefined(term: TermScales) -> str:
    usual = RANDOM if term.few else ML
    others = [fit for fit in term.fits.values() if not fit.defined and fit.method != usual]
    return " ".join(f"The {_fit_name(fit.method)} is undefined, as {fit.note}." for fit in others)


def _unused(term: TermScales) -> str:
    sentences = []
    if term.unused:
        names = ", ".join(f"{category:g}" for category in term.unused).replace("-", "−")
        sentences.append(
            f"Nobody chose categor{'y' if len(term.unused) == 1 else 'ies'} {names}. An unused category has no width "
            "or, at an end, no boundary."
        )
    first, last = term.lead.boundaries["below"].min(), term.lead.boundaries["above"].max()
    if beyond := [f"{c:g}" for c in term.categories if c not in term.unused and not first <= c <= last]:
        sentences.append(
            f"Ratings of {', '.join(beyond)} count in the nearest category that could be scaled, since no clip ties "
            "them to the rest."
        )
    return " ".join(sentences)


def _placed(term: TermScales, dispersion: bool, brief: bool) -> str:
    clips = term.fits[ML].clips
    if not (placed := clips.loc[clips["placed"], "clip"].tolist()):
        return ""
    which = "some clips" if brief else listing(placed) if len(placed) <= 5 else count(len(placed), "clip")
    cause = "hardly vary or lie at the ends" if dispersion else "all lie in an end category"
    return (
        f"The ratings of {which} {cause}, which leaves no finite maximum-likelihood estimate. Such a clip was placed "
        "after the fit and is flagged in tables/scale.csv. At an end, its value and outer limit are conventions."
    )


def _legend(terms: Mapping[str, TermScales], colouring: Colouring | None) -> str:
    text = "Each figure shows scale values, with the categories as numbered bands."
    points = [term for term in terms.values() if len(term.lead.clips) <= MOST_COLOURED]
    if colouring and points:
        text += " Dotted lines are the groups' means."
    if any(term.lead.clips["placed"].any() for term in points):
        text += " Hollow marks are clips placed after the fit."
    if len(terms) > MOST_PLOTS:
        text += f" The first {MOST_PLOTS} terms are drawn."
    return text + " All three fits are in tables/scale.csv, and their boundaries in tables/boundaries.csv."


def _fit_table(terms: Mapping[str, TermScales], *, brief: bool) -> Table:
    rows = pd.DataFrame(
        {
            "Term": term.label,
            "Fit": NAMES[fit.method],
            "SD of clips": fit.clips["value"].std(),
            "Median margin": (fit.clips["high"] - fit.clips["low"]).median() / 2,
            "Discrepancy": fit.discrepancy,
            "McFadden's R²": fit.r_squared,
            "Placed": int(fit.clips["placed"].sum()),
        }
        for term in terms.values()
        for fit in ([term.lead] if brief else term.fits.values())
        if fit.defined
    )
    rows = rows if rows["Placed"].any() else rows.drop(columns="Placed")
    return Table(f"How the scales fit. A margin is half of a 95% interval. {_FIT}", rows, "fit")


def _boundaries_table(term: TermScales, boundaries: pd.DataFrame) -> Table:
    by_method = {method: rows.set_index("boundary") for method, rows in boundaries.groupby("method")}
    lead = by_method.pop(term.lead.method)[["value", "low", "high"]]
    rows = lead.set_axis([NAMES[term.lead.method].capitalize(), "95% low", "95% high"], axis=1)
    rows = rows.assign(**{NAMES[method].capitalize(): other["value"] for method, other in by_method.items()})
    return Table(f"The category boundaries of “{term.label}”.", rows.rename_axis("Boundary").reset_index())


def _methods(terms: Mapping[str, TermScales], *, dispersion: bool) -> list[str]:
    fits = [fit for term in terms.values() for fit in term.fits.values() if fit.defined]
    spread = "a dispersion for each clip" if dispersion else "equal dispersions"
    descriptions = {
        ML: f"by maximum likelihood, as an ordered probit model with shared boundaries and {spread}",
        CLASSIC: "by least squares on the normal deviates of cumulative proportions other than 0 and 1",
        RANDOM: f"with clip values as a normal random effect ({NODES}-point adaptive quadrature, posterior means)",
    }
    done = [text for method, text in descriptions.items() if any(fit.method == method for fit in fits)]
    sentences = [f"Ratings were scaled by Thurstone's method of successive categories: {'; '.join(done)}."]
    sentences += _once(terms, lambda term: f"The {_fit_name(term.lead.method)} is reported.")
    sentences.append(
        "Scales were centred on the mean clip. Their 95% intervals come from a sandwich variance clustered on "
        "listeners, pooled for each clip with the model's variance."
    )
    if any(fit.clips["placed"].any() for fit in fits):
        sentences.append(
            "Clips without a finite estimate took no part in fitting or centring and were then placed by their "
            "likelihood, with a quarter of a rating moved to the next category where all ratings lay at an end."
        )
    return sentences
