"""Two classes of clips from their ratings, as in the violin-blend study."""

import math
from dataclasses import dataclass

import pandas as pd

from earmark_analysis.errors import InputError
from earmark_analysis.stats.cronbach import cronbach_alpha
from earmark_analysis.stats.density import density_of_means
from earmark_analysis.stats.ratings import clip_means, listener_scores, scale_step

MAX_SD = 2.0
_WIDEST_SCALE = 20
_ROUNDING = 1e-9
"""Values this close are equal: rounding in a sum must not decide a clip's fate."""


@dataclass(frozen=True)
class TwoClasses:
    """`clips` holds `clip, mean, sd, n, high` for the clips kept; `dropped` names the others.

    `proposed` says that the cut is the density's dip, and `silverman_p` then tests that dip. On the kept clips,
    `listener_accuracy` is how often one listener's side of the cut is that of the other listeners' mean, and `ceiling`
    is √alpha, the highest correlation with the mean ratings that any model can expect.
    """

    clips: pd.DataFrame
    cut: float
    dropped: list[str]
    proposed: bool
    listener_accuracy: float | None
    ceiling: float | None
    silverman_p: float | None = None


def two_classes(
    answers: pd.DataFrame, *, cut: float | None, max_sd: float | None = MAX_SD, seed: int = 0
) -> TwoClasses:
    """Divide the clips of one question at `cut`, or at the dip in the density of their means.

    A clip is high if its mean is above the cut, so a mean exactly on the cut is low. Only clips with an SD under
    `max_sd` are kept; None keeps all.
    """
    check_limits(cut, max_sd)
    scores = listener_scores(answers)
    if scores.empty:
        raise InputError("There are no ratings yet. Collect answers first.")
    means = clip_means(scores)
    agreed = under_limit(means["sd"], max_sd)
    kept = means[agreed].reset_index(drop=True)
    if kept.empty:
        raise InputError(
            f"No clip has an SD under {max_sd:g}; the lowest is {means['sd'].min():.2f}. Raise the SD limit."
        )

    density = None
    if cut is None:
        density = density_of_means(kept, step=scale_step(answers["value"]), seed=seed)
        if density.cut is None:
            why = density.note or f"the clips' means have one mode at a bandwidth of {density.bandwidth:.2g}"
            raise InputError(
                f"No cut between two classes can be proposed: {why}. Set the cut yourself; the means of the "
                f"{len(kept):,} clips kept run from {kept['mean'].min():.2f} to {kept['mean'].max():.2f}."
            )
        cut = density.cut

    scores = scores[scores["clip"].isin(kept["clip"])]
    alpha = cronbach_alpha(scores).value
    return TwoClasses(
        clips=kept[["clip", "mean", "sd", "n"]].assign(high=above(kept["mean"], cut)),
        cut=float(cut),
        dropped=means.loc[~agreed, "clip"].tolist(),
        proposed=density is not None,
        listener_accuracy=listener_accuracy(scores, cut),
        ceiling=math.sqrt(alpha) if alpha > 0 else None,
        silverman_p=density.silverman_p if density else None,
    )


def usual_max_sd(low: float, high: float) -> float:
    """The paper's limit of 2 is a fifth of its scale. A scale over twice as wide gets a fifth of its own width."""
    return MAX_SD if high - low <= _WIDEST_SCALE else float(f"{(high - low) / 5:.2g}")


def check_limits(cut: float | None, max_sd: float | None) -> None:
    if cut is not None and not math.isfinite(cut):
        raise InputError(f"The cut is {cut}. Give a rating on the scale.")
    if max_sd is not None and not max_sd > 0:
        raise InputError(f"The SD limit is {max_sd:g}. Give a number above 0.")


def under_limit(sd: pd.Series, max_sd: float | None) -> pd.Series:
    """Which clips the SD filter keeps. A clip with one rating has no SD to fail on, and stays."""
    return sd.isna() | (sd < (math.inf if max_sd is None else max_sd - _ROUNDING))


def above(ratings: pd.Series, cut: float) -> pd.Series:
    return ratings > cut + _ROUNDING


def listener_accuracy(scores: pd.DataFrame, cut: float) -> float | None:
    """The share of scores that lie on the same side of `cut` as the mean of the clip's other listeners."""
    scores = scores[scores.duplicated("clip", keep=False)]
    if scores.empty:
        return None
    by_clip = scores.groupby("clip")["value"]
    others = (by_clip.transform("sum") - scores["value"]) / (by_clip.transform("size") - 1)
    return float((above(scores["value"], cut) == above(others, cut)).mean())
