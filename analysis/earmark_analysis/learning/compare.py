"""Stored models side by side: their scores by target and method, and their differences on the same clips."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy import stats

from earmark_analysis.errors import InputError
from earmark_analysis.learning.card import METRICS, Card, Protocol, Score
from earmark_analysis.learning.checks import MOST_MODELS
from earmark_analysis.learning.reporting.tables import scores_table
from earmark_analysis.learning.reporting.wording import with_interval
from earmark_analysis.learning.scores import CROSS_VALIDATION_INFLATION
from earmark_analysis.learning.storage import CARD_FILE, damaged, read_card
from earmark_analysis.progress import Progress, silent
from earmark_analysis.report.description import Block, Plot, Report, Section, Table
from earmark_analysis.report.render import write_report
from earmark_analysis.report.style import COLOURS
from earmark_analysis.report.wording import count, decimal, shorten
from earmark_analysis.stats.holm import holm

LEADING = ("accuracy", "pearson_r")
PREDICTIONS = "tables/predictions.csv"


@dataclass(frozen=True)
class Stored:
    """`subject` is the target, numbered where models of one name had different clips, labels or groups."""

    number: int
    card: Card
    predictions: pd.DataFrame
    subject: str

    @property
    def shown(self) -> str:
        return self.subject + ", same recording" * self.card.evaluation.same_recording


Grid = dict[tuple[str, str], Score]
"""By subject and method."""


def compare_models(folders: Sequence[Path], out: Path, progress: Progress = silent) -> str:
    """Write a report into `out`, and return its summary. Of each folder, only the card and the predictions are read."""
    if not 2 <= len(folders) <= MOST_MODELS:
        raise InputError(f"Choose 2 to {MOST_MODELS} models to compare.")
    if (out / CARD_FILE).exists():
        raise InputError(f"{out} is a model, whose report would be replaced. Choose another folder.")
    models = _read(folders)
    summary = f"{count(len(models), 'model')} of {count(len({each.subject for each in models}), 'target')} compared."
    listing = pd.DataFrame(
        {
            "Model": each.number,
            "Target": each.shown,
            "Method": (own := each.card.evaluation.tested[0]).title,
            "Clips": each.card.evaluation.clips,
            "Groups": each.card.evaluation.groups,
            "Held out": f"{own.scores[0].title} {with_interval(own.scores[0])}",
        }
        for each in models
    )
    caption = "The stored models, with 95% intervals."
    if any(each.subject != each.card.target for each in models):
        caption += " Targets of one name are numbered where their clips, labels or groups differ."
    sections = [Section("Models", [Table(caption, listing)])]
    sections += [_grid_section(*key, grid, models) for key, grid in _grids(models).items()]
    scores = pd.concat(scores_table([each.card]).assign(target=each.subject, model=each.number) for each in models)
    report = Report(
        title="Models compared",
        notice=" ".join(dict.fromkeys(each.card.notice for each in models if each.card.notice)),
        findings=[summary, *(f"Model {each.number}: {each.card.summary}" for each in models)],
        sections=sections,
        methods=["Choosing the best of several models and quoting its score is optimistic."],
        tables={"scores": scores},
        record={
            f"Model {each.number}": f"{each.card.title}, weights {each.card.weights_sha256[:12]}" for each in models
        },
    )
    if len(differences := _differences(models)):
        report.tables["differences"] = differences
        report.sections.append(_differences_section(differences))
        report.methods.append(
            "Two models of the same clips and labels are compared clip by clip, by a t-test that counts groups, with "
            "the variance doubled for cross-validation and Holm’s correction over all pairs."
        )
    write_report(report, out, progress)
    return summary


def _read(folders: Sequence[Path]) -> list[Stored]:
    found, versions = [], dict[str, list[object]]()
    for folder in folders:
        card = read_card(folder)
        try:
            table = pd.read_csv(folder / PREDICTIONS, dtype=str, keep_default_na=False)
            table = table[["clip", "truth", "predicted", "group"]].sort_values("clip", kind="stable", ignore_index=True)
        except (OSError, ValueError, KeyError) as error:
            raise damaged(folder, f"{PREDICTIONS} cannot be read") from error
        content = table[["clip", "truth"]].to_numpy().tolist(), pd.factorize(table["group"])[0].tolist()
        known = versions.setdefault(card.target, [])
        known += [content] * (content not in known)
        found.append((card, table, known.index(content) + 1))
    return [
        Stored(number, card, table, card.target + f" ({version})" * (len(versions[card.target]) > 1))
        for number, (card, table, version) in enumerate(found, start=1)
    ]


def _grids(models: Sequence[Stored]) -> dict[tuple[str, Protocol], Grid]:
    """A stored model's own result comes before the same method's in another model's report."""
    stored = Counter((each.subject, each.card.evaluation.tested[0].title) for each in models)
    grids: dict[tuple[str, Protocol], Grid] = {}
    for own in (True, False):
        for each in models:
            lead = each.card.evaluation.tested[0]
            for tested in each.card.evaluation.tested:
                twice = stored[each.subject, tested.title] > 1
                if (tested.title == lead.title) != own or (twice and not own):
                    continue
                for score in [score for score in tested.scores if score.metric in LEADING]:
                    key = each.shown, tested.title + f", model {each.number}" * twice
                    grids.setdefault((score.metric, tested.protocol), {}).setdefault(key, score)
    return grids


