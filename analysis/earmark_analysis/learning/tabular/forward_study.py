"""The guzheng study's tables of singles, pairs and triples, its histograms, and its own optimistic figure."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from earmark_analysis.learning.card import Protocol
from earmark_analysis.learning.dataset import Dataset
from earmark_analysis.learning.evaluation import Result, scores_of
from earmark_analysis.learning.learners.forest import vote_evidence
from earmark_analysis.learning.methods.forward_selection import ForwardSelection
from earmark_analysis.learning.study import Evaluated, Study
from earmark_analysis.learning.tabular.forward_search import Search, above_chance
from earmark_analysis.learning.tabular.histograms import histograms
from earmark_analysis.learning.tabular.out_of_bag import Tried
from earmark_analysis.progress import Progress
from earmark_analysis.report.description import Block, Plot, Section, Table, Text
from earmark_analysis.report.wording import count, percent

OWN_SEARCH = Protocol(name="own_search", title="Best of its own search", optimistic=True)
SHOWN = 10
HISTOGRAMS = 4


def study(method: ForwardSelection, evaluated: Evaluated, progress: Progress) -> Study:
    data, rows = evaluated.data, method.rows(evaluated.data)[0]
    search, scorer, searched = method.search(rows, evaluated.seed, progress)
    votes = scorer.votes(search.best.columns)
    output = vote_evidence(votes / np.maximum(votes.sum(axis=1, keepdims=True), 1), method.trees)
    folds = np.arange(len(searched)) + 1  # each clip was judged by trees of its own
    own = Result(method, OWN_SEARCH, searched, folds, output, scores_of(data, searched, folds, output.argmax(axis=1)))

    good = len(above_chance(rows.take(searched), search.steps[0]))
    text = (
        f"Of {count(len(method.columns), 'descriptor')}, {good} did better than chance alone, and the pool held "
        f"{len(search.pool)}. This is the search that gave the stored model, on {count(len(searched), 'clip')}. Its "
        "accuracies chose the descriptors, so the best of them are optimistic."
    )
    tables = _tables(method, search)
    blocks: list[Block] = [Text(text), *_shown(method, search), _histograms(method, search, data)]
    return Study(
        results=[own],
        findings=[
            f"The best score of the search itself, which is what the guzheng study reports, is "
            f"{percent(own.scores[0].value)}. It is optimistic, as those clips chose the descriptors; the held-out "
            f"figure is {percent(evaluated.held_out.scores[0].value)}."
        ],
        sections=[Section("Forward selection", blocks)],
        methods=[
            f"“{OWN_SEARCH.title}” is the out-of-bag accuracy of the winning set, on the clips that chose it. For "
            "“held out”, the whole search was repeated in each fold."
        ],
        tables=tables,
    )


def _tables(method: ForwardSelection, search: Search) -> dict[str, pd.DataFrame]:
    def table(tried: Sequence[Tried]) -> pd.DataFrame:
        rows = [(" + ".join(method.names(each.columns)), each.accuracy, each.balanced_accuracy) for each in tried]
        return pd.DataFrame(rows, columns=["descriptors", "accuracy", "balanced_accuracy"])

    singles, *larger = search.steps
    tables = {"singles": table(singles).assign(in_pool=[each.columns[0] in search.pool for each in singles])}
    for name, step in zip(("pairs", "triples"), larger, strict=False):
        tables[name] = table(step).assign(trees=[each.trees for each in step])
    best = [step[0] for step in search.steps]
    return tables | {"search_steps": table(best).assign(chosen=[each == search.best for each in best])}


def _shown(method: ForwardSelection, search: Search) -> list[Block]:
    """As in the paper, the pool is numbered, and larger sets go by those numbers."""
    listed = [each for each in search.steps[0] if each.columns[0] in search.pool or each == search.steps[0][0]]
    number = {each.columns[0]: at + 1 for at, each in enumerate(listed)}

    def numbers(tried: Tried) -> str:
        return " + ".join(str(number[column]) for column in tried.columns)

    singles = pd.DataFrame(
        {"No.": number.values(), "Descriptor": method.names(number), "Accuracy": [percent(e.accuracy) for e in listed]}
    )
    blocks: list[Block] = [Table("The pool: each descriptor alone. All are in tables/singles.csv.", singles)]
    for name, step in zip(("pairs", "triples"), search.steps[1:], strict=False):
        rows = [(numbers(each), percent(each.accuracy), each.trees) for each in step[:SHOWN]]
        caption = (
            f"The best {name}, of {len(step)} in tables/{name}.csv. One with fewer trees dropped out early, and its "
            "accuracy is rougher and tends to be lower."
        )
        blocks.append(Table(caption, pd.DataFrame(rows, columns=["Descriptors", "Accuracy", "Trees"])))
    steps = [
        (len(best.columns), numbers(best), percent(best.accuracy), best == search.best) for best, *_ in search.steps
    ]
    columns = ["Size", "Descriptors", "Accuracy", "Chosen"]
    return [*blocks, Table("The best set of each size.", pd.DataFrame(steps, columns=columns), "search_steps")]


def _histograms(method: ForwardSelection, search: Search, data: Dataset) -> Plot:
    singles = [each for each in search.steps[0] if each.columns[0] in search.pool][:HISTOGRAMS] or search.steps[0][:1]
    table = method.table(data.clips)
    panels = [(method.names(each.columns)[0], each.accuracy, table[:, each.columns[0]]) for each in singles]
    return histograms(panels, data)
