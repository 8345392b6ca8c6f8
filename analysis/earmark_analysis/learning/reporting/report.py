"""What a model's report says."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from earmark_analysis.learning.card import Card, rounded
from earmark_analysis.learning.diagnosis import losses
from earmark_analysis.learning.evaluation import Result
from earmark_analysis.learning.examples import Example, Judgements
from earmark_analysis.learning.reporting import diagnosis_figures, score_figures, tables, wording
from earmark_analysis.learning.reporting.listeners import beside_listeners
from earmark_analysis.learning.reporting.worth import expected_worth
from earmark_analysis.learning.study import Evaluated, Study
from earmark_analysis.report.description import Block, Report, Section, Table, Text
from earmark_analysis.report.previews import previews
from earmark_analysis.report.wording import shorten

WORST = 10
LONGEST_NAME = 36


@dataclass(frozen=True)
class Diagnosis:
    curve: pd.DataFrame
    importance: pd.DataFrame


def model_report(
    card: Card,
    evaluated: Evaluated,
    study: Study,
    diagnosis: Diagnosis,
    examples: Sequence[Example],
    judgements: Judgements | None,
) -> Report:
    """Describe the model, whose own held-out result leads every table."""
    data, results = evaluated.data, [evaluated.held_out, *study.results]
    predictions = tables.predictions_table(evaluated, card.sharpness)
    tidy = {"scores": tables.scores_table([card]).drop(columns="target"), "predictions": predictions}
    if data.classes:
        tidy["confusion"] = tables.confusion_table(results, data)
    tidy |= {"learning_curve": diagnosis.curve, "importance": diagnosis.importance}
    if card.left_out:
        tidy["left_out"] = pd.DataFrame({"reason": card.left_out})
    sections = [_clips(card, evaluated), _stored_model(card, evaluated)]
    extras = [beside_listeners(evaluated, judgements, card.notice), expected_worth(card)]
    sections += [section for extra in extras for section in extra.sections]
    sections += [_methods_compared(card, results, evaluated)] if study.results else []
    sections += [
        *study.sections,
        Section("Learning curve", [diagnosis_figures.curve_plot(diagnosis.curve, evaluated)]),
        Section("Descriptors that matter", [diagnosis_figures.importance_plot(diagnosis.importance, evaluated)]),
        _worst(card, evaluated, examples, predictions),
    ]
    extras.append(study)
    record = {"Target": card.target, "Method": card.method, "Seed": str(card.seed), "Input SHA-256": card.input_sha256}
    return Report(
        title=card.title,
        notice=card.notice,
        findings=wording.findings(card, [finding for extra in extras for finding in extra.findings]),
        sections=sections,
        methods=wording.methods(card, results, [paragraph for extra in extras for paragraph in extra.methods]),
        tables=tidy | {name: table for extra in extras for name, table in extra.tables.items()},
        record=record | {name: str(value) for name, value in card.settings.items()} | card.versions,
    )


def _clips(card: Card, evaluated: Evaluated) -> Section:
    data = evaluated.data
    if data.classes:
        by_class = pd.Series(data.groups).groupby(data.labels)
        counts = pd.DataFrame({"Class": data.classes, "Clips": by_class.size(), "Groups": by_class.nunique()})
        table = Table(f"The classes of “{card.target}”.", counts)
    else:
        values = data.labels
        spread = {"Lowest": values.min(), "Mean": values.mean(), "Highest": values.max(), "SD": values.std(ddof=1)}
        row = {"Clips": len(values), "Groups": data.group_count} | {name: rounded(at) for name, at in spread.items()}
        table = Table(f"The values of “{card.target}”.", pd.DataFrame([row]))
    blocks: list[Block] = [table, Text(wording.independence(card), warning=card.evaluation.same_recording)]
    if card.left_out:
        blocks.append(Table("Clips that were left out.", pd.DataFrame({"Clip and reason": card.left_out}), "left_out"))
    return Section("Clips", blocks)


def _stored_model(card: Card, evaluated: Evaluated) -> Section:
    held_out, evaluation = evaluated.held_out, card.evaluation
    rows = pd.DataFrame(
        [
            (score.title, score.shown(score.value), score.interval, score.shown(score.chance))
            for score in held_out.scores
        ],
        columns=["Score", "Value", "95% interval", "Guessing"],
    )
    beside = {
        "One listener": ("accuracy" if card.classes else "pearson_r", evaluation.one_listener),
        "Ceiling (√alpha)": ("pearson_r", None if card.classes else evaluation.ceiling),
    }
    for heading, (metric, value) in beside.items():
        if value is not None:
            rows[heading] = [score.shown(value if score.metric == metric else None) for score in held_out.scores]
    caption = f"{held_out.method.title}, on held-out clips ({evaluation.folds} folds)."
    blocks: list[Block] = [
        *(Text(warning, warning=True) for warning in card.warnings),
        Table(caption, rows, "scores"),
        score_figures.agreement_plot(held_out.protocol.name, caption, [held_out], evaluated.data),
    ]
    if card.chosen:
        choices = [(f"{count} of {evaluation.folds} folds", what) for what, count in Counter(held_out.chosen).items()]
        caption = "What each fit chose, from its own training clips alone."
        blocks.append(Table(caption, pd.DataFrame([("Stored", card.chosen), *choices], columns=["Fit", "Chose"])))
    return Section("The stored model", blocks)


def _methods_compared(card: Card, results: Sequence[Result], evaluated: Evaluated) -> Section:
    blocks: list[Block] = [
        Text(
            "The paper’s own protocols stand beside the default, “held out”. A single split tests few clips, so it "
            "changes much with the seed. The stored method is the one that was asked for; picking the best of them "
            "and quoting its score would be optimistic."
        ),
        score_figures.scores_plot(card.evaluation.tested),
    ]
    for protocol in dict.fromkeys(result.protocol for result in results):
        own = [result for result in results if result.protocol == protocol]
        label = f"{protocol.title}, {len(own[0].rows):,} tested."
        if protocol.optimistic:
            blocks.append(Text(f"“{protocol.title}” is optimistic: what is tested also helped in training.", True))
        rows = pd.DataFrame(
            {"Method": result.method.title} | {score.title: wording.with_interval(score) for score in result.scores}
            for result in own
        )
        guessing = {score.title: score.shown(score.chance) for score in own[0].scores}
        rows.loc[len(rows)] = {"Method": "Guessing"} | guessing
        blocks.append(Table(f"{label} In brackets is the 95% interval, given enough groups.", rows, "scores"))
        if protocol != evaluated.held_out.protocol and not protocol.optimistic:
            blocks.append(score_figures.agreement_plot(protocol.name, label, own, evaluated.data))
    return Section("Methods compared", blocks)


def _worst(card: Card, evaluated: Evaluated, examples: Sequence[Example], predictions: pd.DataFrame) -> Section:
    held_out, distinct = evaluated.held_out, evaluated.distinct
    loss = losses(evaluated.data, distinct, held_out.output[distinct], card.sharpness)
    worst = distinct[np.argsort(-loss, kind="stable")[:WORST]]
    own = predictions.iloc[worst]
    rows = pd.DataFrame(
        {
            "Clip": [shorten(name, LONGEST_NAME) for name in own["clip"]],
            "True": own["truth"],
            "Predicted": own["predicted"],
        }
    )
    if card.classes:
        rows["Probability of the truth"] = own["p_truth"].map("{:.1%}".format)
    loaders = {examples[row].name: examples[row].load for row in worst}
    sounds, _ = previews(own["clip"].tolist(), lambda name: loaders[name]())
    caption = "The held-out predictions that were furthest from the truth. A wrong label or a faulty clip shows here."
    return Section("Worst-predicted clips", [Table(caption, rows, sounds=sounds)])
