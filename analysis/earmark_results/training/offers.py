"""The targets that a part or a set of clips offers, each with the options that usually go with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from earmark_analysis.learning.targets.wanted import EVERY_QUESTION, LABELLINGS, NOTE_COLUMNS, SUITED, Labelling
from earmark_analysis.tables.names import fold
from earmark_analysis.tables.numbers import parse_number
from earmark_results import asking
from earmark_results.training import clips
from earmark_results.training.clips import Row, Source
from earmark_results.training.requests import questions_of
from earmark_studies.kinds import get_kind
from earmark_studies.models import Part, Run

FEWEST_NOTES = 4


@dataclass(frozen=True)
class Offer:
    """`numeric` is for an attribute that holds only numbers, which can be classes or values."""

    labels: Labelling
    target: str
    numeric: bool = False
    groups: tuple[str, ...] = ()
    quality: str = ""
    price: str = ""

    @property
    def value(self) -> str:
        return f"{self.labels}:{self.target}"

    @property
    def heading(self) -> str:
        return LABELLINGS[self.labels]

    @property
    def label(self) -> str:
        short = {"classes": "high or low", "choice": "as chosen", "scale": "scale", "mean": "mean"}.get(self.labels)
        name = "All questions" if self.target == EVERY_QUESTION else self.target
        return f"{name} ({short})" if short else name

    @property
    def gives(self) -> str:
        return "either" if self.numeric else "values" if self.labels in ("mean", "scale") else "classes"

    def options(self) -> dict[str, Any]:
        worth = {"quality": self.quality or None, "price": self.price or None}
        return {"labels": self.labels, "target": self.target, "groups": list(self.groups), **worth}


def of_design(part: Part) -> list[Offer]:
    """The part's questions, and the attributes that it is about. No clip is looked at."""
    questions = questions_of(part)
    names = [EVERY_QUESTION] * (len(questions) > 1) + questions
    suited = SUITED.get(str(get_kind(part.kind).analysis), ())
    return [Offer(labels, name) for labels in suited for name in names] + [
        Offer("attribute", name) for name in _subjects(part)
    ]


def everything(source: Source, rows: Sequence[Row]) -> list[Offer]:
    """`rows` are the clips from which an attribute is learnt."""
    cells = {name: [row.attributes.get(name, "") for row in rows] for name in clips.names_of(rows)}
    distinct = {name: set(own) for name, own in cells.items()}
    notes = [name for name, own in distinct.items() if fold(name) in NOTE_COLUMNS and "" not in own]
    note = [name for name in notes if len(distinct[name]) >= FEWEST_NOTES][:1]
    numeric = {name for name, own in distinct.items() if _are_numbers(own - {""})}
    offers = [Offer("attribute", name, name in numeric, () if name in notes else (*note,)) for name in cells]
    if not isinstance(source, Part):
        return offers
    questions = questions_of(source)
    worth = {
        "quality": next((name for name in questions if fold(name) == "overall"), questions[0]) if questions else "",
        "price": next((name for name in cells if "price" in fold(name) and name in numeric), ""),
    }
    items = getattr(source.design, "item_by", None)
    offers = [replace(offer, **worth) if offer.target == items else offer for offer in offers]  # type: ignore[arg-type]
    return [offer for offer in of_design(source) if offer.labels != "attribute"] + offers


def usual(source: Source, offers: Sequence[Offer], report: Run | None) -> Offer:
    """What the study is about: its items or right answers, else two classes if there is a cut, else its scales."""
    if isinstance(source, Part):
        subjects = list(map(fold, _subjects(source)))
        if found := [offer for offer in offers if offer.labels == "attribute" and fold(offer.target) in subjects]:
            return found[0]
        if len(questions_of(source)) == 1 and cut_of(source, report):
            return next(offer for offer in offers if offer.labels == "classes")
    return offers[0]


def cut_of(part: Part, report: Run | None) -> str:
    """The cut that an empty input stands for, in words. Empty if there is none, or several questions."""
    if len(questions := questions_of(part)) != 1:
        return ""
    if (cut := asking.keywords_of(part, asking.last_options(part)).get("cuts", {}).get(questions[0])) is not None:
        return f"{cut:g}, as set"
    proposed = [row["proposed_cut"] for row in (report.result.get("cut", []) if report else [])]
    return f"{proposed[0]:.2f}, proposed" if proposed and proposed[0] is not None else ""


def _subjects(part: Part) -> list[str]:
    """The attribute whose values a rating compares, or those that hold a choice's right answers."""
    design: Any = part.design
    if part.kind == "choice":
        first = part.stimuli.filter(example=False).values_list("attributes", flat=True).first() or {}
        truths = {fold(question.truth) for question in design.questions}
        return [name for name in first if fold(name) in truths]
    return [design.item_by] if getattr(design, "item_by", None) else []


def _are_numbers(cells: set[str]) -> bool:
    try:
        return bool([parse_number(cell) for cell in cells if fold(cell) not in ("na", "n/a", "nan")])
    except ValueError:
        return False
