"""`earmark analyze`: the report for a table of answers."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

import click

from earmark.commands.terminal import progress_bar
from earmark_analysis.progress import span
from earmark_analysis.tables.numbers import parse_number

_TABLE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("answers", type=_TABLE)
@click.option("--kind", default="rating", show_default=True, help="The kind of test that the answers come from.")
@click.option("--clips", type=_TABLE, help="A clips table, whose attributes are added to tables/clips.csv.")
@click.option(
    "--cut",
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
@click.option("--title", help="The report's title.")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True, help="The seed for resampling.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="The report's folder.")
def command(
    answers: Path,
    kind: str,
    clips: Path | None,
    cut: Sequence[str],
    max_sd: Sequence[str],
    title: str | None,
    seed: int,
    out: Path,
) -> None:
    """Write the report and tables for a table of answers.

    ANSWERS is a CSV, TSV, XLS, XLSX or ODS file with the columns listener, clip, value and, if there are several
    questions, question.
    """
    from earmark_analysis.analyses import find_analysis
    from earmark_analysis.report.render import write_report
    from earmark_analysis.tables.answers import read_answers
    from earmark_analysis.tables.clips import read_clips

    analysis = find_analysis(kind)
    table = read_answers(answers)
    attributes = read_clips(clips) if clips else None
    questions = list(table["question"].unique())
    settings = {
        "cuts": _by_question("--cut", cut, questions, parse_number),
        "max_sd": _by_question("--max-sd", max_sd, questions, _sd_limit),
    }
    with progress_bar() as progress:
        report = analysis(
            table,
            clips=attributes,
            title=title or f"Listening test: {answers.name}",
            seed=seed,
            progress=span(progress, 0, 0.3),
            **{name: value for name, value in settings.items() if value},
        )
        write_report(report, out, span(progress, 0.3, 1))
    for line in filter(None, [report.notice, *report.findings]):
        click.echo(line)
    click.echo(out / "report.html")


def _sd_limit(text: str) -> float:
    return math.inf if text.casefold() == "none" else parse_number(text)


def _by_question(
    option: str, given: Sequence[str], questions: list[str], parse: Callable[[str], float]
) -> dict[str, float]:
    """A bare value is for every question that has none of its own."""
    general: dict[str, float] = {}
    named: dict[str, float] = {}
    for text in given:
        question, _, value = text.rpartition("=")
        if question and question not in questions:
            raise click.BadParameter(f"no question is named “{question}”: {', '.join(questions)}", param_hint=option)
        try:
            number = parse(value)
        except ValueError as error:
            raise click.BadParameter(str(error), param_hint=option) from None
        if question:
            named[question] = number
        else:
            general = dict.fromkeys(questions, number)
    return general | named
