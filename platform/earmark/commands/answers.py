import sys

import click

from earmark.commands.study import find_study


@click.command("answers")
@click.argument("slug")
@click.option("--simulated", is_flag=True, help="The simulated listeners' answers instead of the real ones.")
@click.option("--practice", is_flag=True, help="Include practice trials.")
@click.option("--part", type=click.IntRange(min=1), metavar="N", help="Only the study's Nth part.")
def command(slug: str, simulated: bool, practice: bool, part: int | None) -> None:
    """Write a study's answers as CSV on standard output."""
    study = find_study(slug)
    from earmark_analysis.tables.write import csv_chunks
    from earmark_studies.answer_table import AnswerTable

    parts = dict(study.parts.values_list("number", "pk"))
    if part and part not in parts:
        raise click.BadParameter(f"the study's last part is {len(parts)}", param_hint="--part")
    table = AnswerTable(study, simulated=simulated, practice=practice, part=parts.get(part or 0))
    if not table.exists() and not simulated and AnswerTable(study, simulated=True).exists():
        click.echo("No real listener has answered yet. --simulated gives the simulated listeners' answers.", err=True)
    # Excel needs a byte-order mark to read a file as UTF-8, and the next program in a pipe would trip over one.
    sys.stdout.writelines(csv_chunks(table.header, table.rows(), bom=sys.stdout.seekable()))
