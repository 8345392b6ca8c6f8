"""Reliability in plain sentences, and its methods."""

from earmark_analysis.analyses.reliability_parts.results import QuestionReliability
from earmark_analysis.report.wording import count, decimal, estimate, listing
from earmark_analysis.stats.cronbach import FELDT_FILLED, FINISHED, WIDENED

NAMES = {
    "cronbach_alpha": "Cronbach's alpha",
    "icc1": "ICC(1,1)",
    "icc2": "ICC(2,1)",
    "icc3": "ICC(3,1)",
    "icc1k": "ICC(1,k)",
    "icc2k": "ICC(2,k)",
    "icc3k": "ICC(3,k)",
    "krippendorff_alpha": "Krippendorff's alpha",
}


def headline(result: QuestionReliability, noun: str) -> str:
    if result.alpha.defined:
        return f"Over all {result.scores['clip'].nunique():,} {noun}s, Cronbach's alpha is {estimate(result.alpha)}."
    basis = result.estimates[result.basis]
    if not basis.defined and not result.estimates["icc1"].defined:
        return f"Reliability is undefined, as {basis.note}."
    text = f"Cronbach's alpha is undefined, as {result.alpha.note}."
    if result.finishers is not None:
        text += (
            f" Among the {result.finishers['listener'].nunique():,} listeners who rated at least {FINISHED:.0%} of the "
            f"{noun}s, it is {estimate(result.alpha_of_finishers)}."
        )
    if basis.defined:
        text += f" {NAMES[result.basis]} suits this design, and puts the reliability of the means at {estimate(basis)}."
    return text


def panel(result: QuestionReliability, target: float, noun: str) -> str:
    size, goal = result.size, f"A reliability of {target:g}"
    if not result.estimates[result.basis].defined:
        return ""
    if size.needed is None:
        return f"Listeners agree no more than by chance, so no number of them would give a reliability of {target:g}."
    span = "" if size.low is None else f" ({size.low:,} {f'to {size.high:,}' if size.high else 'or more'})"
    each = "" if result.alpha.defined else f" for each {noun}"
    need = f"{goal} needs about {count(size.needed, 'listener')}{span if size.low != size.high else ''}{each}"
    if not size.more:
        return f"{need}, so there are enough."
    return f"{need}: {size.more:,} more" + (
        "." if result.alpha.defined else f" in all, if each rates as many {noun}s as now."
    )


def weakest(result: QuestionReliability) -> str:
    if result.without.empty:
        return ""
    best = result.without.round(12).idxmax()
    if result.without[best] <= result.alpha.value + 1e-9:
        return "Leaving out any one listener does not raise alpha."
    return (
        f"With one listener left out, alpha lies between {decimal(result.without.min(), 3)} and "
        f"{decimal(result.without[best], 3)}; it is highest without “{best}”."
    )


def summary(results: list[QuestionReliability], target: float) -> list[str]:
    """For many questions at once."""
    sentences = []
    for basis in ("cronbach_alpha", "icc2k", "icc1k"):
        found = sorted((r.estimates[basis].value, r.name, r) for r in results if r.basis == basis)
        if defined := [r for *_, r in found if r.estimates[basis].defined]:
            worst, best = (f"{estimate(r.estimates[basis])} for “{r.name}”" for r in (defined[0], defined[-1]))
            span = f"is {best}" if len(defined) == 1 else f"runs from {worst} to {best}"
            lead = "" if basis == "cronbach_alpha" else "Where listeners share too few clips for Cronbach's alpha, "
            sentences.append(f"{lead}{NAMES[basis]} {span}.")
    if undefined := [r.name for r in results if not r.estimates[r.basis].defined]:
        sentences.append(f"Reliability is undefined for {listing(undefined)}; the section on it says why.")
    if short := [r for r in results if r.size.more]:
        most = max(short, key=lambda r: r.size.more or 0)
        sentences.append(
            f"A reliability of {target:g} needs more listeners for {listing([r.name for r in short])}: "
            f"{'about' if len(short) == 1 else 'up to'} {most.size.more:,} more."
        )
    return sentences


def methods(results: list[QuestionReliability], noun: str) -> list[str]:
    sentences = []
    if any((r.scores["ratings"] > 1).any() for r in results):
        sentences.append(
            f"Where a listener rated a {noun} more than once, the pooled SD of those ratings measured their "
            "consistency, and the ratings were then averaged."
        )
    if alphas := [alpha for r in results for alpha in (r.alpha, r.alpha_of_finishers) if alpha.defined]:
        sentences.append(
            f"The reliability of the means is Cronbach's alpha, with listeners as items, {noun}s as cases and Feldt's "
            "95% interval."
        )
        if any(alpha.note for alpha in alphas):
            sentences.append(f"Missing ratings were not imputed: covariances used the {noun}s both listeners rated.")
        if any(WIDENED in alpha.note for alpha in alphas):
            sentences.append(
                f"Where over {1 - FELDT_FILLED:.0%} were missing, the interval was widened by a jackknife over {noun}s."
            )
    if any(r.finishers is not None for r in results):
        sentences.append(
            "Where listeners who stopped early left alpha undefined, it was also computed from those who rated at "
            f"least {FINISHED:.0%} of the {noun}s."
        )
    if with_icc := [r for r in results if r.estimates["icc1"].defined]:
        gaps = (
            "; with gaps, mean squares came from the unbalanced analysis of variance (Henderson's method III), and k "
            f"was the harmonic mean of the listeners per {noun}"
        )
        sentences.append(
            "Intraclass correlations (ICC) and their intervals follow Shrout and Fleiss"
            f"{'' if all(r.complete for r in with_icc) else gaps}."
        )
    if any(r.estimates["krippendorff_alpha"].defined for r in results):
        sentences.append(
            f"Krippendorff's alpha is at the interval level, with limits from a jackknife over listeners and {noun}s."
        )
    if any(r.size.needed for r in results):
        sentences.append("The number of listeners needed comes from the Spearman–Brown formula.")
    return sentences
