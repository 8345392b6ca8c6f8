"""The run that writes a report, with a snapshot of what went into it."""

import inspect
import json
from pathlib import Path
from typing import Any

import pandas as pd

from earmark_analysis.analyses import find_analysis
from earmark_analysis.progress import Progress, span
from earmark_analysis.report.description import Report
from earmark_analysis.report.render import write_report
from earmark_analysis.request import with_reading
from earmark_analysis.tables.write import write_csv
from earmark_results.asking import ReportOptions
from earmark_results.jobs.inputs import Inputs, inputs_of, pack
from earmark_studies.models import Run
from earmark_studies.runs.jobs import Outcome
from earmark_studies.wording import plural

# The columns of a report's tables that the admin shows or acts on.
_KEPT = {
    "listeners": ["listener", "kept", "reason", "flags", "answers", "agreement"],
    "cut": ["question", "proposed_cut"],
    "terms": ["term", "chosen", "opposite"],
    "gains": ["clip", "gain_db"],
}


def work(run: Run, folder: Path, progress: Progress) -> Outcome:
    progress(0, "Gathering the answers")
    inputs = inputs_of(run)
    analysis = find_analysis(inputs.analysis)
    accepted = inspect.signature(analysis).parameters
    options = {name: value for name, value in _options(inputs, run).items() if name in accepted}
    report = analysis(
        inputs.answers,
        clips=inputs.clips,
        title=inputs.title,
        seed=run.seed,
        progress=span(progress, 0.1, 0.4),
        **options,
    )
    write_report(with_reading(report, inputs.reading) if inputs.reading else report, folder, span(progress, 0.4, 0.95))
    (folder / "input").mkdir()
    for name, table in (("answers", inputs.answers), ("clips", inputs.clips)):
        if table is not None:
            write_csv(folder / "input" / f"{name}.csv", list(table), table.itertuples(index=False))
    pack(folder, "report.zip")
    listeners = plural(
        inputs.answers["listener"].nunique(), "simulated listener" if run.settings.get("simulated") else "listener"
    )
    return Outcome(f"From {plural(len(inputs.answers), 'answer')} of {listeners}.", result=_result(report, inputs))


def _options(inputs: Inputs, run: Run) -> dict[str, Any]:
    """The source's own options, overridden by what the researcher chose for this report."""
    chosen = ReportOptions.model_validate(run.settings["options"]).model_dump(exclude_none=True)
    questions = list(inputs.answers["question"].unique())
    if "cut" in chosen:
        chosen["cuts"] = dict.fromkeys(questions, chosen.pop("cut"))
    if "max_sd" in chosen:
        chosen["max_sd"] = dict.fromkeys(questions, chosen["max_sd"])
    return inputs.options | chosen


def _result(report: Report, inputs: Inputs) -> dict[str, Any]:
    def records(table: pd.DataFrame, columns: list[str]) -> Any:
        return json.loads(table[table.columns.intersection(columns)].to_json(orient="records", double_precision=15))

    tables = {name: records(report.tables[name], columns) for name, columns in _KEPT.items() if name in report.tables}
    attributes = [] if inputs.clips is None else list(inputs.clips.columns.drop("clip"))
    return {"findings": report.findings, "notice": report.notice, "attributes": attributes, **tables}
