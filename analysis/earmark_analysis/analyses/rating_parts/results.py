"""One question's clip means, and their division into two classes."""

from dataclasses import dataclass, replace

import pandas as pd

from earmark_analysis.errors import InputError
from earmark_analysis.stats.classes import above, check_limits, listener_accuracy, under_limit
from earmark_analysis.stats.cronbach import cronbach_alpha, finished_listeners
from earmark_analysis.stats.density import Density, density_of_means
from earmark_analysis.stats.estimate import Estimate
from earmark_analysis.stats.holm import holm
from earmark_analysis.stats.ratings import clip_means, listener_scores, scale_step


@dataclass(frozen=True)
class Settings:
    """What the researcher set for one question. `max_sd` is None to keep all clips."""

    scale: tuple[float, float] | None
    cut: float | None
    max_sd: float | None


@dataclass(frozen=True)
class Alpha:
    value: Estimate
    listeners: int
    clips: int


@dataclass(frozen=True)
class QuestionResult:
    """`clips` is the output of `clip_means` with `kept` and, where there is a cut, `class`.

    `before` and `after` are Cronbach's alpha on all clips and on those kept. If early leavers make it undefined, both
    are for the listeners who finished, and `of_finishers` is true. `holm_p` is Silverman's p, corrected over questions.
    """

    name: str
    settings: Settings
    cut: float | None
    scores: pd.DataFrame
    clips: pd.DataFrame
    before: Alpha
    after: Alpha
    of_finishers: bool
    density: Density
    listener_accuracy: float | None
    holm_p: float

    @property
    def kept(self) -> pd.DataFrame:
        return self.clips[self.clips["kept"]]

    def class_size(self, name: str) -> int:
        return int((self.clips["class"] == name).sum())


def analyze_question(name: str, answers: pd.DataFrame, settings: Settings, seed: int) -> QuestionResult:
    check_limits(settings.cut, settings.max_sd)
    scores = listener_scores(answers)
    clips = clip_means(scores)
    clips["kept"] = under_limit(clips["sd"], settings.max_sd)
    kept = clips[clips["kept"]]
    density = density_of_means(kept, step=scale_step(answers["value"]), seed=seed)

    cut = density.cut if settings.cut is None else settings.cut
    accuracy = None
    clips["class"] = None
    if cut is not None:
        clips["class"] = above(kept["mean"], cut).map({True: "high", False: "low"})
        accuracy = listener_accuracy(scores[scores["clip"].isin(kept["clip"])], cut)

    panel, before = scores, _alpha(scores)
    finishers = None if before.value.defined else finished_listeners(scores)
    if finishers is not None and (theirs := _alpha(finishers)).value.defined:
        panel, before = finishers, theirs
    after = before if clips["kept"].all() else _alpha(panel[panel["clip"].isin(kept["clip"])])
    return QuestionResult(
        name, settings, cut, scores, clips, before, after, panel is not scores, density, accuracy, density.silverman_p
    )


def with_holm(results: dict[str, QuestionResult]) -> dict[str, QuestionResult]:
    corrected = holm(pd.Series({name: result.density.silverman_p for name, result in results.items()}))
    return {name: replace(result, holm_p=corrected[name]) for name, result in results.items()}


def check_scale(name: str, answers: pd.DataFrame, scale: tuple[float, float]) -> None:
    outside = answers[(answers["value"] < scale[0]) | (answers["value"] > scale[1])]
    if len(outside):
        listener, clip, value = outside.iloc[0][["listener", "clip", "value"]]
        raise InputError(
            f"“{listener}” rated “{clip}” {value:g} for “{name}”, outside the scale from {scale[0]:g} to {scale[1]:g}. "
            "Correct the rating or the scale."
        )


def _alpha(scores: pd.DataFrame) -> Alpha:
    return Alpha(cronbach_alpha(scores), scores["listener"].nunique(), scores["clip"].nunique())
