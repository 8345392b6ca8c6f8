"""The tidy tables of a model's report."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from earmark_analysis.learning.calibration import probabilities
from earmark_analysis.learning.card import Card
from earmark_analysis.learning.dataset import Dataset
from earmark_analysis.learning.evaluation import Result
from earmark_analysis.learning.study import Evaluated


def scores_table(cards: Sequence[Card]) -> pd.DataFrame:
    rows = [
        {
            "target": card.target,
            "method": tested.method,
            "protocol": tested.protocol.name,
            **score.model_dump(),
            "note": ", ".join(
                ["same recording"] * card.evaluation.same_recording + ["optimistic"] * tested.protocol.optimistic
            ),
        }
        for card in cards
        for tested in card.evaluation.tested
        for score in tested.scores
    ]
    return pd.DataFrame(rows).astype({"low": float, "high": float, "chance": float})


def predictions_table(evaluated: Evaluated, sharpness: float) -> pd.DataFrame:
    data, result = evaluated.data, evaluated.held_out
    truth, predicted = data.labels, result.predicted
    table = pd.DataFrame(
        {
            "clip": evaluated.names,
            "fold": result.folds,
            "truth": truth,
            "predicted": predicted,
            "group": data.groups + 1,
        }
    )
    if not data.classes:
        return table
    classes, shares = np.array(data.classes, dtype=object), probabilities(result.output, sharpness)
    return table.assign(truth=classes[truth], predicted=classes[predicted], p_truth=shares[result.rows, truth])


def confusion(result: Result, data: Dataset) -> np.ndarray:
    """Counts of clips, as (true class, predicted class)."""
    counts = np.zeros((len(data.classes),) * 2, dtype=int)
    np.add.at(counts, (data.labels[result.rows], result.predicted), 1)
    return counts


def confusion_table(results: Sequence[Result], data: Dataset) -> pd.DataFrame:
    rows = [
        (result.method.label, result.protocol.name, data.classes[truth], data.classes[predicted], count)
        for result in results
        for (truth, predicted), count in np.ndenumerate(confusion(result, data))
    ]
    return pd.DataFrame(rows, columns=["method", "protocol", "truth", "predicted", "n"])
