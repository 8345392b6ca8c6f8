"""`earmark study`: studies from files, and back."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from earmark.commands.terminal import progress_bar
from earmark_analysis.errors import InputError

if TYPE_CHECKING:
    from earmark_studies.models import Study


def find_study(slug: str) -> Study:
    from earmark import database

    database.open_database()
    from earmark_studies.models import Study

    if study := Study.objects.filter(slug=slug).first():
        return study
    known = ", ".join(Study.objects.values_list("slug", flat=True)[:30]) or "none yet; check EARMARK_HOME"
    raise InputError(f"There is no study “{slug}”. The studies are: {known}.")


@click.group("study")
def command() -> None:
    """Import or export a study."""


@command.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--slug", default="", help="Use this slug instead of the file's.")
def import_(file: Path, slug: str) -> None:
    """Create a study from a study file or an exported zip, and prepare its audio.

    The last line is the listeners' link.
    """
    from earmark import database, home

    database.open_database()
    from django.utils.text import slugify
    from filelock import FileLock

    from earmark_studies import checks
    from earmark_studies.exchange.importing import import_study
    from earmark_studies.models import Project, Study

    notes: list[str] = []
    try:
        # One at a time, since an import that fails removes the audio files that nothing uses yet.
        with FileLock(home.home() / "import.lock"), progress_bar() as progress:
            study = import_study(
                file,
                Project.default(),
                slug=slugify(slug, allow_unicode=True)[:80],
                progress=progress,
                warn=notes.append,
            )
        study = Study.objects.get(pk=study.pk)
        notes += checks.problems(study) or checks.advice(study)
    finally:
        for note in notes:
            click.echo(note, err=True)
    waiting = (
        " Open it in the admin, or write “status: open” in the file." if study.status == Study.Status.DRAFT else ""
    )
    click.echo(f"Imported “{study.title}” as {study.slug} ({study.status}).{waiting}")
    click.echo(home.address() + study.listener_path)


@command.command("export")
@click.argument("slug")
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), metavar="FILE.zip")
def export_(slug: str, out: Path) -> None:
    """Write a study, its audio and its answers to a zip."""
    study = find_study(slug)
    from earmark_studies.exchange.export import export

    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out.parent, prefix=".") as folder, progress_bar() as progress:
        export(study, Path(folder, out.name), progress)
        Path(folder, out.name).replace(out)  # an earlier export is never left half overwritten
    click.echo(out)
