"""`earmark train`: models from a clips table, and from any answers about its clips."""

import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from earmark.commands.layout import WithLayout
from earmark.commands.terminal import progress_bar
from earmark_analysis.errors import InputError

if TYPE_CHECKING:
    from earmark_analysis.learning.targets.lesson import Lesson
    from earmark_analysis.learning.targets.wanted import Wanted

_TABLE = click.Path(exists=True, dir_okay=False, path_type=Path)
_SCREENING = ("exclude", "keep", "exclude_distant", "skip")


def _list_methods(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if not wanted:
        return
    from earmark_analysis.learning.catalogue import by_paper, predicts, settings_of

    for paper, methods in by_paper().items():
        click.echo(f"{paper}\n".encode(), nl=False)
        for method in methods:
            lines = [f"  {method.name}: {method.title} ({' or '.join(predicts(method))})"]
            for name, schema in settings_of(method).items():
                one_of = f" One of {', '.join(map(str, schema['enum']))}." if "enum" in schema else ""
                text = f"{name}={schema['default']}  {schema.get('description') or schema['title']}{one_of}"
                lines += textwrap.wrap(text, 110, initial_indent=" " * 6, subsequent_indent=" " * 10)
            click.echo("\n".join(lines).encode())
    context.exit()


def _pairs(_: click.Context, __: click.Parameter, texts: Sequence[str]) -> dict[str, str]:
    if bare := [text for text in texts if "=" not in text]:
        raise click.BadParameter(f"'{bare[0]}' has no value. Write KEY=VALUE.")
    return {key.strip().replace("-", "_"): value.strip() for key, value in (text.split("=", 1) for text in texts)}


def _number(context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    from earmark_analysis.tables.numbers import parse_number

    if option.name == "max_sd" and text and text.casefold() == "none":
        return sys.float_info.max
    try:
        return None if text is None else parse_number(text)
    except ValueError as error:
        raise click.BadParameter(f"{error}.") from None


@click.command("train", cls=WithLayout)
@click.argument("clips", type=_TABLE)
@click.option(
    "--target",
    "targets",
    required=True,
    multiple=True,
    metavar="COLUMN",
    help="The column to predict, or a question of --answers; '*' is every question. Repeatable.",
)
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), metavar="DIR", help="The model's folder."
)
@click.option(
    "--group", "groups", multiple=True, metavar="COLUMN", help="Keep clips with one value here together. Repeatable."
)
@click.option("--method", "methods", multiple=True, metavar="NAME", help="auto unless given. Repeatable.")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", callback=_pairs, help="A setting of the method.")
@click.option(
    "--list-methods",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_list_methods,
    help="Show the methods and their settings, and exit.",
)
@click.option("--cut", metavar="X", callback=_number, help="Make two classes of numbers: high (above X) and low.")
@click.option(
    "--numbers",
    type=click.Choice(["classes", "values"]),
    help="What a column's numbers are.  [default: values, but classes if they are a few repeated whole numbers]",
)
@click.option("--quality", metavar="NAME", help="The rated question, or the column, that gives each class its quality.")
@click.option("--price", metavar="COLUMN", help="The column that gives each class its price.")
@click.option(
    "--same-recording/--other-recordings",
    default=None,
    help="Whether each class was recorded once, which the scores then say.  [default: as the table shows]",
)
@click.option("--title", default="", help="The model's title.")
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Fixes the splits. 0 unless given.")
@click.option("--answers", type=_TABLE, help="Listeners' answers about the clips, in any table that analyze reads.")
@click.option(
    "--labels",
    type=click.Choice(["mean", "scale", "classes", "choice", "attribute"]),
    help="Of a question: the mean rating, the Thurstone scale, two classes cut from the ratings, or the most chosen "
    "option. attribute is the column.  [default: the column if there is one, or else what suits the answers]",
)
@click.option(
    "--max-sd",
    metavar="SD",
    callback=_number,
    help="Classes are cut from the clips with an SD under this; 'none' keeps all.  [default: 2]",
)
@click.option("--exclude", multiple=True, metavar="LISTENER=REASON", help="Leave a listener out. Repeatable.")
@click.option("--keep", multiple=True, metavar="LISTENER=REASON", help="Keep a listener whom a rule would exclude.")
@click.option(
    "--exclude-distant",
    type=click.IntRange(min=0),
    default=0,
    metavar="COUNT",
    help="Leave out the most distant listeners of each question.",
)
@click.option("--skip", multiple=True, metavar="ANSWER", help="An answer that is no choice, such as 'pass'.")
def command(out: Path, title: str, **given: Any) -> None:
    """Evaluate a model of labelled clips, then fit it to them all.

    CLIPS is a table whose column `clip` holds paths relative to it, or names of files under its folder. Only the audio
    is the model's input. With several targets or methods, DIR holds a model for each, and their comparison. The
    options from --labels on apply to --answers.
    """
    lessons = _lessons(**given)
    from earmark_analysis.descriptors.cache import default_cache
    from earmark_analysis.learning.compare import compare_models

    folders = _folders(lessons, out)
    for lesson, folder in zip(lessons, folders, strict=True):
        click.echo(f"“{lesson.target.name}” by {lesson.method.name}: {' '.join(lesson.target.notes)}", err=True)
        with progress_bar() as progress:
            card = lesson.train(folder, title=title, cache=default_cache(), progress=progress)
        for warning in card.warnings:
            click.echo(f"Warning: {warning}", err=True)
        click.echo(f"{card.notice} {card.summary}".strip())
        click.echo(f"The model is in {folder}, and its report is {folder / 'report.html'}.")
    if len(folders) > 1:
        with progress_bar() as progress:
            summary = compare_models(folders, out, progress)
        click.echo(f"{summary} The comparison is {out / 'report.html'}.")


