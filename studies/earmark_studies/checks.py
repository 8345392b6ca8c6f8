"""What is wrong with a study, said before anybody listens."""

from collections.abc import Iterator
from typing import Any

from earmark_analysis.errors import InputError
from earmark_studies.catalogue import Catalogue, catalogue_of
from earmark_studies.design.fields import LANGUAGE_NAMES
from earmark_studies.listening.trials import MOST_TRIALS
from earmark_studies.models import Study

LONG_MINUTES = 45


def problems(study: Study) -> list[str]:
    """What keeps the study from being previewed or opened."""
    catalogue = catalogue_of(study)
    if not catalogue.parts:
        return ["The study has no parts. Add one."]
    found = [*_groups(catalogue), *_questions(catalogue)]
    if not study.audio_ready:
        return [*found, "The audio is not prepared yet."]
    total = 0
    for part in catalogue.parts.values():
        try:
            part.seconds()  # draws on everything that a session will need
            total += part.size
        except InputError as error:
            found.append(f"Part {part.number}: {error}")
    if total >= MOST_TRIALS:
        found.append(f"A listener would get {total:,} trials; the limit is {MOST_TRIALS - 1:,}.")
    return found


def require_sound(study: Study) -> None:
    if found := problems(study):
        raise InputError("\n".join(found))


def advice(study: Study) -> list[str]:
    """What may be meant, but deserves a look. For a study without problems."""
    catalogue = catalogue_of(study)
    found = []
    if catalogue.minutes > LONG_MINUTES:
        found.append(f"It takes about {catalogue.minutes} minutes. Listeners tire: consider fewer clips for each.")
    for part in catalogue.parts.values():
        first: dict[str, str] = {}
        twins = [(first[c.sha256], c.name) for c in part.clips if first.setdefault(c.sha256, c.name) != c.name]
        if twins:
            more = f", and {len(twins) - 1} more pairs are too" if len(twins) > 1 else ""
            found.append(f"Part {part.number}: {twins[0][0]} and {twins[0][1]} are the same sound{more}.")
    languages = catalogue.settings.languages
    texts = [study.settings, *(part.settings.stored() for part in catalogue.parts.values())]
    for language in languages if len(languages) > 1 else ():
        if lacking := sum(language not in text for text in _texts(texts)):
            found.append(f"{lacking} of the texts have no {LANGUAGE_NAMES[language]} version, so another is shown.")
    if study.admission.access == "invitation" and not study.invitations.exists():
        found.append("Only invited listeners may take part, and there are no invitations yet.")
    return found


def _groups(catalogue: Catalogue) -> Iterator[str]:
    known: dict[str, list[str]] = {}
    for part in catalogue.parts.values():
        for rule in part.settings.groups:
            values = known.get(rule.name)
            if values is None:
                yield (
                    f"Part {part.number} is only for some answers to “{rule.name}”, but no earlier questionnaire "
                    "for everybody has a question of that name with options."
                )
            elif strange := [v for v in rule.values if v.casefold() not in map(str.casefold, values)]:
                yield f"Part {part.number}: “{strange[0]}” is not an answer to “{rule.name}” ({', '.join(values)})."
        if not part.settings.groups:
            known |= part.kind.group_values(part.settings)


def _questions(catalogue: Catalogue) -> Iterator[str]:
    """Answers are pooled by a question's name, so one name must mean one thing."""
    first: dict[str, tuple[int, object]] = {}
    for part in catalogue.parts.values():
        for name in part.settings.question_names():
            meaning = (part.kind.name, part.settings.meaning(name)) if part.listening else part.id
            number, earlier = first.setdefault(name, (part.number, meaning))
            if earlier != meaning:
                yield f"Parts {number} and {part.number} ask different questions named “{name}”. Rename one."


def _texts(data: Any) -> Iterator[dict[str, str]]:
    """Every text in stored settings that is written by language."""
    if isinstance(data, dict) and data and set(data) <= set(LANGUAGE_NAMES):
        yield data
    elif isinstance(data, dict | list):
        for inner in data.values() if isinstance(data, dict) else data:
            yield from _texts(inner)
