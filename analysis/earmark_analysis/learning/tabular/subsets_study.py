"""The instrument study's four classifiers, its table of what each class needs, and a check of its claim."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from earmark_analysis.learning.dataset import Dataset
from earmark_analysis.learning.evaluation import HELD_OUT, Result, evaluate
from earmark_analysis.learning.methods.subsets import Subsets
from earmark_analysis.learning.reporting.tables import confusion
from earmark_analysis.learning.scores import CROSS_VALIDATION_INFLATION
from earmark_analysis.learning.study import Evaluated, Study
from earmark_analysis.progress import Progress, span
from earmark_analysis.report.description import Section, Table, Text
from earmark_analysis.report.wording import p_value, percent


def study(asked: Subsets, methods: Sequence[Subsets], evaluated: Evaluated, progress: Progress) -> Study:
    data, folds, seed = evaluated.data, evaluated.folds, evaluated.seed
    other = asked.model_copy(update={"common": not asked.common})
    others = [*(method for method in methods if method != asked), other]
    steps = len(others) + 1
    results = [
        evaluate(method, data, folds, HELD_OUT, seed, span(progress, at / steps, (at + 1) / steps), keep=len(folds))
        for at, method in enumerate(others)
    ]
    fitted = other.fit(data.without(), seed, span(progress, 1 - 1 / steps, 1))
    both = [(asked, evaluated.held_out, evaluated.weights), (other, results[-1], fitted)]
    (method, own, weights), (_, common, common_weights) = sorted(both, key=lambda each: each[0].common)

    count = len(data.classes)
    subsets = method.subsets(weights, count)
    by_fold = [method.subsets(each, count) for each in own.weights]
    members = pd.DataFrame(
        [
            (data.classes[label], at + 1, name, sum(column in fold[label] for fold in by_fold))
            for label, subset in enumerate(subsets)
            for at, (column, name) in enumerate(zip(subset, method.names(subset), strict=True))
        ],
        columns=["class", "order", "descriptor", "folds_selected"],
    )
    recall, precision = _recall_and_precision(own, data)
    needs = pd.DataFrame(
        {
            "class": data.classes,
            "descriptors": [", ".join(method.names(subset)) for subset in subsets],
            "recall": recall,
            "precision": precision,
            "recall_with_common_subset": _recall_and_precision(common, data)[0],
        }
    )
    shown = needs.set_axis(["Class", "Descriptors", "Recall", "Precision", "Common recall"], axis=1)
    shown = shown.assign(**{name: shown[name].map(percent) for name in shown.columns[2:]})
    caption = (
        f"Each class’s subset on all the clips, in the order found, with the held-out scores of the {method.family}. "
        "The last column is the recall with one common subset."
    )
    stable = (members["folds_selected"] > len(by_fold) / 2).sum()
    text = (
        f"Each fold made its own search, and {stable} of these {len(members)} choices were also made in most folds. "
        "Descriptors that correlate can stand in for one another, so a subset is enough for its class, but is not the "
        f"only one that would be. The common subset is {', '.join(method.names(common_weights['columns'])) or 'empty'}."
    )
    return Study(
        results=results,
        findings=[_claim(own, common, data)],
        sections=[Section("What each class needs", [Table(caption, shown, "class_needs"), Text(text)])],
        methods=[
            asked.selection_in_words(),
            "Subsets for each class were compared with a common one by a paired t test on each group’s number of right "
            "held-out predictions, with the variance doubled for cross-validation.",
        ],
        tables={"class_needs": needs, "class_subsets": members},
    )


def _recall_and_precision(result: Result, data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    counts = confusion(result, data)
    with np.errstate(invalid="ignore"):
        return counts.diagonal() / counts.sum(axis=1), counts.diagonal() / counts.sum(axis=0)


def _claim(own: Result, common: Result, data: Dataset) -> str:
    """Whether a subset for each class beats a common one, as the paper says."""
    if len(data.classes) == 2:
        return "Two classes need the same descriptors, so a subset for each is the same as a common one."
    lead = (own.predicted == data.labels).astype(int) - (common.predicted == data.labels)
    by_group = pd.Series(lead).groupby(data.groups).sum()
    # Where every group shows the same lead, the error is taken to be that of one clip's difference.
    error = max(by_group.sem(), 1 / len(by_group)) * np.sqrt(CROSS_VALIDATION_INFLATION)
    p = 2 * stats.t.sf(abs(by_group.mean()) / error, len(by_group) - 1)
    if p >= 0.05:
        verdict = "These clips do not show that either is better"
    else:
        verdict = f"That {'supports' if lead.sum() > 0 else 'goes against'} the instrument study’s claim for the former"
    return (
        f"With a subset for each class the held-out accuracy is {percent(own.scores[0].value)}, and with one common "
        f"subset it is {percent(common.scores[0].value)}. {verdict} ({p_value(p)})."
    )
