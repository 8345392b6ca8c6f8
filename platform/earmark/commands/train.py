"""`earmark train`: a model from a clips table."""

from pathlib import Path

import click

from earmark.commands.terminal import progress_bar


@click.command("train")
@click.argument("clips", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--target", required=True, metavar="COLUMN", help="The column to predict.")
@click.option(
    "--group", "groups", multiple=True, metavar="COLUMN", help="Keep clips with one value here together. Repeatable."
)
@click.option("--method", default="lda", show_default=True, help="lda, pca or tsne; add _z for z-scored MFCCs.")
@click.option("--cut", type=float, metavar="X", help="Make a numeric target two classes: high (above X) and low.")
@click.option("--same-recording", is_flag=True, help="Label the scores so, as when each class was recorded once.")
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Fixes the splits. 0 unless given.")
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), metavar="DIR", help="The model's folder."
)
def command(
    clips: Path,
    target: str,
    groups: tuple[str, ...],
    method: str,
    cut: float | None,
    same_recording: bool,
    seed: int,
    out: Path,
) -> None:
    """Evaluate a model of labelled clips, then fit it to them all.

    CLIPS is a table whose column `clip` holds paths relative to it, or names of files under its folder.
    """
    from earmark_analysis.learning.clip_table import read_examples

    table = read_examples(clips, target, groups, cut)
    for name in table.unlabelled:
        click.echo(f"Left out {name}: its “{target}” is empty.", err=True)

    from earmark_analysis.descriptors.cache import default_cache
    from earmark_analysis.learning.train import train

    with progress_bar() as progress:
        card = train(
            table.examples,
            out,
            target=target,
            method=method,
            label_notes=table.notes,
            same_recording=same_recording,
            seed=seed,
            cache=default_cache(),
            progress=progress,
        )
    for warning in card.warnings:
        click.echo(f"Warning: {warning}", err=True)
    click.echo(card.summary)
    click.echo(f"The model is in {out}, and its report is {out / 'report.html'}.")