def _lessons(
    clips: Path,
    targets: Sequence[str],
    methods: Sequence[str],
    settings: dict[str, str],
    answers: Path | None,
    seed: int,
    **given: Any,
) -> list[Lesson]:
    """Every model is checked before the first is trained."""
    from earmark_analysis.learning import clip_table
    from earmark_analysis.learning.catalogue import methods_with
    from earmark_analysis.learning.checks import MOST_MODELS
    from earmark_analysis.learning.methods.registry import DEFAULT
    from earmark_analysis.learning.targets.lesson import plan
    from earmark_analysis.tables.layout import Layout

    screening = {name: given.pop(name) for name in _SCREENING}
    layout = {name: given.pop(name) for name in Layout.model_fields}
    of_answers = screening | layout | {"labels": given["labels"] not in (None, "attribute")}
    if not answers and (stray := [name for name, value in of_answers.items() if value]):
        raise click.UsageError(f"--{stray[0].replace('_', '-')} applies to listeners' answers. Give --answers too.")
    learners = methods_with(methods or [DEFAULT], settings)
    material = clip_table.read_material(clips)
    readings = clip_table.read_answers(answers, material, Layout(**layout)) if answers else []
    for sentence in dict.fromkeys(sentence for reading in readings for sentence in reading.description):
        click.echo(sentence, err=True)
    targets = clip_table.targets_of(targets, readings)
    if len(learners) * len(targets) > MOST_MODELS:
        raise InputError(f"That would make {len(learners) * len(targets)} models. Ask for up to {MOST_MODELS}.")

    lessons: list[Lesson] = []
    for target in targets:
        wanted, panel = _wanted(given | {"target": target}), None
        if readings:
            panel = clip_table.panel_of(clip_table.reading_for(readings, target, wanted.quality), material, **screening)
        lessons += map(plan(material, wanted, learners[0], panel, seed).by, learners)
    return lessons


def _wanted(options: dict[str, Any]) -> Wanted:
    from pydantic import ValidationError

    from earmark_analysis.learning.targets.wanted import Wanted

    try:
        return Wanted.model_validate(options)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"--{str(first['loc'][0]).replace('_', '-')}: {first['msg']}.") from None


def _folders(lessons: Sequence[Lesson], out: Path) -> list[Path]:
    from earmark_analysis.report.layout import file_names

    if len(lessons) == 1:
        return [out]
    if (out / "card.json").exists():
        raise InputError(f"{out} is a model, whose report the comparison would replace. Choose another folder.")
    targets, methods = zip(*((lesson.target.name, lesson.method.name) for lesson in lessons), strict=True)
    varying = [names for names in (targets, methods) if len(set(names)) > 1] or [targets]
    _, _, *names = file_names(["tables", "figures", *map("-".join, zip(*varying, strict=True))])
    return [out / name for name in names]
