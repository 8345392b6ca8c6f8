"""Everything that is computed for one question."""

from dataclasses import dataclass, replace

import pandas as pd

from earmark_analysis.errors import InputError
from earmark_analysis.stats.classes import above, check_limits, listener_accuracy, under_limit
from earmark_analysis.stats.cronbach import cronbach_alpha, finished_listeners
from earmark_analysis.stats.density import Density, density_of_means
from earmark_analysis.stats.estimate import Estimate
from earmark_analysis.stats.holm import holm
from earmark_analysis.stats.krippendorff import krippendorff_alpha
from earmark_analysis.stats.ratings import clip_means, listener_scores, scale_step

SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Panel:
    """Cronbach's alpha for some listeners, over all the clips that they rated and over those that the filter keeps."""

    before: Estimate
    after: Estimate
    listeners_before: int
    listeners_after: int
    clips_before: int
    clips_after: int


@dataclass(frozen=True)
class QuestionResult:
    """`clips` is the output of `clip_means` with `kept` and, where there is a cut, `class`.

    `finished` is there only if alpha is undefined for `everyone` because some listeners stopped early.
    `holm_p` is Silverman's p corrected over the questions, and is there only if several were tested.
    """

    name: str
    scale: tuple[float, float] | None
    max_sd: float | None
    given_cut: float | None
    cut: float | None
    scores: pd.DataFrame
    clips: pd.DataFrame
    everyone: Panel
    finished: Panel | None
    krippendorff: Estimate
    density: Density
    listener_accuracy: float | None
    holm_p: float | None = None

    @property
    def kept(self) -> pd.DataFrame:
        return self.clips[self.clips["kept"]]

    def class_size(self, name: str) -> int:
        return int((self.clips["class"] == name).sum())


def analyze_question(
    name: str,
    answers: pd.DataFrame,
    *,
    scale: tuple[float, float] | None,
    cut: float | None,
    max_sd: float | None,
    seed: int,
) -> QuestionResult:
    check_limits(cut, max_sd)
    if scale:
        _check_scale(name, answers, scale)
    scores = listener_scores(answers)
    clips = clip_means(scores)
    clips["kept"] = under_limit(clips["sd"], max_sd)
    kept = clips[clips["kept"]]
    density = density_of_means(kept, step=scale_step(answers["value"]), seed=seed)

    used = density.cut if cut is None else cut
    accuracy = None
    clips["class"] = None
    if used is not None:
        clips["class"] = above(kept["mean"], used).map({True: "high", False: "low"})
        accuracy = listener_accuracy(scores[scores["clip"].isin(kept["clip"])], used)

    everyone = _panel(scores, kept["clip"])
    finishers = None if everyone.before.defined else finished_listeners(scores)
    finished = None if finishers is None else _panel(finishers, kept["clip"])
    return QuestionResult(
        name=name,
        scale=scale,
        max_sd=max_sd,
        given_cut=cut,
        cut=used,
        scores=scores,
        clips=clips,
        everyone=everyone,
        finished=finished if finished and finished.before.defined else None,
        krippendorff=krippendorff_alpha(scores),
        density=density,
        listener_accuracy=accuracy,
    )


def with_holm(results: list[QuestionResult]) -> list[QuestionResult]:
    corrected = holm(pd.Series([result.density.silverman_p for result in results])).dropna()
    if len(corrected) < 2:
        return results
    return [replace(result, holm_p=corrected.get(position)) for position, result in enumerate(results)]


def _panel(scores: pd.DataFrame, kept: pd.Series) -> Panel:
    after = scores[scores["clip"].isin(kept)]
    return Panel(
        before=cronbach_alpha(scores),
        after=cronbach_alpha(after),
        listeners_before=scores["listener"].nunique(),
        listeners_after=after["listener"].nunique(),
        clips_before=scores["clip"].nunique(),
        clips_after=after["clip"].nunique(),
    )


def _check_scale(name: str, answers: pd.DataFrame, scale: tuple[float, float]) -> None:
    outside = answers[(answers["value"] < scale[0]) | (answers["value"] > scale[1])]
    if len(outside):
        listener, clip, value = outside.iloc[0][["listener", "clip", "value"]]
        raise InputError(
            f"“{listener}” rated “{clip}” {value:g} for “{name}”, outside the scale from {scale[0]:g} to {scale[1]:g}. "
            "Correct the rating or the scale."
        )
