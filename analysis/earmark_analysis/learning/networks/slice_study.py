"""The piano study's comparison of networks, and its random split of slices."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from earmark_analysis.learning.card import Protocol, rounded
from earmark_analysis.learning.dataset import Clips, Dataset
from earmark_analysis.learning.evaluation import HELD_OUT, Result, evaluate, predictions, scores_of
from earmark_analysis.learning.learners.base import part
from earmark_analysis.learning.networks.history import with_history
from earmark_analysis.learning.networks.runtime import device
from earmark_analysis.learning.networks.sliced import SliceNetwork
from earmark_analysis.learning.splits import single_split
from earmark_analysis.learning.study import Evaluated, Study
from earmark_analysis.progress import Progress, span
from earmark_analysis.report.description import Section, Table

RANDOM_SLICES = Protocol(name="random_slices", title="Random slices", optimistic=True)
TEST_SHARE = 0.1


def slice_study(method: SliceNetwork, evaluated: Evaluated, progress: Progress) -> Study:
    data, folds, variants = evaluated.data, evaluated.folds, method.variants
    cuts = np.append(np.arange(len(variants) + 1) * len(folds), len(variants) * len(folds) + 1)
    shares = [span(progress, start, end) for start, end in zip(cuts[:-1] / cuts[-1], cuts[1:] / cuts[-1], strict=True)]
    results = [
        evaluate(variant, data, folds, HELD_OUT, evaluated.seed, share, keep=1)
        for variant, share in zip(variants, shares, strict=False)
    ]
    study = _random_slices(method, evaluated, shares[-1])
    study.results[:0] = results
    compared = [evaluated.held_out, *results]
    if variants:
        _add_comparison(study, compared)
    return with_history(study, {f"{each.method.title}, first fold": each.weights[0] for each in compared})


def _random_slices(method: SliceNetwork, evaluated: Evaluated, progress: Progress) -> Study:
    """The result has a row for each tested slice, which names its clip."""
    data, seed = evaluated.data, evaluated.seed
    owners = np.repeat(np.arange(len(data.labels)), [len(each) for each in data.clips[method.input]])
    alone = Clips({method.input: [each[None] for clip in data.clips[method.input] for each in clip]})
    slices = Dataset(alone, data.labels[owners], data.classes, data.groups[owners])
    test = single_split(slices.strata, np.arange(len(owners)), TEST_SHARE, seed)
    result = evaluate(method, slices, [test], RANDOM_SLICES, seed, span(progress, 0, 0.95))

    unheard = np.flatnonzero(np.isin(owners, evaluated.folds[0]))
    output = method.output(evaluated.held_out.weights[0], alone.take(unheard), span(progress, 0.95, 1))
    ours, theirs = scores_of(slices, unheard, np.ones(len(unheard), int), predictions(output))[0], result.scores[0]
    finding = (
        f"{ours.title} on single slices is {ours.shown(ours.value)} for the first fold’s held-out clips, and "
        f"{theirs.shown(theirs.value)} when slices are split at random, as in the paper. That is optimistic, since "
        "the rest of a tested slice’s clip is then trained on."
    )
    words = (
        f"“{RANDOM_SLICES.title}” tests {TEST_SHARE:.0%} of the slices, drawn without regard to their clips or groups, "
        "and scores each slice by itself."
    )
    return Study([replace(result, rows=owners[result.rows])], [finding], methods=[words])


def _add_comparison(study: Study, results: Sequence[Result]) -> None:
    table = pd.DataFrame(
        {"method": result.method.label}
        | {score.metric: score.value for score in result.scores}
        | {
            "megabytes": sum(array.nbytes for array in part("network", result.weights[0]).values()) / 1e6,
            "weights": sum(array.size for array in part("network", result.weights[0]).values()),
            "seconds_per_fit": np.median(result.seconds),
        }
        for result in results
    )
    scores = [score for score in results[0].scores if score.metric != "balanced_accuracy"]
    shown = pd.DataFrame(
        {
            "Network": [result.method.title for result in results],
            **{score.title: table[score.metric].map(score.shown) for score in scores},
            "Weights (millions)": (table["weights"] / 1e6).map(rounded),
            "Size (MB)": table["megabytes"].map(rounded),
            "Training (s)": table["seconds_per_fit"].map(rounded),
        }
    )
    caption = (
        "The networks on the same held-out clips. The time is the median for one fold, on "
        f"{'the CPU' if device().type == 'cpu' else 'a GPU'}. The scores’ intervals are under “Methods compared”."
    )
    study.tables["networks"] = table
    study.sections.append(Section("Accuracy, size and time", [Table(caption, shown, "networks")]))
