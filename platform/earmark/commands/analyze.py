"""`earmark analyze`: the report for a table of answers."""

import atexit
import gc
import os
from pathlib import Path
from typing import Any

import click

from earmark.commands.layout import WithLayout
from earmark.commands.terminal import progress_bar

_TABLE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command(cls=WithLayout)
@click.argument("answers", type=_TABLE)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="The report's folder.")
@click.option("--describe", is_flag=True, help="Only say how the file is read, and write no report.")
@click.option("--clips", type=_TABLE, help="A clips table: the column clip, then attributes such as truth.")
@click.option(
    "--audio",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder of the clips that a 3D space plays.  [default: the clips table's]",
)
@click.option("--title", help="The report's title.")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True, help="The seed for resampling.")
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    default=min(os.cpu_count() or 1, 4),
    help="How many figures are drawn at once.  [default: the cores, up to 4]",
)
@click.option("--exclude", multiple=True, metavar="LISTENER=REASON", help="Leave a listener out. Repeat for more.")
@click.option("--keep", multiple=True, metavar="LISTENER=REASON", help="Keep a listener whom a rule would exclude.")
@click.option("--exclude-distant", metavar="COUNT", help="Leave out the most distant listeners of each question.")
@click.option("--group", "groups", multiple=True, metavar="COLUMN", help="A column that groups the listeners.")
@click.option("--attribute", metavar="COLUMN", help="The clip attribute that colours plots and is compared first.")
@click.option("--item-by", metavar="COLUMN", help="The clip attribute that links the clips of different questions.")
@click.option("--scale", "scales", multiple=True, metavar="[QUESTION=]LOW,HIGH", help="The ends of the scale.")
@click.option(
    "--cut",
    "cuts",
    multiple=True,
    metavar="[QUESTION=]RATING",
    help="The rating that divides two classes. By default, the dip in the density of clip means is proposed.",
)
@click.option(
    "--max-sd",
    multiple=True,
    metavar="[QUESTION=]SD",
    help="Classes are made from the clips with an SD under this; 'none' keeps all.  [default: 2]",
)
@click.option("--label", "labels", multiple=True, metavar="TERM=TEXT", help="The name to show for a term.")
@click.option("--terms", multiple=True, metavar="A,B,…", help="All the terms that were offered.")
@click.option("--options", multiple=True, metavar="[QUESTION=]A,B,…", help="All the options of a choice.")
@click.option("--skip", multiple=True, metavar="ANSWER", help="An answer that is no choice, such as 'pass'.")
@click.option("--margin", metavar="SHARE", help="How near to chance counts as equivalent to it.  [default: 0.05]")
@click.option("--set", "further", multiple=True, metavar="NAME=VALUE", help="Any other setting of the analysis.")
def command(answers: Path, out: Path | None, describe: bool, jobs: int, **given: Any) -> None:
    """Write the report and tables for a table of answers.

    ANSWERS is a CSV, TSV, XLS, XLSX or ODS file, long (listener, clip, question, value) or wide. Where it holds several
    kinds of answer, or parts of a study, the largest is reported in the folder and the others in folders inside it.
    """
    if out is None and not describe:
        raise click.UsageError("Missing option '--out'.")
    gc.set_threshold(100_000)  # the default spends a fifth of the time searching freshly imported modules for garbage
    atexit.register(gc.freeze)  # and searches them again on the way out
    from earmark_analysis.tables.clips import read_clips
    from earmark_analysis.tables.reading import Layout, read_all

    layout = Layout(**{name: given.pop(name) for name in Layout.model_fields})
    table = given.pop("clips")
    clips = read_clips(table) if table else None
    readings = read_all(answers, layout, truths=[] if clips is None else clips.get("truth", []))
    for sentence in dict.fromkeys(sentence for reading in readings for sentence in reading.description):
        click.echo(sentence, err=not describe)
    if out is None or describe:
        return

    from earmark_analysis.progress import span
    from earmark_analysis.report.render import write_report
    from earmark_analysis.request import Request

    audio = given.pop("audio") or (table and table.parent)
    title = given.pop("title") or f"Listening test: {answers.name}"
    request = Request(title, given.pop("seed"), clips, audio, given.pop("exclude"), given.pop("keep"), _settings(given))
    planned = request.jobs(readings)
    for kind in sorted({reading.kind for reading in readings} - {job.reading.kind for job in planned}):
        click.echo(f"There is no analysis for the kind “{kind}”, so those answers are left out.", err=True)
    for job in planned:
        with progress_bar() as progress:
            report = job.run(span(progress, 0, 0.3))
            write_report(report, out / job.folder, span(progress, 0.3, 1), jobs=jobs)
        for line in filter(None, [report.notice, *report.findings]):
            click.echo(line)
        click.echo(out / job.folder / "report.html")


def _settings(given: dict[str, Any]) -> dict[str, tuple[str, list[str]]]:
    """For each keyword of an analysis that was given: its option, and the texts."""
    options = {parameter.name: parameter.opts[0] for parameter in command.params}
    further = given.pop("further")
    found = {
        name: (options[name], [text] if isinstance(text, str) else [*text]) for name, text in given.items() if text
    }
    for text in further:
        name, _, value = text.partition("=")
        found.setdefault(name.replace("-", "_"), (f"--set {name}", []))[1].append(value)
    return found
