"""The loss by epoch, for a report."""

from collections.abc import Mapping
from functools import partial

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from earmark_analysis.learning.methods.base import Weights
from earmark_analysis.learning.study import Study
from earmark_analysis.report.description import Plot, Section


def with_history(study: Study, fits: Mapping[str, Weights]) -> Study:
    """Add the losses of `fits`, which are named as the reader should see them."""
    table = pd.DataFrame(
        [(name, epoch, loss) for name, weights in fits.items() for epoch, loss in enumerate(weights["losses"], 1)],
        columns=["fit", "epoch", "loss"],
    )
    caption = (
        "The mean loss on the training clips in each epoch. It shows whether training has settled, and not how well "
        "new clips are predicted. The number of epochs was fixed beforehand."
    )
    study.sections.append(Section("Loss by epoch", [Plot("loss_by_epoch", caption, partial(_draw, table), (5.2, 2.4))]))
    study.tables["loss_by_epoch"] = table
    return study


def _draw(table: pd.DataFrame, figure: Figure) -> None:
    axes = figure.subplots()
    for name, own in table.groupby("fit", sort=False):
        axes.plot(own["epoch"], own["loss"], ".-" if len(own) <= 30 else "-", label=name)
    axes.set(xlabel="Epoch", ylabel="Training loss", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
