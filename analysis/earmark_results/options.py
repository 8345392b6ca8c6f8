"""What a researcher may choose for a report. Each analysis is offered only what it takes."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from earmark_analysis.tables.layout import Layout
from earmark_studies.design.fields import Names, Settings, require_distinct, section

_LISTENERS, _TERMS, _SPACE = section("Listeners"), section("Terms"), section("Timbre space")


class ReportOptions(Settings):
    """What is left empty stays as the study's plan, or else the analysis, has it."""

    attribute: str | None = Field(
        None, title="Clip attribute", description="Colours the plots, and is the first by which clips are compared."
    )

    def over(self, planned: dict[str, Any]) -> dict[str, Any]:
        """The analysis's keyword arguments: the planned ones, overridden by these."""
        return planned | self.model_dump(exclude_defaults=True)

    def said(self) -> list[str]:
        return _said(self)


class _Panel(ReportOptions):
    target_reliability: float | None = Field(
        None,
        gt=0,
        lt=1,
        title="Reliability wanted",
        description="The report says how many listeners it needs. If empty, 0.9.",
        json_schema_extra=_LISTENERS,
    )
    exclude_distant: int | None = Field(
        None,
        ge=0,
        le=20,
        title="Most distant listeners to exclude",
        description="For each question. If empty, as the study's plan says, or else none.",
        json_schema_extra=_LISTENERS,
    )


class _Pruning(ReportOptions):
    prune_above: float | None = Field(
        None, gt=0, le=1, title="Prune terms correlated above", description="If empty, 0.85.", json_schema_extra=_TERMS
    )
    opposite_below: float | None = Field(
        None, ge=-1, lt=0, title="Pair terms correlated below", description="If empty, −0.8.", json_schema_extra=_TERMS
    )


class _Space(_Panel):
    dimensions: int | None = Field(
        None, ge=1, le=8, title="Dimensions", description="If empty, 3.", json_schema_extra=_SPACE
    )


class TwoClasses(Settings):
    question: str = Field(title="Question")
    cut: float | None = Field(None, title="Cut", description="The mean rating that divides them.")
    max_sd: float | None = Field(None, gt=0, title="Keep clips with an SD under")


def _one_for_each(entries: list[TwoClasses]) -> list[TwoClasses]:
    given = [entry for entry in entries if (entry.cut, entry.max_sd) != (None, None)]
    require_distinct((entry.question for entry in given), "question")
    return given


class RatingOptions(_Panel):
    effects: Names = Field(
        [],
        title="Effects to estimate",
        description="Clip attributes and listener groups, one on each line. If empty, the first four of each.",
    )
    classes: Annotated[list[TwoClasses], AfterValidator(_one_for_each)] = Field(
        [],
        title="Two classes",
        description="What is left empty is as the study's plan says. Without a cut, the report proposes one.",
        json_schema_extra=section("Two classes from the ratings"),
    )

    def over(self, planned: dict[str, Any]) -> dict[str, Any]:
        keywords = super().over(planned)
        chosen = keywords.pop("classes", [])
        for keyword, field in (("cuts", "cut"), ("max_sd", "max_sd")):
            keywords[keyword] = planned.get(keyword, {}) | {c["question"]: c[field] for c in chosen if field in c}
        return keywords


class CategoriesOptions(_Space, _Pruning):
    dispersion: bool = Field(
        False, title="A spread for each clip", description="Fits each clip's own SD on the Thurstone scale."
    )
    distances: Literal["listeners", "means"] = Field(
        "listeners",
        title="Distances from",
        description="Each listener's own ratings, or the mean ratings.",
        json_schema_extra=_SPACE,
    )


class TermsOptions(_Pruning):
    most_frequent: int | None = Field(
        None, ge=2, title="Most frequent terms to keep", description="If empty, all.", json_schema_extra=_TERMS
    )
    clusters: int | None = Field(
        None, ge=1, title="Clusters", description="If empty, as many as the data suggest.", json_schema_extra=_TERMS
    )


class ChoiceOptions(ReportOptions):
    skip: Names = Field(
        [], title="Answers that are no choice", description="One on each line, such as “can't say”. They are left out."
    )
    margin: float | None = Field(
        None,
        gt=0,
        lt=0.5,
        title="Equivalence margin",
        description="How near to chance accuracy must lie for “listeners cannot tell”. If empty, 0.05.",
    )
    model: Literal["yes-no", "alternatives", "abx-independent", "abx-differencing"] | None = Field(
        None, title="Model for d′", description="Automatic is yes/no for two options, and alternatives for more."
    )


_BY_ANALYSIS: dict[str, type[ReportOptions]] = {
    "rating": RatingOptions,
    "categories": CategoriesOptions,
    "terms": TermsOptions,
    "choice": ChoiceOptions,
    "matching": _Panel,
    "dissimilarity": _Space,
}


def options_for(analysis: str | None) -> type[ReportOptions]:
    return _BY_ANALYSIS.get(analysis or "", ReportOptions)


def in_form_words(message: str) -> str:
    """The library's messages name the command's options. The admin has an input for each, so name that."""
    inputs = Layout.model_fields | {"skip": ChoiceOptions.model_fields["skip"]}
    pages: set[str] = set()

    def its_input(found: re.Match[str]) -> str:
        verb, name, value = found[1] or "", found[2].replace("-", "_"), found[3]
        if name not in inputs:
            return found[0]
        pages.add("Report options" if name == "skip" else "Change how it is read")
        if name == "unreadable_as_missing":
            verb = verb.replace("give", "tick").replace("Give", "Tick")
        return f"{verb}“{inputs[name].title}”" + (
            f" as “{value.strip().replace('-', ' ').capitalize()}”" if value else ""
        )

    values = r" (?:point|comma|choice|long|\w+-in-\w+)\b"
    message = re.sub(rf"([Gg]ive )?(?<!\S)--([a-z][a-z-]*)({values})?", its_input, message)
    return message + "".join(f" (Under “{page}”.)" for page in sorted(pages) if "(see " not in message)


def _said(settings: Settings) -> list[str]:
    """What differs from the defaults, in the form's words."""
    lines = []
    for name in settings.model_dump(exclude_defaults=True):
        title, value = type(settings).model_fields[name].title, getattr(settings, name)
        if isinstance(value, list):
            value = ", ".join(f"({'; '.join(_said(one))})" if isinstance(one, Settings) else one for one in value)
        lines.append(f"{title}" if value is True else f"{title}: {value}".removesuffix(".0"))
    return lines
