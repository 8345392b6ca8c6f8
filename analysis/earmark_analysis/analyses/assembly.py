"""A report from its parts."""

from collections.abc import Sequence
from importlib.metadata import version

import pandas as pd

from earmark_analysis.analyses.inputs import simulation_notice, spelling_warnings
from earmark_analysis.analyses.part import Part
from earmark_analysis.report.description import Report, Section, Text
from earmark_analysis.report.record import table_hash, versions
from earmark_analysis.tables.answers import COLUMNS


def assemble(
    analysis: str,
    title: str,
    answers: pd.DataFrame,
    clips: pd.DataFrame | None,
    *,
    extent: str,
    results: Sequence[Part],
    checks: Sequence[Part],
    warnings: Sequence[str],
    seed: int,
) -> Report:
    """`extent` says who answered what. `results` come before `checks` in the report, but after them in the methods."""
    parts, notice = [*results, *checks], simulation_notice(answers)
    to_check = [Text(text, warning=True) for text in (*spelling_warnings(answers), *warnings)]
    paragraphs = [
        [extent, *["Simulated listeners gave some or all of the answers."] * bool(notice)]
        + [sentence for part in checks for sentence in part.methods],
        *(list(part.methods) for part in results if part.methods),
    ]
    paragraphs[-1].append(f"The analysis was made with Earmark {version('earmark')}.")
    record = {"Analysis": analysis} | {key: value for part in parts for key, value in part.record.items()}
    record |= {"Seed": str(seed), "Answers (SHA-256)": table_hash(answers.filter([*COLUMNS, "other"]))}
    if clips is not None:
        record["Clips table (SHA-256)"] = table_hash(clips)
    return Report(
        title=title,
        notice=notice,
        findings=[extent, *(finding for part in parts for finding in part.findings)],
        sections=[Section("Check the input", [*to_check])] * bool(to_check) + [s for p in parts for s in p.sections],
        methods=[" ".join(sentences) for sentences in paragraphs],
        tables={name: table for part in parts for name, table in part.tables.items()},
        record=record | versions("numpy", "scipy", "pandas", "matplotlib"),
    )
