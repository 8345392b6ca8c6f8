"""Labels from a clip attribute: classes, values, or two classes cut from values."""

import re

import pandas as pd

from earmark_analysis.errors import InputError
from earmark_analysis.learning.checks import MIN_CLIPS_PER_CLASS
from earmark_analysis.learning.examples import Target
from earmark_analysis.learning.methods.base import Method
from earmark_analysis.learning.targets.labels import Labels, left_out
from earmark_analysis.learning.targets.material import Material, number, one_spelling
from earmark_analysis.learning.targets.wanted import Wanted
from earmark_analysis.report.wording import listing
from earmark_analysis.tables.names import fold

MOST_CODES = 10
MEASURES = frozenset({"mean", "median", "rating", "score", "mos"})
"""Words in a column's name that make its few whole numbers points on a scale, and no codes."""


def attribute_labels(material: Material, wanted: Wanted, method: Method) -> Labels:
    column = material.column(wanted.target)
    cells = material.filled(column)
    if cells.empty:
        raise InputError(f"“{column}” is empty for every clip of {material.name}. Fill it in, or choose another.")
    notes = [f"Labels are the {material.noun} “{column}” of {material.name}."]
    if wanted.cut is not None:
        if wanted.numbers == "values":
            raise InputError("A cut makes classes, so the numbers cannot also be taken as values. Choose one.")
        values = material.numbers(cells, "so it cannot be cut. Correct it, or give no cut.")
        table = pd.DataFrame({"value": values, "label": (values > wanted.cut).map({True: "high", False: "low"})})
        notes.append(f"Values above {wanted.cut:g} are the class “high”, and the others “low”.")
    else:
        spelt = one_spelling(cells)
        are_values, said = _are_values(spelt, wanted, method, flag=material.from_file)
        why = "so it cannot be a value to predict. Correct it, or take the numbers as classes."
        table = pd.DataFrame({"label": material.numbers(cells, why) if are_values else spelt})
        notes += said
        if not are_values and (respelt := sorted({*cells[cells.str.normalize("NFC") != spelt]})):
            notes.append(f"Classes that are spelt in several ways count as one: {listing(respelt)}.")
    unlabelled = material.table["clip"][~material.table["clip"].isin(cells.index)]
    return Labels(table, Target(column, (*notes, *left_out(unlabelled.tolist(), "without a label"))))


def _are_values(cells: pd.Series, wanted: Wanted, method: Method, *, flag: bool) -> tuple[bool, list[str]]:
    """With a sentence that says so where the cells could be either."""
    counts = cells.value_counts()
    numbers = [value for value in map(number, counts.index) if value is not None]
    if wanted.numbers:
        return wanted.numbers == "values", []
    if len(numbers) < len(counts):  # a slip in a column of measurements must not turn each number into a class
        return len(numbers) >= 4 * (len(counts) - len(numbers)) and counts.min() < MIN_CLIPS_PER_CLASS, []
    if len(counts) > MOST_CODES or not all(value.is_integer() for value in numbers):
        return True, []
    if method.classifies != method.regresses:
        values = method.regresses
    elif len(counts) <= 2 or wanted.quality or wanted.price:
        values = False
    else:
        measured = not MEASURES.isdisjoint(re.split(r"[\W_]+", fold(str(cells.name))))
        values = measured or bool(counts.min() < MIN_CLIPS_PER_CLASS)
    taken, other = ("values", "classes") if values else ("classes", "values")
    how = f"Give --numbers {other}" if flag else f"Choose “Take numbers as {other}”"
    return values, [f"Its {len(counts)} different whole numbers were taken as {taken}. {how} to change that."]
