"""Each class's quality, from a listening test or an attribute, and its price."""

from dataclasses import replace

import pandas as pd

from earmark_analysis.analyses.effects_parts.attributes import clip_attributes
from earmark_analysis.errors import InputError
from earmark_analysis.learning.checks import are_values
from earmark_analysis.learning.examples import Target
from earmark_analysis.learning.targets.material import Material, canonical
from earmark_analysis.learning.targets.panel import Panel
from earmark_analysis.learning.targets.wanted import Wanted
from earmark_analysis.learning.worth import checked_worth
from earmark_analysis.report.wording import listing
from earmark_analysis.stats.ratings import listener_scores
from earmark_analysis.tables.names import fold


def with_worth(target: Target, labels: pd.Series, material: Material, panel: Panel | None, wanted: Wanted) -> Target:
    """`labels` are by clip. Quality comes from the question of that name if there is one, or else the attribute."""
    for name, source in (("quality", wanted.quality), ("price", wanted.price)):
        if not source:
            continue
        if are_values(labels.tolist()):
            checked_worth({name: {}}, [])
        rated = panel if name == "quality" and panel and panel.rated else None
        if rated and (question := rated.find(source)):
            kept = rated.ratings(question)
            scores = listener_scores(kept.answers)
            classes = scores["clip"].map(_classes_heard(kept.answers, labels, target.name, rated))
            means = scores.groupby([classes.rename("class"), "listener"])["value"].mean().groupby("class").mean()
            notes = [f"A class's quality is its mean rating for “{question}” by {kept.who}."]
            notes += [note for note in kept.notes if note not in target.notes]
            target = replace(target, notice=rated.notice)
        elif rated and not material.find(source):
            raise InputError(
                f"“{source}” is neither a question nor a clip {material.noun}, so it gives no quality. "
                f"The questions are {listing(rated.questions, 20)}."
            )
        else:
            column = material.column(source)
            cells = material.filled(column)
            why = f"so it gives no {name}. Write only the number, without a unit."
            numbers = material.numbers(cells[cells.index.isin(labels.index)], why, money=name == "price")
            means = numbers.groupby(labels.reindex(numbers.index)).mean()
            notes = [f"A class's {name} is its clips' mean of the {material.noun} “{column}”."]
        worth = {str(label): float(mean) for label, mean in means.items()}
        target = replace(target, notes=(*target.notes, *notes), worth={**target.worth, name: worth})
    return target


def _classes_heard(answers: pd.DataFrame, labels: pd.Series, attribute: str, panel: Panel) -> dict[str, str]:
    """The class of each rated clip, which need not be one that the model learns from, such as a piano's joined notes.

    It is the clip's label, else its `attribute` in the clips table or the answers, else its name if that is a class.
    """
    spelling = {canonical(label): label for label in labels.unique()}
    attributes = clip_attributes(answers["clip"], panel.clips)[0]
    stated = [attributes.index.to_series()]
    for table in (answers.set_index("clip"), attributes):
        stated += [table[name].dropna() for name in table if fold(name) == fold(attribute)]
    keys = [(str(clip), canonical(str(cell))) for cells in stated for clip, cell in cells.items()]
    return {clip: spelling[key] for clip, key in keys if key in spelling} | labels.to_dict()
