"""`earmark compare`: stored models side by side."""

from pathlib import Path

import click

from earmark.commands.terminal import progress_bar


@click.command("compare")
@click.argument("folders", metavar="MODEL...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), metavar="DIR", help="The report's folder."
)
def command(folders: tuple[Path, ...], out: Path) -> None:
    """Compare models by target and method, and clip by clip where they learnt the same clips."""
    from earmark_analysis.learning.compare import compare_models

    with progress_bar() as progress:
        summary = compare_models(folders, out, progress)
    click.echo(f"{summary} The report is {out / 'report.html'}.")
