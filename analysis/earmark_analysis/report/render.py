"""Write a report into a folder, in every format."""

import shutil
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress, silent
from earmark_analysis.report.description import Plot, Report, Space
from earmark_analysis.report.documents import write_html, write_pdf
from earmark_analysis.report.figures import save_figure
from earmark_analysis.report.layout import blocks, file_names, lay_out, plots
from earmark_analysis.report.parallel import Step, run_steps
from earmark_analysis.report.space import scene
from earmark_analysis.report.workbook import write_tables

MANIFEST = ".report-files"
"""Lists what the last report wrote, so that the next one removes those files and no others."""

_FOLDERS = ("figures", "tables")


def write_report(report: Report, out: Path, progress: Progress = silent, *, jobs: int = 1) -> None:
    """Write `report.html`, `report.pdf`, `tables.xlsx`, `figures/` and `tables/` into `out`.

    Everything is made elsewhere first, so a failed or cancelled run leaves an earlier report as it was. With `jobs`
    above 1, forked processes share the work: that suits a command or a script, and not a server with threads.
    """
    with TemporaryDirectory(prefix="earmark-report-") as scratch:
        _render(report, Path(scratch), progress, jobs)
        try:
            _publish(Path(scratch), out)
        except OSError as error:
            raise InputError(
                f"The report cannot be written to {error.filename or out}: {error.strerror}. "
                "Close the file if it is open, or choose another folder."
            ) from error
    progress(1.0, "Report written")


def _render(report: Report, folder: Path, progress: Progress, jobs: int) -> None:
    for name in _FOLDERS:
        (folder / name).mkdir()
    figures = plots(report)
    figure_names = file_names(plot.name for plot in figures)
    table_names = dict(zip(report.tables, file_names(report.tables), strict=True))
    steps: list[Step] = [partial(write_tables, report, table_names, folder)]
    for plot, name in zip(figures, figure_names, strict=True):
        steps.append(partial(save_figure, plot, folder / f"figures/{name}.svg", folder / f"figures/{name}.png"))
    progress(0.0, "Writing the tables")
    with closing(run_steps(steps, jobs)) as finished:
        for done, _ in enumerate(finished, start=1):
            if done < len(steps):
                progress(0.9 * done / len(steps), f"Drawing figure {done} of {len(figures)}")

    progress(0.9, "Typesetting the report")
    layout = lay_out(report, figure_names, table_names)
    drawn = zip(figure_names, blocks(report, Plot | Space), strict=True)
    write_html(layout, {name: scene(block) for name, block in drawn if isinstance(block, Space)}, folder)
    write_pdf(layout, folder)


def _publish(scratch: Path, out: Path) -> None:
    for name in _FOLDERS:
        (out / name).mkdir(parents=True, exist_ok=True)
    manifest = out / MANIFEST
    earlier = set(manifest.read_text(encoding="utf-8").splitlines()) if manifest.exists() else set()
    for file in [file for name in _FOLDERS for file in (out / name).iterdir()]:
        if file.relative_to(out).as_posix() in earlier:
            file.unlink()
    files = sorted(file.relative_to(scratch).as_posix() for file in scratch.rglob("*") if file.is_file())
    manifest.write_text("".join(f"{name}\n" for name in files), encoding="utf-8")
    for name in files:
        shutil.copyfile(scratch / name, out / name)
