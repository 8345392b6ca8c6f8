"""The frame that the reports on graded terms, marked terms and dissimilarities share."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from earmark_analysis.analyses.inputs import extent, opening, simulation_notice
from earmark_analysis.analyses.part import Part, assemble
from earmark_analysis.report.description import Report
from earmark_analysis.report.record import table_hash, versions
from earmark_analysis.tables.answers import COLUMNS


def whole_report(
    analysis: str,
    title: str,
    answers: pd.DataFrame,
    clips: pd.DataFrame | None,
    *,
    design: str = "",
    results: Sequence[Part],
    checks: Sequence[Part],
    warnings: Sequence[str],
    seed: int,
) -> Report:
    """`design` says who answered what, if they did not rate clips. In the methods, `checks` come before `results`."""
    start, design = opening(answers, clips, warnings), design or extent(answers)
    given = start.record | {"Answers (SHA-256)": table_hash(answers.filter([*COLUMNS, "other"]))}
    start = replace(start, findings=[design], methods=[design, *start.methods[1:]], record={"Analysis": analysis})
    end = Part(record={"Seed": str(seed)} | given | versions("numpy", "scipy", "pandas", "matplotlib"))
    methods = [[start, *checks], *([part] for part in results)]
    return assemble(title, simulation_notice(answers), [start, *results, *checks, end], methods)
