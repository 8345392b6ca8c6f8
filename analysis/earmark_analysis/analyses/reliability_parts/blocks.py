"""The body of the reliability section."""

from collections import defaultdict

import pandas as pd

from earmark_analysis.analyses.part import INTERVAL
from earmark_analysis.analyses.reliability_parts import sentences
from earmark_analysis.analyses.reliability_parts.results import QuestionReliability
from earmark_analysis.analyses.reliability_parts.sentences import NAMES
from earmark_analysis.report.description import Block, Table, Text
from earmark_analysis.report.wording import count, decimal, listing

_MEANINGS = {
    "cronbach_alpha": "the mean of these listeners",
    "icc1": "one rating, if each {noun} has its own listeners",
    "icc2": "one rating, listeners' biases counted as error",
    "icc3": "one rating, listeners' biases removed",
    "icc1k": "the mean, if each {noun} has its own listeners",
    "icc2k": "the mean, listeners' biases counted as error",
    "icc3k": "the mean, listeners' biases removed",
    "krippendorff_alpha": "one rating, in any design",
}


def in_full(result: QuestionReliability, target: float, noun: str, *, named: bool) -> list[Block]:
    text = [
        f"“{result.name}”:" * named,
        sentences.headline(result, noun),
        sentences.weakest(result),
        sentences.panel(result, target, noun),
    ]
    rows = pd.DataFrame(
        [(NAMES[key], _MEANINGS[key].format(noun=noun), e.value, e.low, e.high) for key, e in result.estimates.items()],
        columns=["Statistic", "Reliability of", "Value", *INTERVAL.values()],
    )
    table = [Table(f"Reliability for “{result.name}”.", rows, "reliability")] if rows["Value"].notna().any() else []
    return [Text(" ".join(filter(None, text))), *table, *(notes([result]) if table else [])]


def in_brief(results: list[QuestionReliability], target: float) -> list[Block]:
    rows = pd.DataFrame(
        {
            "Question": result.name,
            "Listeners": result.scores["listener"].nunique(),
            "Cronbach's alpha": result.alpha.value,
            "95% low": result.alpha.low,
            "95% high": result.alpha.high,
            **{NAMES[key]: result.estimates[key].value for key in ("icc2k", "krippendorff_alpha")},
            "More needed": result.size.more,
        }
        for result in results
    ).astype({"More needed": "Int64"})
    caption = (
        "Reliability of each question. Cronbach's alpha and ICC(2,k) describe the listeners' mean; "
        f"Krippendorff's alpha, one rating. The last column counts the further listeners for a reliability of "
        f"{target:g}. All six ICCs, with their intervals, are in tables/reliability.csv."
    )
    defined = rows.drop(columns=["Question", "Listeners"]).notna().any(axis=None)
    return [*([Table(caption, rows, "reliability")] if defined else []), *notes(results)]


def notes(results: list[QuestionReliability]) -> list[Text]:
    """Why a value or an interval is missing, and the rules for gaps. Each is said once."""
    questions = defaultdict(list)
    for result in results:
        statistics = defaultdict(list)
        for key, found in result.estimates.items():
            # A question shown alone has had the reason for its alpha in its first sentence.
            if found.note and (len(results) > 1 or key != "cronbach_alpha" or found.defined):
                statistics[found.note if found.defined else f"undefined, as {found.note}"].append(NAMES[key])
        for note, names in statistics.items():
            questions[", ".join(names), note].append(result.name)
    found_notes = [
        f"{names}{f' for {listing(where)}' if len(results) > 1 else ''}: {note}."
        for (names, note), where in questions.items()
    ]
    return [Text(" ".join(found_notes))] if found_notes else []


def repeats(table: pd.DataFrame, noun: str) -> list[Block]:
    text = (
        f"{count(table['listener'].nunique(), 'listener')} rated some {noun}s more than once. The SD of such repeats "
        f"has a median of {decimal(table['sd'].median())}; lower is steadier. Repeats were then averaged, so that each "
        f"listener counts once for each {noun}."
    )
    columns = {"question": "Question", "listener": "Listener", "clips": "Repeated", "sd": "SD of repeats", **INTERVAL}
    rows = table.sort_values("sd", ascending=False, kind="stable").head(5).rename(columns=columns)
    rows = rows.drop(columns="Question") if table["question"].nunique() == 1 else rows
    return [Text(text), Table("The least steady listeners. Everyone is in tables/repeats.csv.", rows)]
