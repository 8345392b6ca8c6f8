"""The SD filter and the two classes in plain sentences, and their methods."""

from earmark_analysis.analyses.part import SIGNIFICANT
from earmark_analysis.analyses.rating_parts.results import QuestionResult
from earmark_analysis.report.wording import count, decimal, estimate, listing, p_value
from earmark_analysis.stats.silverman import RESAMPLES


def sd_filter(result: QuestionResult) -> str:
    if result.settings.max_sd is None:
        return ""
    total, kept = len(result.clips), len(result.kept)
    single = int(result.clips["sd"].isna().sum())
    limit = f"an SD under {result.settings.max_sd:g}"
    if single == total:
        return "No clip was rated by two listeners, so none has an SD or an interval, and all are kept."
    if not kept:
        return f"No clip has {limit}. Set an SD limit that suits this scale."
    if kept == total and not single:
        return f"Every clip has {limit}, so the filter drops none."
    which = " with two or more listeners" if single else ""
    verb = "has" if kept - single == 1 else "have"
    text = f"Of the {count(total - single, 'clip')}{which}, {kept - single:,} {verb} {limit}."
    if single:
        text += f" Also kept: {count(single, 'clip')} with one listener, and so with no SD."
    if kept == total:
        return text + " The filter drops none."
    before, after = result.before.value, result.after.value
    if after.defined:
        who = " for those who finished" * result.of_finishers
        return text + (
            f" On the clips kept, Cronbach's alpha{who} is {estimate(after)}. "
            "Choosing clips by agreement tends to raise alpha, so report the figure for all clips too."
        )
    return text + (f" On the clips kept, alpha is undefined, as {after.note}." if before.defined else "")


def classes(result: QuestionResult) -> str:
    return f"{_modes(result)} {_division(result)}"


def _modes(result: QuestionResult) -> str:
    density = result.density
    if density.modes is None:
        return f"The density of the kept clips' means is undefined, as {density.note}."
    subject = f"At a bandwidth of {density.bandwidth:.2g}, the density of the kept clips' means has"
    p = result.holm_p
    test = f"(Silverman's test, {'Holm-corrected ' * bool(p != density.silverman_p)}{p_value(p)})"
    significant = bool(p <= SIGNIFICANT)
    if density.cut is None:
        detail = "suggests more" if density.flat_p <= SIGNIFICANT else "suggests a flat top, or more modes"
        return f"{subject} one mode{f', though finer detail {detail}' * significant} {test}."
    shape = "two modes, with a minimum" if density.modes == 2 else f"{density.modes} modes, with the deepest minimum"
    verdict = "A single peak is unlikely to give such a dip" if significant else "The dip may be due to chance"
    even = significant and density.flat_p > SIGNIFICANT
    doubt = f", though clips spread evenly along the scale could ({p_value(density.flat_p)})" if even else ""
    return f"{subject} {shape} at {decimal(density.cut)}. {verdict} {test}{doubt}."


def _division(result: QuestionResult) -> str:
    if result.cut is None:
        return "No cut is proposed: to divide the clips into two classes, choose a cut."
    sizes = f"{count(result.class_size('high'), 'clip')} in the high class and {result.class_size('low'):,} in the low"
    if result.settings.cut is None:
        return f"That minimum is proposed as the cut, for you to confirm or move. It puts {sizes}."
    return f"The chosen cut, {result.cut:g}, puts {sizes}."


def summary(results: list[QuestionResult]) -> str:
    """For several questions at once."""
    sentences = []
    if dropped := sum(len(r.clips) - len(r.kept) for r in results):
        total = sum(len(r.clips) for r in results)
        sentences.append(f"The SD filter drops {dropped:,} of the {total:,} pairs of clip and question.")
    if proposed := [r for r in results if r.density.cut is not None]:
        supported = [r.name for r in proposed if r.holm_p <= SIGNIFICANT]
        sentences.append(
            f"The clip means have a dip that could divide two classes for {listing([r.name for r in proposed])}. "
            + (f"Silverman's test supports it for {listing(supported)}." if supported else "It may be due to chance.")
        )
        if even := [r.name for r in proposed if r.name in supported and r.density.flat_p > SIGNIFICANT]:
            sentences.append(f"For {listing(even)}, clips spread evenly along the scale could give that dip too.")
    if chosen := [f"{r.cut:g} for “{r.name}”" for r in results if r.settings.cut is not None]:
        sentences.append(f"The chosen cut is {', '.join(chosen)}.")
    if uncut := [r.name for r in results if r.cut is None]:
        sentences.append(f"No cut is proposed for {listing(uncut)}: to divide the clips into two classes, choose one.")
    return " ".join(sentences)


def methods(results: list[QuestionResult]) -> list[str]:
    return [*_filter(results), *_classes(results)]


def _filter(results: list[QuestionResult]) -> list[str]:
    filtered = [result for result in results if result.settings.max_sd is not None and result.clips["sd"].notna().any()]
    if not filtered:
        return []
    limits = {result.settings.max_sd for result in results}
    limit = f"{filtered[0].settings.max_sd:g}" if len(limits) == 1 else "their question's limit"
    single = any(result.clips["sd"].isna().any() for result in filtered)
    also = ", as were clips with one listener" if single else ""
    return [f"For the division into two classes, clips with an SD under {limit} were kept{also}."]


def _classes(results: list[QuestionResult]) -> list[str]:
    sentences = []
    if densities := [result.density for result in results if result.density.modes is not None]:
        widened = ", widened to bridge the steps of the rating scale where needed" * any(d.widened for d in densities)
        bandwidth = f" ({densities[0].bandwidth:.3g})" if len(densities) == 1 else ""
        sentences += [
            f"The density of the kept clips' means was estimated with a Gaussian kernel and a bandwidth{bandwidth} "
            f"from Scott's rule{widened}. A minimum counted only with a tenth of the clips, and at least two, on each "
            "side.",
            f"One mode was tested against several by Silverman's test, with {RESAMPLES} smoothed bootstrap samples "
            "rescaled to the data's variance and the calibration of Hall and York; means on a discrete scale were "
            "first spread at random between their neighbouring possible values. The same statistic was also compared "
            "with that of uniform samples.",
        ]
        if len(densities) > 1:
            sentences.append("These p values were corrected over the questions by Holm's method.")
    if any(result.cut is not None and result.settings.cut is None for result in results):
        where = "Where no cut was set, the" if any(result.settings.cut is not None for result in results) else "The"
        sentences.append(f"{where} deepest minimum of the density was taken as the cut between two classes.")
    if chosen := [f"{result.cut:g} for “{result.name}”" for result in results if result.settings.cut is not None]:
        sentences.append(f"The cut between two classes was set at {', '.join(chosen)}.")
    if any(result.cut is not None for result in results):
        sentences.append("Clips with a mean above the cut form the high class; those on or below it, the low class.")
    return sentences
