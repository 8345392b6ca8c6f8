"""What a model's report says."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from earmark_analysis.descriptors.base import DescriptorSet
from earmark_analysis.learning.card import Card
from earmark_analysis.learning.comparison import Comparison
from earmark_analysis.learning.dataset import Dataset
from earmark_analysis.learning.evaluation import HELD_OUT, PAPER_SPLIT, Result
from earmark_analysis.learning.reporting import tables, wording
from earmark_analysis.learning.reporting.score_figures import confusion_plot, scores_plot
from earmark_analysis.learning.reporting.space_figures import clusters_plot, components_plots
from earmark_analysis.report.description import Block, Report, Section, Table, Text


def model_report(
    card: Card,
    descriptors: DescriptorSet,
    names: Sequence[str],
    data: Dataset,
    held_out: Result,
    comparison: Comparison,
) -> Report:
    """Describe the model whose own result is `held_out`, which leads every table."""
    protocols = list(wording.PROTOCOLS)
    results = sorted([held_out, *comparison.results], key=lambda result: protocols.index(result.protocol))
    tidy = {
        "scores": tables.scores_table(results, card.evaluation.same_recording),
        "predictions": tables.predictions_table(held_out, names, data),
        "confusion": tables.confusion_table(results, data),
        "component_tests": tables.component_tests_table(comparison.components, len(data.classes)),
    }
    if card.left_out:
        tidy["left_out"] = pd.DataFrame({"reason": card.left_out})
    sections = [_clips(card, data), _stored_model(card, data, held_out)]
    if comparison.results:
        clusters = [fit for fit in comparison.split_fits if not fit.method.z_scored or fit.method == held_out.method]
        sections += [
            _methods_compared(results, data),
            _components(comparison, data, tidy["component_tests"]),
            Section("Clusters", [clusters_plot(fit, data, card.seed) for fit in clusters]),
        ]
    record = {"Target": card.target, "Method": card.method, "Seed": str(card.seed), "Input SHA-256": card.input_sha256}
    return Report(
        title=card.title,
        notice=card.notice,
        findings=wording.findings(card),
        sections=sections,
        methods=wording.methods(card, descriptors, [result.method for result in results]),
        tables=tidy,
        record=record | card.versions,
    )


def _clips(card: Card, data: Dataset) -> Section:
    counts = pd.DataFrame(
        {
            "Class": data.classes,
            "Clips": np.bincount(data.labels),
            "Groups": [len(np.unique(data.groups[data.labels == label])) for label in range(len(data.classes))],
            "Frames": data.moments.counts.astype(int),
        }
    )
    blocks: list[Block] = [
        Table(f"The classes of “{card.target}”.", counts),
        Text(wording.independence(card.evaluation), warning=card.evaluation.same_recording),
    ]
    if card.left_out:
        blocks.append(Table("Clips that were left out.", pd.DataFrame({"Clip and reason": card.left_out}), "left_out"))
    return Section("Clips", blocks)


def _stored_model(card: Card, data: Dataset, held_out: Result) -> Section:
    rows = [
        (score.metric.replace("_", " ").capitalize(), f"{score.value:.1%}", score.interval, f"{score.chance:.1%}")
        for score in held_out.scores
    ]
    caption = f"{held_out.method.title}, on held-out clips ({card.evaluation.folds} folds)."
    return Section(
        "The stored model",
        [
            *(Text(warning, warning=True) for warning in card.warnings),
            Table(caption, pd.DataFrame(rows, columns=["Score", "Value", "95% interval", "Guessing"]), "scores"),
            confusion_plot("confusion_held_out", caption, [held_out], data),
        ],
    )


def _methods_compared(results: Sequence[Result], data: Dataset) -> Section:
    blocks: list[Block] = [
        Text(
            "The violin-blend study’s protocols stand beside the default, “held out”. Its single split tests few "
            "clips, so it changes much with the seed. The stored method is the one that was asked for; "
            "picking the best of them and quoting its score would be optimistic."
        ),
        scores_plot(results),
    ]
    for protocol in dict.fromkeys(result.protocol for result in results):
        own = [result for result in results if result.protocol == protocol]
        accuracy, balanced = own[0].scores
        label = f"{wording.PROTOCOLS[protocol]}, {accuracy.n:,} clips tested."
        caption = (
            f"{label} Guessing gives an accuracy of {accuracy.chance:.1%} "
            f"and a balanced accuracy of {balanced.chance:.1%}."
        )
        if accuracy.low is None:
            caption += " The intervals are undefined because the tested clips are all of one group."
        rows = [
            (result.method.title, *(cell for s in result.scores for cell in (f"{s.value:.1%}", s.interval)))
            for result in own
        ]
        columns = ["Method", "Accuracy", "95% interval", "Balanced accuracy", "Its 95% interval"]
        blocks.append(Table(caption, pd.DataFrame(rows, columns=columns), "scores"))
        if protocol != HELD_OUT:
            name = "confusion_paper_split" if protocol == PAPER_SPLIT else "confusion_leave_one_out"
            blocks.append(confusion_plot(name, label, own, data))
    return Section("Methods compared", blocks)


def _components(comparison: Comparison, data: Dataset, tests: pd.DataFrame) -> Section:
    two = len(data.classes) == 2
    test = f"Mann–Whitney tests (U is that of “{data.classes[0]}”)" if two else "Kruskal–Wallis tests"
    blocks: list[Block] = [
        Text(
            f"{test} ask whether the classes differ on each component, using one value per clip: frames of one clip "
            f"are not independent. After Holm’s correction for all {tests['p'].count()} tests, p is under 0.05 in "
            f"{(tests['p_holm'] < 0.05).sum()}."
            + (" A test is undefined where all clips have the same value." if tests["p"].isna().any() else "")
        )
    ]
    for components in comparison.components:
        own = tests[tests["method"] == components.method.name]
        rows = pd.DataFrame(
            {
                "Component": own["component"],
                "U" if two else "H": [_shown(value, ",.1f") for value in own["statistic"]],
                "p": own["p"].map(_shown_p),
                "p (Holm)": own["p_holm"].map(_shown_p),
            }
        )
        caption = f"{components.method.title}, {len(components.labels):,} clips; p by {components.p_from}."
        blocks += [Table(caption, rows, "component_tests"), *components_plots(components, data.classes)]
    return Section("Components", blocks)


def _shown(value: float, style: str) -> str:
    return "undefined" if np.isnan(value) else format(value, style)


def _shown_p(p: float) -> str:
    return "< 0.0001" if p < 0.0001 else _shown(p, ".4f")
