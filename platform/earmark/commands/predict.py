"""`earmark predict`: what a stored model says of each audio file."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click

from earmark_analysis.errors import InputError


@click.command("predict")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--notes", is_flag=True, help="A timeline: a row for each note, with its start and end in seconds.")
@click.option(
    "--classes",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE",
    help="A table of class, and quality or price or both, to use in place of the model's own.",
)
def command(folder: Path, paths: tuple[Path, ...], notes: bool, classes: Path | None) -> None:
    """Predict for audio files, or folders of them, with the model in DIR.

    Writes CSV: clip, predicted, then each class's probability, or the value's 95% interval. Silence, or a sound unlike
    the training clips, gets "can't tell". A file that cannot be read is named on standard error, the others are
    written, and the status is 1.
    """
    from earmark_analysis.audio.decode import read_mono
    from earmark_analysis.audio.files import find_audio
    from earmark_analysis.learning.checks import naming
    from earmark_analysis.learning.hearing import hear
    from earmark_analysis.learning.model import load_model
    from earmark_analysis.learning.prediction import columns
    from earmark_analysis.tables.write import csv_chunks

    model = load_model(folder)
    if classes:
        from earmark_analysis.learning.class_table import read_worth

        model = model.with_worth(read_worth(classes, model.card))
    problems: list[str] = []

    def complain(problem: str) -> None:
        problems.append(problem)
        click.echo(problem, err=True)

    def rows() -> Iterator[list[object]]:
        for path in paths:
            files = find_audio(path) if path.is_dir() else [path]
            if not files:
                complain(f"{path}: the folder holds no audio files.")
            for file in files:
                name = file.as_posix()
                try:
                    heard = hear(model, partial(read_mono, file, name), notes=notes)
                except (InputError, OSError) as error:
                    complain(naming(name, error))
                    continue
                found = heard.notes or [heard.whole]
                for doubt in dict.fromkeys(filter(None, (each.refusal or each.caution for each in found))):
                    click.echo(f"Warning: {name}: {doubt}", err=True)
                for each in found:
                    yield [name, *each.cells(model.card), *[round(each.start, 3), round(each.end, 3)] * notes]

    for chunk in csv_chunks(["clip", *columns(model.card), *["start", "end"] * notes], rows(), bom=False):
        click.echo(chunk, nl=False)
    if problems:
        raise click.exceptions.Exit(1)
