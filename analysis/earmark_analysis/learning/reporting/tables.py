"""The tidy tables of a model's report."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from earmark_analysis.learning.components import Components
from earmark_analysis.learning.dataset import Dataset
from earmark_analysis.learning.evaluation import Result
from earmark_analysis.stats.holm import holm


def scores_table(results: Sequence[Result], same_recording: bool) -> pd.DataFrame:
    note = "same recording" if same_recording else ""
    rows = [
        {"method": result.method.name, "protocol": result.protocol, **score.model_dump(), "note": note}
        for result in results
        for score in result.scores
    ]
    return pd.DataFrame(rows).astype({"low": float, "high": float})


def predictions_table(result: Result, names: Sequence[str], data: Dataset) -> pd.DataFrame:
    classes = np.array(data.classes, dtype=object)
    return pd.DataFrame(
        {
            "clip": [names[row] for row in result.rows],
            "fold": result.folds,
            "truth": classes[data.labels[result.rows]],
            "predicted": classes[result.predicted],
            "group": data.groups[result.rows] + 1,
        }
    )


def confusion(result: Result, data: Dataset) -> np.ndarray:
    """Counts of clips, as (true class, predicted class)."""
    counts = np.zeros((len(data.classes),) * 2, dtype=int)
    np.add.at(counts, (data.labels[result.rows], result.predicted), 1)
    return counts


def confusion_table(results: Sequence[Result], data: Dataset) -> pd.DataFrame:
    rows = [
        (result.method.name, result.protocol, data.classes[truth], data.classes[predicted], count)
        for result in results
        for (truth, predicted), count in np.ndenumerate(confusion(result, data))
    ]
    return pd.DataFrame(rows, columns=["method", "protocol", "truth", "predicted", "n"])


def component_tests_table(tested: Sequence[Components], classes: int) -> pd.DataFrame:
    test = "mann_whitney_u" if classes == 2 else "kruskal_wallis_h"
    rows = [
        (each.method.name, name, len(each.labels), test, statistic, each.p_from, p)
        for each in tested
        for name, statistic, p in zip(each.names, each.statistics, each.p, strict=True)
    ]
    table = pd.DataFrame(rows, columns=["method", "component", "n", "test", "statistic", "p_from", "p"])
    return table.assign(p_holm=holm(table["p"]))
