"""The reliability of numeric answers, for any analysis."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

import pandas as pd

from earmark_analysis.analyses.inputs import by_question, labelled
from earmark_analysis.analyses.part import Part, stacked
from earmark_analysis.analyses.reliability_parts import blocks, sentences
from earmark_analysis.analyses.reliability_parts.results import QuestionReliability, question_reliability
from earmark_analysis.errors import InputError
from earmark_analysis.report.description import Section
from earmark_analysis.stats.ratings import listener_scores, repeat_consistency

TARGET = 0.9
MOST_IN_FULL = 2
"""With more questions than this, they share one table."""


@dataclass(frozen=True, kw_only=True)
class Reliability(Part):
    """`tables` has `reliability`, `listeners_needed` and, if they apply, `alpha_without_listener` and `repeats`."""

    questions: dict[str, QuestionReliability]


def assess_reliability(
    answers: pd.DataFrame,
    *,
    target_reliability: float = TARGET,
    noun: str = "clip",
    labels: Mapping[str, str] | None = None,
) -> Reliability:
    """Assess each question of the output of `numeric_answers`, usually after screening.

    Each value of `clip` is one case, which the sentences call `noun`. For judgements of pairs, put a name for the pair
    in `clip` and pass `noun="pair"`. `labels` holds the names to show for questions; the tables keep their own.
    """
    if not 0 < target_reliability < 1:
        raise InputError(f"The target reliability is {target_reliability:g}. Give a number between 0 and 1.")
    target, labels = target_reliability, labels or {}
    questions = {
        name: question_reliability(labels.get(name, name), listener_scores(rows), target)
        for name, rows in by_question(answers).items()
    }
    results = list(questions.values())
    tables = _tables(questions, target)
    if len(results) == 1:
        findings = [f"{sentences.headline(results[0], noun)} {sentences.panel(results[0], target, noun)}".strip()]
    else:
        findings = [" ".join(sentences.summary(results, target))]
    if len(results) > MOST_IN_FULL:
        body = blocks.in_brief(results, target)
    else:
        body = [block for result in results for block in blocks.in_full(result, target, noun, named=len(results) > 1)]
    if "repeats" in tables:
        body += blocks.repeats(labelled(tables["repeats"], labels), noun)
    return Reliability(
        questions=questions,
        findings=findings,
        sections=[Section("Reliability", body)],
        methods=sentences.methods(results, noun),
        tables=tables,
        record={"Target reliability": f"{target:g}"},
    )


def _tables(questions: dict[str, QuestionReliability], target: float) -> dict[str, pd.DataFrame]:
    def estimates(result: QuestionReliability) -> pd.DataFrame:
        return pd.DataFrame([{"statistic": key, **asdict(found)} for key, found in result.estimates.items()])

    def needed(result: QuestionReliability) -> pd.DataFrame:
        sizes = pd.DataFrame([asdict(result.size)], dtype="Int64")
        return sizes.assign(target=target, basis=result.basis)[["target", "basis", *sizes]]

    def without(result: QuestionReliability) -> pd.DataFrame:
        alpha = result.without.to_numpy()
        return pd.DataFrame({"listener": result.without.index, "alpha": alpha, "change": alpha - result.alpha.value})

    tables = {
        "reliability": stacked(questions, estimates),
        "listeners_needed": stacked(questions, needed),
        "alpha_without_listener": stacked(questions, without),
        "repeats": stacked(questions, lambda result: repeat_consistency(result.scores)),
    }
    return {name: table for name, table in tables.items() if len(table)}
