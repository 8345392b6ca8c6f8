"""`earmark predict`: a stored model's class for each audio file."""

from collections.abc import Iterator
from pathlib import Path

import click

from earmark_analysis.errors import InputError


@click.command("predict")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
def command(folder: Path, paths: tuple[Path, ...]) -> None:
    """Classify audio files, or folders of them, with the model in DIR.

    Writes CSV: clip, predicted, then each class's probability. A file that cannot be used is named on standard
    error, the others are written, and the status is 1.
    """
    from earmark_analysis.audio.decode import read_mono
    from earmark_analysis.audio.files import find_audio
    from earmark_analysis.learning.checks import naming
    from earmark_analysis.learning.model import load_model
    from earmark_analysis.tables.write import csv_chunks

    model = load_model(folder)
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
                    prediction = model.predict(read_mono(file, name))
                except (InputError, OSError) as error:
                    complain(naming(name, error))
                    continue
                if prediction.caution:
                    click.echo(f"Warning: {name}: {prediction.caution}", err=True)
                yield [name, prediction.label, *prediction.probabilities.values()]

    header = ["clip", "predicted", *(f"p_{label}" for label in model.card.classes)]
    for chunk in csv_chunks(header, rows(), bom=False):
        click.echo(chunk, nl=False)
    if problems:
        raise click.exceptions.Exit(1)
