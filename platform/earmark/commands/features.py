"""`earmark features`: a table of audio descriptors."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from earmark.commands.terminal import progress_bar
from earmark_analysis.errors import InputError
from earmark_analysis.progress import span

if TYPE_CHECKING:
    from earmark_analysis.descriptors.batch import Outcome, Source
    from earmark_analysis.descriptors.choices import Choices

TABLE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("features")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--set", metavar="SET", help="timbre (default), mfcc, erb, egemaps or mel.")
@click.option("--split", metavar="HOW", help="One row for each segment: notes, phrases, slices or silence.")
@click.option("--slice-seconds", metavar="S", help="The length of a slice. 0.2 unless given.")
@click.option("--frames", is_flag=True, help="One row for each frame, in place of statistics over time.")
@click.option("--mfcc-preset", metavar="NAME", help="blend (default) or instrument.")
@click.option("--mfcc-coefficients", metavar="N", help="Counted from coefficient 0. 14 unless given.")
@click.option("--mfcc-bands", metavar="N", help="Mel bands.")
@click.option("--mfcc-window-ms", metavar="MS", help="The length of a frame.")
@click.option("--mfcc-hop-ms", metavar="MS", help="The step between frames. Half the window unless given.")
@click.option("--mfcc-pre-emphasis", metavar="X", help="From 0 (none) to 1.")
@click.option("--erb-seconds", metavar="S", help="Only the start of each note, such as 1 or 1.2.")
@click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Files at once. One for each core unless given.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
@click.option(
    "--report", type=click.Path(file_okay=False, path_type=Path), metavar="DIR", help="Also write a report here."
)
@click.option("--clips", type=TABLE, metavar="CLIPS", help="For the report: a table of the clips' attributes.")
@click.option("--attribute", metavar="COLUMN", help="For the report: the column of CLIPS to compare by.")
@click.option("--ratings", type=TABLE, metavar="FILE", help="For the report: question, clip, and value or mean.")
@click.option("--space", type=TABLE, metavar="FILE", help="For the report: clip, dim1, dim2, dim3.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), metavar="N", help="For the report: fixes t-SNE.")
@click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), metavar="FILE.csv", help="The table."
)
def command(
    paths: tuple[Path, ...],
    frames: bool,
    jobs: int | None,
    no_cache: bool,
    report: Path | None,
    out: Path,
    **given: Any,
) -> None:
    """Describe audio files, or folders of them, in a table with one row each.

    A file that cannot be read is named on standard error, the others are written, and the status is 1.
    """
    from earmark_analysis.descriptors.batch import describe_each, gather, header
    from earmark_analysis.descriptors.cache import default_cache

    given = {name: value for name, value in given.items() if value is not None}
    for_report: dict[str, Any] = {
        name: given.pop(name) for name in ("clips", "attribute", "ratings", "space", "seed") if name in given
    }
    if for_report and not report:
        raise click.UsageError(f"--{next(iter(for_report))} is for the report. Add --report DIR.")
    if frames and report:
        raise click.UsageError("A report needs one row for each clip. Leave out --frames or --report.")
    _check_out(out, [for_report.get(name) for name in ("clips", "ratings", "space")])
    choices = _choices(given)
    columns = header(choices, frames)
    sources = _sources(paths)
    failures: list[str] = []
    kept: list[Outcome] = []
    if report:
        from earmark_analysis.descriptors.reporting.inputs import read_inputs

        for_report = read_inputs(**for_report)

    with progress_bar() as progress:
        outcomes = describe_each(
            sources,
            choices,
            frames=frames,
            cache=None if no_cache else default_cache(),
            jobs=jobs,
            processes=True,
            progress=span(progress, 0, 0.5 if report else 1),
        )

        def lines() -> Iterator[str]:
            for outcome in outcomes:
                if outcome.failure:
                    failures.append(outcome.failure)
                if outcome.failure or outcome.warning:
                    click.echo(outcome.failure or f"Warning: {outcome.warning}", err=True)
                if report:
                    kept.append(outcome)
                yield from outcome.csv_lines()

        _write(out, columns, lines(), plain=all(source.name.isascii() for source in sources))
        if report:
            from earmark_analysis.descriptors.reporting.report import descriptor_report
            from earmark_analysis.report.render import write_report

            made = descriptor_report(gather(kept, choices).table, **for_report, progress=span(progress, 0.5, 0.7))
            write_report(made, report, span(progress, 0.7, 1))
    click.echo(f"The table is {out}" + (f", and the report is {report / 'report.html'}." if report else "."))
    if failures:
        raise InputError(f"{len(failures):,} of {len(sources):,} files could not be described and have no rows.")


def _check_out(out: Path, inputs: list[Path | None]) -> None:
    from earmark_analysis.audio.files import AUDIO_SUFFIXES
    from earmark_analysis.tables.names import WORKBOOK_SUFFIXES

    if out.suffix.lower() in (*AUDIO_SUFFIXES, *WORKBOOK_SUFFIXES):
        raise InputError(f"--out is {out}, but the table is CSV. Give a name that ends in .csv.")
    if out.exists() and any(path and out.samefile(path) for path in inputs):
        raise InputError(f"--out would overwrite {out}, which the report is to read. Give another name.")


def _choices(given: dict[str, Any]) -> Choices:
    from pydantic import ValidationError

    from earmark_analysis.descriptors.choices import Choices

    def option(name: object) -> str:
        return f"--{name}".replace("_", "-")

    try:
        choices = Choices(**given)
    except ValidationError as error:
        first = error.errors()[0]
        raise click.UsageError(f"{option(first['loc'][0])} is “{first['input']}”. {first['msg']}.") from None
    for name in given:
        kind = name.split("_")[0]
        if kind in ("mfcc", "erb") and kind != choices.set:
            raise click.UsageError(f"{option(name)} has no effect on the set {choices.set}. Add --set {kind}.")
        if kind == "slice" and choices.split != "slices":
            raise click.UsageError(f"{option(name)} has no effect without slices. Add --split slices.")
    return choices


def _sources(paths: tuple[Path, ...]) -> list[Source]:
    """A clip is named by its path as given or, when one folder is all that was given, by its path inside it."""
    from earmark_analysis.audio.files import find_audio
    from earmark_analysis.descriptors.batch import Source

    files: dict[str, Path] = {}
    for path in paths:
        found = find_audio(path) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path}: the folder holds no audio files. Check the path.")
        inside = len(paths) == 1 and path.is_dir()
        files |= {(file.relative_to(path) if inside else file).as_posix(): file for file in found}
    return [Source.at(file, name) for name, file in files.items()]


def _write(out: Path, columns: list[str], lines: Iterator[str], plain: bool) -> None:
    """Rows go to the file as they come. Only text outside ASCII gets the byte-order mark that Excel needs."""
    from earmark_analysis.tables.write import csv_chunks

    out.parent.mkdir(parents=True, exist_ok=True)
    with out.open("w", encoding="utf-8" if plain else "utf-8-sig", errors="backslashreplace", newline="") as file:
        file.writelines(csv_chunks(columns, (), bom=False))
        file.writelines(lines)
