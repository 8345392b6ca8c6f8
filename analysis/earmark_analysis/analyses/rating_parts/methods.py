"""The methods paragraphs. A sentence appears only if its step was really taken."""

from importlib.metadata import version

import pandas as pd

from earmark_analysis.analyses.rating_parts.findings import extent
from earmark_analysis.analyses.rating_parts.results import QuestionResult
from earmark_analysis.stats.cronbach import FELDT_FILLED, FINISHED, WIDENED
from earmark_analysis.stats.silverman import RESAMPLES


def paragraphs(results: list[QuestionResult], answers: pd.DataFrame, *, simulated: bool) -> list[str]:
    opening = [extent(results, answers), "Simulated listeners gave some or all of them." if simulated else ""]
    closing = f"The analysis was made with Earmark {version('earmark')}."
    parts = [[*opening, *_means(results), *_reliability(results)], [*_filter(results), *_classes(results), closing]]
    return [" ".join(filter(None, sentences)) for sentences in parts]


def _means(results: list[QuestionResult]) -> list[str]:
    sentences = ["No listener was excluded."]
    if any((result.scores["ratings"] > 1).any() for result in results):
        sentences.append("Where a listener rated a clip more than once, those ratings were averaged first.")
    if any(result.clips["sd"].notna().any() for result in results):
        sentences.append(
            "Each clip is described by the mean over its listeners and, with two or more of them, by the sample "
            "standard deviation (SD) and a 95% confidence interval from Student's t distribution."
        )
    return sentences


def _reliability(results: list[QuestionResult]) -> list[str]:
    sentences = []
    panels = [panel for result in results for panel in (result.everyone, result.finished) if panel]
    if alphas := [alpha for panel in panels for alpha in (panel.before, panel.after) if alpha.defined]:
        sentences.append(
            "The reliability of the means is Cronbach's alpha, with listeners as items, clips as cases and Feldt's "
            "95% interval."
        )
        if any(alpha.note for alpha in alphas):
            sentences.append("Missing ratings were not imputed: covariances used the clips that both listeners rated.")
        if any(WIDENED in alpha.note for alpha in alphas):
            sentences.append(
                f"Where over {1 - FELDT_FILLED:.0%} were missing, the interval was widened by a jackknife over clips."
            )
    if any(result.finished for result in results):
        sentences.append(
            "Where listeners who stopped early left alpha undefined, it was computed from those who rated at least "
            f"{FINISHED:.0%} of the clips."
        )
    if any(result.krippendorff.defined for result in results):
        sentences.append(
            "The agreement of single ratings is Krippendorff's alpha at the interval level, with a 95% interval from "
            "a jackknife over both listeners and clips."
        )
    return sentences


def _filter(results: list[QuestionResult]) -> list[str]:
    filtered = [result for result in results if result.max_sd is not None and result.clips["sd"].notna().any()]
    if not filtered:
        return []
    limits = {result.max_sd for result in results}
    limit = f"{filtered[0].max_sd:g}" if len(limits) == 1 else "their question's limit"
    single = any(result.clips["sd"].isna().any() for result in filtered)
    return [f"Clips with an SD under {limit} were kept{', as were clips with one listener' if single else ''}."]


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
            "first spread at random between their neighbouring possible values.",
        ]
        if len(densities) > 1:
            sentences.append("These p values were corrected over the questions by Holm's method.")
    if any(result.cut is not None and result.given_cut is None for result in results):
        where = "Where no cut was set, the" if any(result.given_cut is not None for result in results) else "The"
        sentences.append(f"{where} deepest minimum of the density was taken as the cut between two classes.")
    if chosen := [f"{result.cut:g} for “{result.name}”" for result in results if result.given_cut is not None]:
        sentences.append(f"The cut between two classes was set at {', '.join(chosen)}.")
    if any(result.cut is not None for result in results):
        sentences.append("Clips with a mean above the cut form the high class; those on or below it, the low class.")
    return sentences
