"""The analysis of judged dissimilarities: a timbre space, and each listener's weights in it."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from earmark_analysis.analyses.assembly import whole_report
from earmark_analysis.analyses.colouring import colouring, listener_colouring, numeric_attributes
from earmark_analysis.analyses.effects_parts.attributes import clip_attributes
from earmark_analysis.analyses.inputs import numeric_answers
from earmark_analysis.analyses.part import Part, stacked
from earmark_analysis.analyses.registry import register
from earmark_analysis.analyses.reliability import TARGET, assess_reliability
from earmark_analysis.analyses.screening import screen
from earmark_analysis.analyses.space_parts.fitting import check_dimensions
from earmark_analysis.analyses.space_parts.from_pairs import Spaces, fit_spaces, spaces_part
from earmark_analysis.analyses.space_parts.report import Dressing
from earmark_analysis.audio.sound import Sound
from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress, silent, span
from earmark_analysis.report.description import Report
from earmark_analysis.report.wording import count
from earmark_analysis.stats.cronbach import cronbach_alpha
from earmark_analysis.stats.ratings import clip_means, listener_scores
from earmark_analysis.stats.screening import Decision

_JOIN = "\x1f"


@register("dissimilarity")
def analyze_dissimilarity(
    answers: pd.DataFrame,
    *,
    clips: pd.DataFrame | None = None,
    title: str = "Listening test: dissimilarity",
    dimensions: int = 3,
    audio: Callable[[str], Sound] | None = None,
    exclude_distant: int = 0,
    target_reliability: float = TARGET,
    attribute: str | None = None,
    groups: Sequence[str] | None = None,
    decisions: Mapping[str, Decision] | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Report:
    """Analyse a long table with `listener, clip, other, value`, where a higher value means more different.

    Each question, and each set of clips that pairs link, gets a space of `dimensions`. `audio` gives a clip's sound by
    name, so that its point plays. `exclude_distant` leaves out that many listeners, and `decisions` override it. Clips
    are coloured by `attribute` and listeners by the first of `groups`.
    """
    check_dimensions(dimensions)
    answers = _judgements(answers)
    alone = answers["clip"] == answers["other"]
    first = answers["clip"] < answers["other"]
    pairs = answers.assign(
        clip=answers["clip"].where(first, answers["other"]), other=answers["other"].where(first, answers["clip"])
    )[~alone]
    if pairs["value"].isna().all():
        raise InputError("No answer compares two different clips. Name the second clip in the column “other”.")
    attributes, warnings = clip_attributes(pd.concat([pairs["clip"], pairs["other"]]), clips)
    if answers.loc[alone, "value"].mean() > pairs["value"].mean():
        warnings.append(
            "Clips compared with themselves got higher values than other pairs, so these may be similarities. If so, "
            "subtract each value from the top of the scale and analyse them again."
        )

    panels: dict[int, Spaces] = {}  # by their number of answers: the kept listeners, then everyone

    def fitted(panel: pd.DataFrame) -> Spaces:
        if len(panel) not in panels:
            step = span(progress, 0.45 * len(panels), 0.45 * (len(panels) + 1))
            numbers = numeric_attributes(attributes)
            panels[len(panel)] = fit_spaces(panel, numbers, dimensions=dimensions, seed=seed, progress=step)
        return panels[len(panel)]

    def main_figures(panel: pd.DataFrame) -> dict[str, float]:
        alphas = {
            f"Cronbach's alpha, “{question}”": cronbach_alpha(listener_scores(rows)).value
            for question, rows in _as_cases(panel).groupby("question")
        }
        return alphas | {f"Stress, {space.subject}": space.fit.space.stress for space in fitted(panel).found}

    screening = screen(pairs, decisions=decisions, exclude_distant=exclude_distant, main_figures=main_figures)
    if screening.answers["value"].isna().all():
        raise InputError("The listeners who are kept judged no pairs. Keep more of them.")
    spaces = fitted(screening.answers)
    reliability = assess_reliability(_as_cases(screening.answers), target_reliability=target_reliability, noun="pair")
    means = stacked(reliability.questions, lambda question: clip_means(question.scores))
    sides = means.pop("clip").str.split(_JOIN, n=1, expand=True).set_axis(["clip", "other"], axis=1)
    means = pd.concat([means.pop("question"), sides, means], axis=1)

    places = spaces.found[0].fit.space.coordinates if spaces.found else pd.DataFrame(columns=["dim1"], dtype=float)
    dressing = Dressing(colouring(attributes, attribute, places), listener_colouring(answers, groups), audio)
    results = [spaces_part(spaces, dressing), Part(tables={"dissimilarities": means})]
    design = _design(pairs, with_themselves=int(answers.loc[alone, "value"].count()))
    progress(1.0, "Analysed")
    checks = [screening, reliability]
    return whole_report(
        "dissimilarity",
        title,
        answers,
        clips,
        design=design,
        results=results,
        checks=checks,
        warnings=warnings,
        seed=seed,
    )


def _judgements(answers: pd.DataFrame) -> pd.DataFrame:
    answers = numeric_answers(answers)
    if "other" not in answers:
        raise InputError("The answers have no column “other”. Dissimilarities need it, for the second clip of a pair.")
    for row in answers[answers["other"].isna() | answers["other"].eq("")].head(1).itertuples():
        raise InputError(f"An answer by “{row.listener}” to “{row.clip}” names no other clip. Fill in “other”.")
    for row in answers[answers["value"] < 0].head(1).itertuples():
        raise InputError(
            f"“{row.listener}” gave “{row.clip}” and “{row.other}” a dissimilarity of {row.value:g}. Shift the scale "
            "so that 0 means no difference."
        )
    return answers.astype({"other": str})


def _as_cases(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs.assign(clip=pairs["clip"] + _JOIN + pairs["other"])


def _design(pairs: pd.DataFrame, with_themselves: int) -> str:
    given = pairs.dropna(subset="value")
    left_out = {"empty answer": len(pairs) - len(given), "same-clip pair": with_themselves}
    counts = " and ".join(count(number, noun) for noun, number in left_out.items() if number)
    clips = len(np.union1d(given["clip"].unique(), given["other"].unique()))
    judged = count(len(given.drop_duplicates(["clip", "other"])), "pair")
    text = (
        f"{count(given['listener'].nunique(), 'listener')} gave {count(len(given), 'judgement')} of dissimilarity, "
        f"for {judged} among {count(clips, 'clip')}."
    )
    return f"{text} Left out: {counts}." if counts else text
