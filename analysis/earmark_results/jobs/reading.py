"""The run that reads an uploaded table and says how, before anything is made of it."""

from pathlib import Path

from earmark_analysis.analyses import find_analysis
from earmark_analysis.progress import Progress
from earmark_results.jobs.inputs import inputs_of
from earmark_studies.models import Run
from earmark_studies.runs.jobs import Outcome

ROWS_SHOWN = 10
COLUMNS_SHOWN = 10


def work(run: Run, folder: Path, progress: Progress) -> Outcome:
    progress(0.1, "Reading the table")
    inputs = inputs_of(run)
    reading = inputs.reading
    assert reading is not None
    find_analysis(reading.kind)
    first = reading.answers.iloc[:ROWS_SHOWN, :COLUMNS_SHOWN]
    rows = [[_shown(cell) for cell in row] for row in first.to_numpy(object)]
    said = [sentence for sentence in reading.description if sentence not in reading.warnings]
    result: dict[str, object] = {"description": said, "header": list(first), "rows": rows, "analysis": reading.kind}
    result["questions"] = list(reading.answers["question"].unique())
    result["attributes"] = [] if inputs.clips is None else list(inputs.clips.columns.drop("clip"))
    return Outcome("The table was read.", reading.warnings, result)


def _shown(cell: object) -> str:
    return f"{cell:g}".replace("nan", "") if isinstance(cell, float) else str(cell)
