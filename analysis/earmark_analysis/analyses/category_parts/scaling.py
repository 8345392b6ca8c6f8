"""Each term's three Thurstone scales, and the tables made from them."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from earmark_analysis.analyses.part import stacked
from earmark_analysis.stats.thurstone import CLASSIC, ML, RANDOM, thurstone_classic, thurstone_ml, thurstone_random
from earmark_analysis.stats.thurstone_model import MOST_CATEGORIES, Scale

FEW_RATINGS = 5
"""With fewer listeners than this for the median clip, the random-effect fit leads."""

NAMES = {ML: "maximum likelihood", CLASSIC: "classic", RANDOM: "random effect"}


@dataclass(frozen=True, eq=False)
class TermScales:
    """`categories` are all that were offered, `unused` those that nobody chose. `lead` is the fit to report."""

    label: str
    categories: list[float]
    unused: list[float]
    fits: dict[str, Scale]
    lead: Scale

    @property
    def few(self) -> bool:
        return bool(self.lead.clips["n"].median() < FEW_RATINGS)


def scale_term(label: str, answers: pd.DataFrame, ends: tuple[float, float] | None, *, dispersion: bool) -> TermScales:
    fits = {
        ML: thurstone_ml(answers, dispersion=dispersion),
        CLASSIC: thurstone_classic(answers),
        RANDOM: thurstone_random(answers),
    }
    order = [RANDOM, ML, CLASSIC] if fits[ML].clips["n"].median() < FEW_RATINGS else [ML, RANDOM, CLASSIC]
    lead = next((fits[method] for method in order if fits[method].defined), fits[order[0]])
    used = sorted(answers["value"].dropna().unique().tolist())
    categories = _offered(used, ends)
    return TermScales(label, categories, [category for category in categories if category not in used], fits, lead)


def _offered(used: list[float], ends: tuple[float, float] | None) -> list[float]:
    """Categories in whole numbers are taken to be evenly spaced. Of any others, only those in use are known."""
    known = np.unique([*used, *(ends or ())])
    if len(known) > 1 and (known % 1 == 0).all() and np.ptp(known) < 1e9:
        step = np.gcd.reduce(np.diff(known).astype(int)) if np.ptp(known) >= MOST_CATEGORIES else 1
        if np.ptp(known) / step < MOST_CATEGORIES:
            return np.arange(known[0], known[-1] + 1, step).tolist()
    return known.tolist()


def scale_tables(terms: Mapping[str, TermScales]) -> dict[str, pd.DataFrame]:
    return {"scale": stacked(terms, _values), "boundaries": stacked(terms, _boundaries), "fit": stacked(terms, _fit)}


def _values(term: TermScales) -> pd.DataFrame:
    rows = pd.concat([fit.clips.assign(method=method, lead=fit is term.lead) for method, fit in term.fits.items()])
    return rows[["method", "clip", "value", "low", "high", "n", "dispersion", "placed", "lead"]]


def _boundaries(term: TermScales) -> pd.DataFrame:
    """An unused category has no width, so its two boundaries are one. At an end, its inner boundary is undefined."""
    rows = []
    for method, fit in term.fits.items():
        for below, above in pairwise(term.categories) if fit.defined else ():
            found = [row for row in fit.boundaries.itertuples() if row.below <= below and above <= row.above]
            limits = (found[0].value, found[0].low, found[0].high) if found else (np.nan,) * 3
            rows.append((method, f"{below:g}|{above:g}", *limits))
    table = pd.DataFrame(rows, columns=["method", "boundary", "value", "low", "high"])
    return table.astype(dict.fromkeys(["value", "low", "high"], float))


def _fit(term: TermScales) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "method": method,
            "lead": fit is term.lead,
            "clips": len(fit.clips),
            "placed": int(fit.clips["placed"].sum()),
            "log_likelihood": fit.log_likelihood,
            "discrepancy": fit.discrepancy,
            "r_squared": fit.r_squared,
            "clip_sd": fit.clip_sd,
            "unused_categories": " ".join(f"{category:g}" for category in term.unused),
            "note": fit.note,
        }
        for method, fit in term.fits.items()
    )
