"""Read anybody's table of answers, and say how it was read."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from earmark_analysis.errors import InputError
from earmark_analysis.report.wording import count, listing
from earmark_analysis.tables.answers import typed_answers
from earmark_analysis.tables.finding import ONLY_QUESTION, find_answers
from earmark_analysis.tables.kinds import IN_WORDS, OF_TWO, is_export, recognise
from earmark_analysis.tables.layout import Layout
from earmark_analysis.tables.names import fold
from earmark_analysis.tables.tidying import one_spelling, without_code
from earmark_analysis.tables.values import mostly_numbers

__all__ = ["Layout", "Reading", "read", "read_all"]


@dataclass(frozen=True)
class Reading:
    """The answers of one kind, ready for its analysis.

    `answers` is the long table. `description` says in plain sentences how the file was read, and ends with the
    `warnings`: what the user should check. `part` names the study's part, where the table is an export.
    """

    answers: pd.DataFrame
    kind: str
    description: list[str]
    warnings: list[str]
    part: str = ""


@dataclass(frozen=True)
class _Share:
    """The rows that go to one analysis, and why they are of that kind."""

    rows: pd.DataFrame
    kind: str
    reason: str
    part: str = ""

    def __str__(self) -> str:
        if self.part:
            return f"part {self.part} ({self.kind})"
        return f"{listing(list(self.rows['question'].unique()))} ({self.kind})"


def read(path: Path, layout: Layout | None = None, *, name: str | None = None, truths: Collection[str] = ()) -> Reading:
    """Read a CSV, TSV, XLS, XLSX or ODS file, long or wide. Raises InputError where it is ambiguous or unreadable.

    `name` is the file's name for messages, and decides the format. `truths`, the right answers in a clips table, let
    choices that are written as numbers be recognised. Of several kinds or parts, the one with most answers is read.
    """
    layout, name = layout or Layout(), name or path.name
    shares, notes, warnings = _shares(path, layout, name, truths)
    if others := ", ".join(map(str, shares[1:])):
        warnings.append(f"Only {shares[0]} was read. The file also holds {others}: choose with --kind or --part.")
    return _reading(shares[0], notes, warnings, layout, name)


def read_all(
    path: Path, layout: Layout | None = None, *, name: str | None = None, truths: Collection[str] = ()
) -> list[Reading]:
    """As `read`, but with a reading for each kind, or each part of an export: the one with most answers first."""
    layout, name = layout or Layout(), name or path.name
    shares, notes, warnings = _shares(path, layout, name, truths)
    return [_reading(share, notes, warnings, layout, name) for share in shares]


def _shares(
    path: Path, layout: Layout, name: str, truths: Collection[str]
) -> tuple[list[_Share], list[str], list[str]]:
    table, notes, warnings = find_answers(path, layout, name)
    if "role" in table and (practice := table["role"].str.casefold() == "practice").any():
        notes.append(f"Left out: {count(int(practice.sum()), 'practice answer')}.")
        table = table[~practice]
    if layout.missing:
        table = without_code(table, layout.missing)
        notes.append(f"“{layout.missing}” stands for no answer.")
    if exported := is_export(table):
        table = table.assign(kind=table["kind"].str.casefold())
        if (asked := table["kind"] == "questionnaire").any():
            notes.append(f"Left out: {count(int(asked.sum()), 'answer')} to questionnaires, which concern no clip.")
            table = table[~asked]
    if table.empty:
        raise InputError(f"{name} holds only practice trials or questionnaires, so there is nothing to analyse.")
    for column in ("part", "question", *(["kind"] if exported else [])):
        if wanted := getattr(layout, column):
            table = _only(table, column, wanted, name, strict=column != "kind" or table["kind"].nunique() > 1)
    if not exported:
        table, merged = one_spelling(table)
        warnings += merged
    shares = _exported(table, layout) if exported else _by_question(table, layout, truths, warnings)
    return sorted(shares, key=lambda share: -len(share.rows)), notes, warnings


def _only(table: pd.DataFrame, column: str, wanted: str, name: str, *, strict: bool) -> pd.DataFrame:
    present = list(table[column].unique()) if column in table else []
    if fitting := [value for value in present if fold(value) == fold(wanted)]:
        return table[table[column].isin(fitting)]
    if strict:
        raise InputError(f"{name} has no {column} “{wanted}”. It has {listing(present, 30) or 'none'}. See --{column}.")
    return table


def _exported(table: pd.DataFrame, layout: Layout) -> list[_Share]:
    parts = table["part"] if "part" in table else pd.Series("", index=table.index)
    reason = "as asked" if layout.kind else "as the column “kind” says"
    return [
        _Share(
            rows.loc[:, rows.ne("").any() | rows.columns.isin(["clip", "value"])],
            fold(layout.kind or kind),
            reason,
            part,
        )
        for (kind, part), rows in table.groupby([table["kind"].to_numpy(), parts.to_numpy()], sort=False)
    ]


def _by_question(table: pd.DataFrame, layout: Layout, truths: Collection[str], warnings: list[str]) -> list[_Share]:
    questions = dict(list(table.groupby("question", sort=False)))
    if layout.kind:
        worded = [question for question, rows in questions.items() if not mostly_numbers(rows["value"])]
        if fold(layout.kind) not in IN_WORDS and 0 < len(worded) < len(questions):
            warnings.append(f"Questions that were answered in words were left out: {listing(worded)}.")
            table = table[~table["question"].isin(worded)]
        if fold(layout.kind) in OF_TWO:
            kinds = {question: recognise(rows, truths)[0] for question, rows in questions.items()}
            unlike = [question for question, kind in kinds.items() if kind in OF_TWO - {fold(layout.kind)}]
            if unlike and fold(layout.kind) in kinds.values():
                warnings.append(f"Questions of the kind “{kinds[unlike[0]]}” were left out: {listing(unlike)}.")
                table = table[~table["question"].isin(unlike)]
        return [_Share(table, fold(layout.kind), "as asked")]
    found = defaultdict(list)
    reasons = {}
    for question, rows in questions.items():
        kind, reasons[kind] = recognise(rows, truths)
        found[kind].append(question)
    return [
        _Share(table[table["question"].isin(names)], kind, f"as {reasons[kind]} (see --kind)")
        for kind, names in found.items()
    ]


def _reading(share: _Share, notes: list[str], warnings: list[str], layout: Layout, name: str) -> Reading:
    worded = share.kind in IN_WORDS
    answers, unreadable = typed_answers(share.rows, layout, name, numeric=not worded)
    answers = answers.reset_index(drop=True)
    if worded and not is_export(answers):
        answers["value"] = answers["value"].replace(["NA", "#N/A", "NaN"], "")
        answers["question"] = answers["question"].replace(ONLY_QUESTION, share.kind)
    empty = int((answers["value"] == "" if worded else answers["value"].isna()).sum())
    names = {column: answers[column] for column in ("listener", "clip", "question")}
    if "other" in answers:
        names["clip"] = pd.concat([answers["clip"], answers["other"][answers["other"] != ""]])
    description = [
        *notes,
        f"The kind is “{share.kind}”, {share.reason}.",
        f"{count(len(answers) - empty, 'answer')} read"
        + (f", and {count(empty, 'cell')} with none." if empty else "."),
        *(
            f"{count(cells.nunique(), column)}: {listing(list(cells.unique()), 3 + 7 * (column == 'question'))}."
            for column, cells in names.items()
        ),
    ]
    warnings = [*warnings, *unreadable]
    return Reading(answers, share.kind, [*description, *warnings], warnings, share.part)
