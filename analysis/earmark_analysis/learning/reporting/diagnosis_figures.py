"""The learning curve, and the descriptors' importance."""

from functools import partial

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from earmark_analysis.learning.card import METRICS
from earmark_analysis.learning.study import Evaluated
from earmark_analysis.report.description import Plot, Text
from earmark_analysis.report.style import COLOURS
from earmark_analysis.report.wording import shorten

MOST_FAMILIES = 15


def curve_plot(curve: pd.DataFrame, evaluated: Evaluated) -> Plot:
    metric = "accuracy" if evaluated.data.classes else "rmse"
    caption = (
        f"{METRICS[metric]} on {_scope(evaluated)}, with its 95% interval, by the number of clips trained on. The "
        "dashed line is guessing. If the curve still improves at its end, more clips would help."
    )
    return Plot("learning_curve", caption, partial(_draw_curve, curve[curve["metric"] == metric], metric), (4.6, 2.4))


def importance_plot(importance: pd.DataFrame, evaluated: Evaluated) -> Plot | Text:
    shown = importance[importance["importance"] > 0].head(MOST_FAMILIES)
    if shown.empty:
        return Text("Taking any one family of descriptors from another clip did not make the predictions worse.")
    measure = "Rise in log loss" if evaluated.data.classes else "Fall in R²"
    caption = (
        f"How much worse {_scope(evaluated)} are predicted when one family of descriptors is taken from another clip, "
        "with a 95% interval. Families that hold the same information stand in for each other, and so each seems small."
    )
    return Plot("importance", caption, partial(_draw_importance, shown, measure), (6.0, 0.7 + 0.17 * len(shown)))


def _scope(evaluated: Evaluated) -> str:
    return "held-out clips" if evaluated.method.quick else "the first fold’s held-out clips"


def _draw_curve(curve: pd.DataFrame, metric: str, figure: Figure) -> None:
    axes = figure.subplots()
    axes.fill_between(curve["training_clips"], curve["low"], curve["high"], alpha=0.15, linewidth=0)
    axes.plot(curve["training_clips"], curve["value"], "o-", clip_on=False)
    axes.axhline(curve["chance"].iloc[-1], color="0.35", linestyle="--", linewidth=1)
    axes.set(xlabel="Training clips", ylabel=METRICS[metric], xlim=(0, None), ylim=(0, None))
    if metric == "accuracy":
        axes.set_ylim(0, 1)
        axes.yaxis.set_major_formatter(PercentFormatter(1))


def _draw_importance(shown: pd.DataFrame, measure: str, figure: Figure) -> None:
    axes, rows = figure.subplots(), range(len(shown))
    axes.barh(rows, shown["importance"], color=COLOURS[0], height=0.65)
    axes.hlines(rows, shown["low"], shown["high"], color="black", linewidth=0.8)
    axes.set_yticks(rows, [shorten(name, 44) for name in shown["descriptor"]])
    axes.set(xlabel=measure, ylim=(len(shown) - 0.5, -0.5))
