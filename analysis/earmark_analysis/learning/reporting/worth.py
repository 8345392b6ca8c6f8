"""How well expected quality and price hold for a class that the model never heard."""

import pandas as pd

from earmark_analysis.learning.card import Card, rounded
from earmark_analysis.learning.study import Study
from earmark_analysis.learning.worth import Unseen, accuracy_in_words
from earmark_analysis.report.description import Block, Section, Table, Text


def expected_worth(card: Card) -> Study:
    study = Study()
    for name, numbers in card.worth.items():
        table = pd.DataFrame({"class": card.classes, name: [numbers[label] for label in card.classes]})
        caption = f"Each class’s {name}."
        if card.evaluation.unseen:
            unseen = Unseen.of(card, name)
            table = table.assign(expected_when_unseen=unseen.predicted, guess=unseen.guesses)
            caption += " Beside it: the mean over its clips from a fit without that class, and the others’ mean."
        shown = table.set_index("class").map(rounded).reset_index()
        shown.columns = [column.replace("_", " ").capitalize() for column in shown]
        blocks: list[Block] = [Text(accuracy_in_words(card, name)), Table(caption, shown, f"expected_{name}")]
        study.findings.append(accuracy_in_words(card, name))
        study.sections.append(Section(f"Expected {name}", blocks))
        study.tables[f"expected_{name}"] = table
        study.methods.append(f"The expected {name} is the sum over classes of each one’s probability times its {name}.")
    return study
