"""The run that writes a report, with a snapshot of what went into it."""

import inspect
import json
from pathlib import Path
from typing import Any

import pandas as pd
from django.db.models import Max

from earmark_analysis.analyses import find_analysis
from earmark_analysis.progress import Progress, span
from earmark_analysis.report.description import Report
from earmark_analysis.report.render import write_report
from earmark_analysis.request import with_reading
from earmark_analysis.tables.write import write_csv
from earmark_results.jobs.inputs import form_words, inputs_of, pack
from earmark_results.options import options_for
from earmark_studies.clips.sounds import sound_of
from earmark_studies.models import Answer, Run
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
    last_answer = Answer.objects.aggregate(last=Max("pk", default=0))["last"]
    inputs = inputs_of(run)
    analysis = find_analysis(inputs.analysis)
    options = options_for(inputs.analysis).model_validate(run.settings["options"]).over(inputs.options)
    if inputs.stimuli and "audio" in inspect.signature(analysis).parameters:
        options["audio"] = lambda name: sound_of(inputs.stimuli[name])
    with form_words():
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
            write_csv(
                folder / "input" / f"{name}.csv", list(table), zip(*(table[c].tolist() for c in table), strict=True)
            )
    pack(folder, "report.zip")
    listeners = plural(
        inputs.answers["listener"].nunique(), "simulated listener" if run.settings.get("simulated") else "listener"
    )
    return Outcome(f"From {listeners}.", result=_result(report) | {"last_answer": last_answer})


def _result(report: Report) -> dict[str, Any]:
    def records(table: pd.DataFrame, columns: list[str]) -> Any:
        return json.loads(table[table.columns.intersection(columns)].to_json(orient="records", double_precision=15))

    tables = {name: records(report.tables[name], columns) for name, columns in _KEPT.items() if name in report.tables}
    return {"findings": report.findings, "notice": report.notice, **tables}
