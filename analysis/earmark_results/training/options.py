"""What a researcher may choose for a training."""

from pydantic import Field, JsonValue

from earmark_analysis.errors import InputError
from earmark_analysis.learning.catalogue import is_local, methods_with
from earmark_analysis.learning.methods.base import Method
from earmark_analysis.learning.methods.registry import DEFAULT
from earmark_analysis.learning.targets.wanted import EVERY_QUESTION, Labelled, Wanted
from earmark_studies.design.fields import as_list


class TrainingOptions(Labelled):
    """A model is trained for each target and method. Several are then compared."""

    target: str | list[str] = Field(
        min_length=1,
        title="Target",
        description=f"A question or a clip attribute, a list of them, or {EVERY_QUESTION} for every question.",
    )
    method: str | list[str] = Field(DEFAULT, min_length=1, title="Method", description="A name, or a list of names.")
    settings: dict[str, JsonValue] = Field({}, title="Settings", description="Those of the method that are to change.")

    def methods(self) -> list[Method]:
        for method in methods_with(as_list(self.method), {}):
            for name, info in type(method).model_fields.items():
                if name in self.settings and is_local(info):
                    raise InputError(f"The setting '{name}' names a file on the server. Only earmark train takes it.")
        return methods_with(as_list(self.method), self.settings)

    def wanted(self, questions: list[str]) -> list[Wanted]:
        names = questions if self.target == EVERY_QUESTION else dict.fromkeys(as_list(self.target))
        if not names or not all(names):
            raise InputError("Name a question or a clip attribute as the target.")
        return [Wanted(target=name, **self.model_dump(include=set(Labelled.model_fields))) for name in names]
