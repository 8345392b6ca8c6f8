"""A table of classes, with each one's quality or price."""

from pathlib import Path

from earmark_analysis.errors import InputError
from earmark_analysis.learning.card import Card
from earmark_analysis.learning.checks import listed
from earmark_analysis.learning.worth import NAMES, Worth
from earmark_analysis.tables.names import fold
from earmark_analysis.tables.numbers import ambiguous_numbers, parse_number
from earmark_analysis.tables.read import read_table
from earmark_analysis.tables.sheets import place


def read_worth(path: Path, card: Card) -> Worth:
    """Classes match in any letter case. Rows of classes that the model lacks are ignored."""
    table = read_table(path, required=["class"], optional=NAMES)
    names = [name for name in NAMES if name in table]
    if not names:
        raise InputError(f"{path.name} needs a column “quality” or “price”. It has {listed(list(table.columns))}.")
    spelling = {fold(label): label for label in card.classes}
    labels = table["class"].map(lambda cell: cell if cell in card.classes else spelling.get(fold(cell))).dropna()
    if len(twice := labels[labels.duplicated()]):
        raise InputError(f"{place(path.name, twice.index[0])}: “{twice.iloc[0]}” is listed twice. Keep one row.")
    worth: dict[str, dict[str, float]] = {name: {} for name in names}
    for name in names:
        doubtful = ambiguous_numbers(table[name].tolist(), money=name == "price")
        for line, label in labels.items():
            cell = table.at[line, name]
            try:
                if cell in doubtful:
                    raise ValueError(cell)
                worth[name][label] = parse_number(cell)
            except ValueError:
                raise InputError(
                    f"{place(path.name, line)}: the {name} “{cell}” is not a plain number. "
                    "Write it without a currency or a thousands mark."
                ) from None
    return worth