def _grid_section(metric: str, protocol: Protocol, grid: Grid, models: Sequence[Stored]) -> Section:
    subjects, methods = (list(dict.fromkeys(names)) for names in zip(*grid, strict=True))
    cells = {method: [grid.get((subject, method)) for subject in subjects] for method in methods}
    table = pd.DataFrame(
        {method: [score and with_interval(score) for score in own] for method, own in cells.items()}, index=subjects
    )
    shown, cards = next(iter(grid.values())).shown, {each.shown: each.card for each in models}
    chances = {subject: score.chance for (subject, _), score in grid.items()}
    beside = "Guessing" if metric == "accuracy" else "Ceiling (√alpha)"
    marks = [chances[name] if metric == "accuracy" else cards[name].evaluation.ceiling for name in subjects]
    marked = any(mark is not None for mark in marks)
    # Correlations on several scales are averaged, as in the timbre study. Accuracies of unlike tasks are not.
    if metric == "pearson_r" and len({cards[name].target for name in subjects}) == len(subjects) > 1:
        table.loc["Mean of the targets"] = [
            shown(np.mean([score.value for score in own if score]).item() if all(own) else None)
            for own in cells.values()
        ]
    if marked:
        table[beside] = pd.Series(map(shown, marks), subjects)
    table = (
        table.T.rename_axis("Method")
        if len(subjects) == 1 or len(methods) > max(4, len(subjects))
        else table.rename_axis("Target")
    )
    caption = f"{METRICS[metric]} by target and method, with 95% intervals."
    caption += " This protocol is optimistic." * protocol.optimistic
    draw = partial(_draw_grid, subjects, cells, metric, marks)
    blocks: list[Block] = [
        Table(caption, table.reset_index(), "scores"),
        Plot(
            f"{metric}_{protocol.name}",
            caption + f" Dashed: {beside.lower()}." * marked,
            draw,
            (6.5, 2.8 + 0.15 * (len(methods) // 3)),
        ),
    ]
    return Section(f"{METRICS[metric]}: {protocol.title}", blocks)


def _draw_grid(
    subjects: list[str], cells: dict[str, list[Score | None]], metric: str, marks: list[float | None], figure: Figure
) -> None:
    axes, width = figure.subplots(), min(0.8 / len(cells), 0.12 * len(subjects))
    for index, (method, own) in enumerate(cells.items()):
        scores = {at + width * (index + 0.5 - len(cells) / 2): score for at, score in enumerate(own) if score}
        heights, hatch = [score.value for score in scores.values()], ("", "//", "..")[index // 6 % 3]
        axes.bar(
            list(scores), heights, width, label=shorten(method, 44), fc=COLOURS[index % 6], ec="white", hatch=hatch
        )
        ends = np.array([(score.low, score.high) for score in scores.values()], float)
        axes.vlines(list(scores), *ends.T, color="black", linewidth=0.7)
    places = np.arange(len(subjects))
    axes.hlines(np.array(marks, float), places - 0.45, places + 0.45, color="black", linestyle="--", linewidth=1)
    axes.axhline(0, color="black", linewidth=0.6)
    axes.set_xticks(
        places, [shorten(name, 40).replace(", ", ",\n") for name in subjects], rotation=90 * (len(subjects) > 6)
    )
    axes.set(ylabel=METRICS[metric], ylim=(None, 1), xlim=(-0.5, len(subjects) - 0.5))
    if metric == "accuracy":
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside lower center", ncols=2)


def _differences(models: Sequence[Stored]) -> pd.DataFrame:
    rows = []
    for first, second in combinations(models, 2):
        if first.subject != second.subject:
            continue
        by_clip = _measure(first) - _measure(second)
        sums = (by_clip - by_clip.mean()).groupby(first.predictions["group"]).sum()
        variance = CROSS_VALIDATION_INFLATION * np.square(sums).sum() * len(sums) / (len(sums) - 1)
        error, value = np.sqrt(variance) / len(by_clip), by_clip.mean()
        half = stats.t.ppf(0.975, len(sums) - 1) * error if error else np.nan
        p = 2 * stats.t.sf(abs(value) / error, len(sums) - 1) if error else np.nan
        metric = "accuracy" if first.card.classes else "mean_squared_error"
        rows.append((first.number, second.number, metric, value, value - half, value + half, p))
    table = pd.DataFrame(rows, columns=["model", "other", "metric", "difference", "low", "high", "p"])
    return table.assign(p_holm=holm(table["p"])) if rows else table


def _measure(model: Stored) -> pd.Series:
    truth, predicted = model.predictions["truth"], model.predictions["predicted"]
    return (truth == predicted) * 1.0 if model.card.classes else (truth.astype(float) - predicted.astype(float)) ** 2


def _differences_section(differences: pd.DataFrame) -> Section:
    rows = pd.DataFrame(
        {
            "Models": f"{row.model} minus {row.other}",
            "Score": row.metric.replace("_", " ").capitalize(),
            "Difference": row.difference,
            "95% interval": "–" if np.isnan(row.low) else f"{decimal(row.low, 3)} to {decimal(row.high, 3)}",
            "p (Holm)": row.p_holm,
        }
        for row in differences.itertuples()
    )
    caption = "Held-out differences on the same clips. There is no test where every group differs alike."
    return Section("Differences", [Table(caption, rows, "differences")])
