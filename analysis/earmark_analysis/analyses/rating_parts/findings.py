"""The results in plain sentences."""

import pandas as pd

from earmark_analysis.analyses.rating_parts.results import SIGNIFICANT, QuestionResult
from earmark_analysis.report.wording import count, decimal, estimate, listing, p_value
from earmark_analysis.stats.cronbach import FINISHED

MOST_IN_FULL = 3
"""With more questions than this, the report opens with a summary and gives each question less room."""


def findings(results: list[QuestionResult], answers: pd.DataFrame) -> list[str]:
    if len(results) > MOST_IN_FULL:
        return [extent(results, answers), *_summary(results)]
    sentences = [extent(results, answers)]
    for result in results:
        lead = f"“{result.name}”: " if len(results) > 1 else ""
        parts = [means(result)] if len(results) == 1 else []
        sentences += [lead + part for part in (*parts, reliability(result), sd_filter(result), classes(result)) if part]
    return sentences


def extent(results: list[QuestionResult], answers: pd.DataFrame) -> str:
    given = answers.dropna(subset="value")
    topic = f"for “{results[0].name}”" if len(results) == 1 else f"on {len(results)} questions"
    empty = len(answers) - len(given)
    return (
        f"{count(given['listener'].nunique(), 'listener')} gave {count(len(given), 'rating')} of "
        f"{count(given['clip'].nunique(), 'clip')} {topic}."
        + (f" Left out, and not filled in: {count(empty, 'empty answer')}." if empty else "")
    )


def means(result: QuestionResult) -> str:
    clips = result.clips
    fewest, most = clips["n"].min(), clips["n"].max()
    each = count(most, "listener") if fewest == most else f"{fewest:,} to {most:,} listeners"
    lowest, highest = decimal(clips["mean"].min()), decimal(clips["mean"].max())
    if lowest == highest:
        return f"Every clip's mean is {lowest}, from {each}."
    return f"The clips' means run from {lowest} to {highest}, each from {each}."


def reliability(result: QuestionResult) -> str:
    alpha, agreement = result.everyone.before, result.krippendorff
    if alpha.defined:
        return f"Over all {len(result.clips):,} clips, Cronbach's alpha is {estimate(alpha)}."
    text = f"Cronbach's alpha is undefined, as {alpha.note}. "
    if result.finished:
        text += (
            f"Among the {result.finished.listeners_before:,} listeners who rated at least {FINISHED:.0%} of the clips, "
            f"it is {estimate(result.finished.before)}. "
        )
    if not agreement.defined:
        return text + f"Krippendorff's alpha is undefined too, as {agreement.note}."
    return text + (
        f"Krippendorff's alpha, which suits any design, is {estimate(agreement)}. "
        "It measures the agreement of single ratings, not the reliability of their mean."
    )


def sd_filter(result: QuestionResult) -> str:
    if result.max_sd is None:
        return ""
    total, kept = len(result.clips), len(result.kept)
    single = int(result.clips["sd"].isna().sum())
    limit = f"an SD under {result.max_sd:g}"
    if single == total:
        return "No clip was rated by two listeners, so none has an SD or an interval, and all are kept."
    if not kept:
        return f"No clip has {limit}. Set an SD limit that suits this scale."
    which = " with two or more listeners" if single else ""
    verb = "has" if kept - single == 1 else "have"
    text = f"Of the {count(total - single, 'clip')}{which}, {kept - single:,} {verb} {limit}."
    if single:
        text += f" Also kept: {count(single, 'clip')} with one listener, and so with no SD."
    if kept == total:
        return text + " The filter drops none."
    panel, who = (result.finished, " for those who finished") if result.finished else (result.everyone, "")
    if panel.after.defined:
        return text + (
            f" On the clips kept, Cronbach's alpha{who} is {estimate(panel.after)}. "
            "Choosing clips by agreement tends to raise alpha, so report the figure for all clips too."
        )
    return text + (f" On the clips kept, alpha is undefined, as {panel.after.note}." if panel.before.defined else "")


def classes(result: QuestionResult) -> str:
    return f"{_modes(result)} {_division(result)}"


def _modes(result: QuestionResult) -> str:
    density = result.density
    if density.modes is None:
        return f"The density of the kept clips' means is undefined, as {density.note}."
    subject = f"At a bandwidth of {density.bandwidth:.2g}, the density of the kept clips' means has"
    p = density.silverman_p if result.holm_p is None else result.holm_p
    test = f"(Silverman's test, {'' if result.holm_p is None else 'Holm-corrected '}{p_value(p)})"
    significant = p <= SIGNIFICANT
    if density.cut is None:
        return f"{subject} one mode" + (f", though finer detail suggests more {test}." if significant else f" {test}.")
    shape = "two modes, with a minimum" if density.modes == 2 else f"{density.modes} modes, with the deepest minimum"
    verdict = "A single peak is unlikely to give such a dip" if significant else "The dip may be due to chance"
    return f"{subject} {shape} at {decimal(density.cut)}. {verdict} {test}."


def _division(result: QuestionResult) -> str:
    if result.cut is None:
        return "No cut is proposed: to divide the clips into two classes, choose a cut."
    sizes = f"{count(result.class_size('high'), 'clip')} in the high class and {result.class_size('low'):,} in the low"
    if result.given_cut is None:
        return f"That minimum is proposed as the cut, for you to confirm or move. It puts {sizes}."
    return f"The chosen cut, {result.cut:g}, puts {sizes}."


def _summary(results: list[QuestionResult]) -> list[str]:
    sentences = []
    if defined := sorted((r for r in results if r.everyone.before.defined), key=lambda r: r.everyone.before.value):
        worst, best = (f"{estimate(r.everyone.before)} for “{r.name}”" for r in (defined[0], defined[-1]))
        span = f"is {best}" if len(defined) == 1 else f"runs from {worst} to {best}"
        sentences.append(f"Over all clips, Cronbach's alpha {span}.")
    if undefined := [r.name for r in results if not r.everyone.before.defined]:
        sentences.append(f"Cronbach's alpha is undefined for {listing(undefined)}; each question's section says why.")
    if dropped := sum(len(r.clips) - len(r.kept) for r in results):
        total = sum(len(r.clips) for r in results)
        sentences.append(f"The SD filter drops {dropped:,} of the {total:,} pairs of clip and question.")
    if proposed := [r.name for r in results if r.density.cut is not None]:
        supported = sum((r.holm_p or r.density.silverman_p) <= SIGNIFICANT for r in results if r.name in proposed)
        sentences.append(
            f"The density of clip means has a dip that could divide two classes for {listing(proposed)}. "
            f"After Holm's correction, Silverman's test supports {supported or 'none'} of those dips at the 5% level."
        )
    if uncut := [r.name for r in results if r.cut is None]:
        sentences.append(f"No cut is proposed for {listing(uncut)}: to divide those into two classes, choose a cut.")
    return sentences
