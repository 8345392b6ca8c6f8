"""A study's answers as one long table."""

from collections.abc import Iterator
from typing import Any

from earmark_studies.catalogue import catalogue_of
from earmark_studies.kinds.base import SEVERAL
from earmark_studies.listening.trials import PRACTICE
from earmark_studies.models import Answer, Listener, Study

COLUMNS = (
    *("listener", "clip", "question", "value", "part", "kind", "trial", "block", "role", "response_ms", "plays"),
    *("too_fast", "sample_rate", "audio_sha256", "answered_at", "finished", "language", "simulated"),
)
_FIELDS = (
    *("session", "part", "stimulus", "question", "number", "text", "extra", "position", "block", "role"),
    *("response_ms", "plays", "too_fast", "sample_rate", "audio_sha256", "answered_at"),
)


class AnswerTable:
    """Real listeners' answers, or simulated ones', never both. `part` is a part's id.

    `groups` maps each questionnaire question that forms groups to its column.
    """

    def __init__(
        self, study: Study, *, simulated: bool = False, practice: bool = False, part: int | None = None
    ) -> None:
        self._catalogue = catalogue_of(study)
        self._sessions = study.sessions.filter(listener=Listener.SIMULATED if simulated else Listener.REAL)
        self._answers = Answer.objects.filter(session__in=self._sessions.values("pk"))
        if not practice:
            self._answers = self._answers.exclude(role=PRACTICE)
        if part is not None:
            self._answers = self._answers.filter(part=part)
        plans = self._catalogue.parts.values()
        extras = (column for plan in plans if part in (None, plan.id) for column in plan.kind.columns(plan.settings))
        self._extras = list(dict.fromkeys(extras))
        taken = {*COLUMNS, *self._extras, "other", "truth"}
        self.groups = {
            name: f"listener_{name}" if name.casefold() in taken else name
            for plan in plans
            for name in plan.kind.group_values(plan.settings)
        }
        self.header = [*COLUMNS, *self._extras, *self.groups.values()]

    def exists(self) -> bool:
        return self._answers.exists()

    def rows(self) -> Iterator[list[Any]]:
        listeners = {
            session.pk: (
                str(session),
                [session.finished, session.language, session.listener == Listener.SIMULATED],
                [_group(session.groups.get(name, "")) for name in self.groups],
            )
            for session in self._sessions.iterator()
        }
        found = self._answers.order_by("session", "position", "pk").values_list(*_FIELDS)
        parts, audio, no_extras = self._catalogue.parts, self._catalogue.audio, [None] * len(self._extras)
        for row in found.iterator(2_000):
            session, part, stimulus, question, number, text, extra, position, *facts, answered_at = row
            if session not in listeners:  # they started after the download did
                continue
            name, state, groups = listeners[session]
            plan = parts[part]
            clip = audio[stimulus].name if stimulus else ""
            extras = map(extra.get, self._extras) if extra else no_extras
            when = answered_at.isoformat(timespec="milliseconds")
            rest = [plan.number, plan.kind.name, position + 1, *facts, when, *state, *extras, *groups]
            stored = text if number is None else int(number) if number.is_integer() else number
            for value in plan.kind.table_values(plan.settings, question, stored):
                yield [name, clip, question, value, *rest]


def _group(value: str | list[str]) -> str:
    return value if isinstance(value, str) else SEVERAL.join(value)
