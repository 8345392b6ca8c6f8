"""The form that asks for a model. The page shows only the inputs that suit its target and method."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.http import QueryDict

from earmark_analysis.errors import InputError
from earmark_analysis.learning.catalogue import by_paper, is_local, predicts
from earmark_analysis.learning.methods.base import Method
from earmark_analysis.learning.methods.registry import DEFAULT
from earmark_analysis.learning.targets.wanted import Labelled
from earmark_results.training.offers import Offer
from earmark_results.training.options import TrainingOptions
from earmark_studies.admin.controls import Checkboxes, Select
from earmark_studies.admin.settings_form import Group
from earmark_studies.design.errors import validate

_SAME_RECORDING = [("", "As the clips show"), ("true", "Yes"), ("false", "No")]


@dataclass
class MethodChoice:
    method: Method
    settings: Group
    changed: bool = False

    @classmethod
    def of(cls, method: Method) -> MethodChoice:
        group = Group(type(method), f"{method.name}.", ("en",), {})
        fields = type(method).model_fields
        group.controls = {name: control for name, control in group.controls.items() if not is_local(fields[name])}
        return cls(method, group.fill(method.model_dump(mode="json")))

    @property
    def predicts(self) -> str:
        return " ".join(predicts(self.method))

    def read(self, posted: QueryDict) -> dict[str, Any]:
        """The settings that were changed."""
        shown = {name: str(control.value) for name, control in self.settings.controls.items()}
        typed = self.settings.read(posted)
        self.settings.fill(self.method.model_dump(mode="json") | typed)
        new = {name: value for name, value in typed.items() if str(self.settings.controls[name].value) != shown[name]}
        self.changed = bool(new)
        return new


class TrainingForm:
    """`attributes` can group clips or give a price, and they or the rated `questions` a quality."""

    def __init__(self, offers: Sequence[Offer], usual: Offer, attributes: list[str], questions: list[str]) -> None:
        self.offers, self.offer, self.method = offers, usual, DEFAULT
        self.error = ""
        self.papers = {paper: list(map(MethodChoice.of, methods)) for paper, methods in by_paper().items()}
        named = [(name, name) for name in attributes]
        rated = [(name, f"{name} (as rated)") for name in questions]
        choices = {
            "same_recording": _SAME_RECORDING,
            "quality": [("", "None"), *rated, *(each for each in named if each[0] not in questions)],
            "price": [("", "None"), *named],
        }
        self.group = Group(Labelled, "", ("en",), choices)
        self.controls = self.group.controls
        lines = self.controls["groups"]
        self.controls["groups"] = Checkboxes(lines.name, lines.label, lines.help, choices=named)
        self.controls["labels"] = Select("labels", "")
        self.group.fill(usual.options())

    def read(self, posted: QueryDict) -> TrainingOptions:
        """The one button sends no method, and gets what usually goes with its target."""
        offer = next((offer for offer in self.offers if offer.value == posted.get("predict")), None)
        if offer is None:
            raise InputError("Choose what to predict.")
        self.offer, self.method = offer, posted.get("method", DEFAULT)
        typed = self.group.read(posted) if "method" in posted else offer.options() | self._cut(posted)
        self.group.fill(typed)
        applies = {"cut": offer.labels == "classes" or offer.numeric, "max_sd": offer.labels == "classes"}
        applies |= {"numbers": offer.numeric} | dict.fromkeys(("quality", "price"), offer.gives != "values")
        values = {name: value for name, value in typed.items() if applies.get(name, True)}
        chosen = [each for own in self.papers.values() for each in own if each.method.name == self.method]
        settings = chosen[0].read(posted) if chosen and self.method in posted.getlist("settings_of") else {}
        values |= {"labels": offer.labels, "target": offer.target, "method": self.method, "settings": settings}
        return validate(TrainingOptions, values, "The form")

    def _cut(self, posted: QueryDict) -> dict[str, Any]:
        return {"cut": self.controls["cut"].read(posted)}
