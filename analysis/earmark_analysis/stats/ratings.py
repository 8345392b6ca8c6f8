"""From one question's answers to one score per listener and clip, and to each clip's mean."""

import numpy as np
import pandas as pd
from scipy.special import chdtri, stdtrit

from earmark_analysis.errors import InputError
from earmark_analysis.stats.estimate import UPPER


def listener_scores(answers: pd.DataFrame) -> pd.DataFrame:
    """One row for each listener and clip that they rated: `clip, listener, value, ratings, spread`.

    Repeated ratings are averaged, so that every listener counts once; `ratings` is their number and `spread` their SD.
    A missing answer gives no row. The rows are sorted, so the order of the answers changes no result.
    """
    if "question" in answers and answers["question"].nunique() > 1:
        raise InputError("These answers are to several questions. Choose one question.")
    given = answers[["clip", "listener", "value"]].astype({"value": float}).dropna(subset="value")
    groups = given.sort_values("value").groupby(["clip", "listener"])["value"]
    return groups.agg(value="mean", ratings="size", spread="std").reset_index()


def clip_means(scores: pd.DataFrame) -> pd.DataFrame:
    """`clip, n, mean, sd, low, high`: over n listeners, the sample SD and Student's 95% interval of the mean."""
    clips = scores.groupby("clip")["value"].agg(n="size", mean="mean", sd="std").reset_index()
    margin = stdtrit(clips["n"] - 1, UPPER) * clips["sd"] / np.sqrt(clips["n"])
    return clips.assign(low=clips["mean"] - margin, high=clips["mean"] + margin)


def repeat_consistency(scores: pd.DataFrame) -> pd.DataFrame:
    """`listener, clips, sd, low, high`: the clips that each listener rated again, and the pooled SD of those ratings.

    The interval is that of a normal variance, from the chi-squared distribution.
    """
    repeated = scores[scores["ratings"] > 1]
    freedom = repeated["ratings"] - 1
    parts = repeated.assign(clips=1, freedom=freedom, squares=freedom * repeated["spread"] ** 2)
    sums = parts.groupby("listener")[["clips", "freedom", "squares"]].sum()
    df = sums["freedom"].astype(float)
    divisors = {"sd": df, "low": chdtri(df, 1 - UPPER), "high": chdtri(df, UPPER)}
    return (
        sums[["clips"]].assign(**{name: np.sqrt(sums["squares"] / by) for name, by in divisors.items()}).reset_index()
    )


def scale_step(values: pd.Series) -> float:
    """The usual distance between neighbouring points of the scale in use; 0 where it is continuous."""
    uses = values.value_counts()
    points = np.sort(uses.index[(uses > 1) & (uses >= 0.01 * uses.sum())])
    return float(np.median(np.diff(points))) if len(points) > 1 and uses[points].sum() > uses.sum() / 2 else 0.0
