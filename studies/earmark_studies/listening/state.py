"""What a listener's browser is told about its session. Nothing here names a clip."""

from collections.abc import Iterator
from itertools import islice
from random import Random
from typing import Any

from django.urls import reverse

from earmark_studies.catalogue import Catalogue, PartPlan, catalogue_of
from earmark_studies.listening import trials
from earmark_studies.models import Session

_PLAYING = {"plays", "gap", "replay", "break_seconds", "break_after"}


def session_state(session: Session, start: int | None = None) -> dict[str, Any]:
    """The session with up to 200 of its trials: from position `start`, or the page of its first unanswered one."""
    catalogue = catalogue_of(session.study)
    answered = set(session.answers.values_list("position", flat=True)) if session.answered else set()
    mine = _positions(session, catalogue)
    if start is None:
        start = next((at for span in mine for at in span if at not in answered), 0)
        start -= start % trials.PAGE_SIZE
    wanted = list(islice((at for span in mine for at in span if at >= start), trials.PAGE_SIZE + 1))
    page = wanted[: trials.PAGE_SIZE]
    before = sum(len(range(span.start, min(span.stop, start))) for span in mine)
    return {
        "token": session.token,
        "language": session.language,
        "total": session.total,
        "answered": session.answered,
        "finished": session.finished,
        "completion_code": session.completion_code[:8].upper() if session.finished else None,
        "parts": [_part(part, session) for part in catalogue.parts.values() if not part.skipped_by(session.groups)],
        "trials": [
            _trial(catalogue, trial)
            | {"id": trials.trial_id(session, at), "position": at, "number": number}
            | {"answered": at in answered, "opens": opens}
            for number, (at, trial, opens) in enumerate(_with_openings(session, page), before + 1)
        ],
        "next": f"{reverse('session')}?start={wanted[-1]}" if len(wanted) > trials.PAGE_SIZE else None,
    }


def _positions(session: Session, catalogue: Catalogue) -> list[range]:
    """The positions of the trials that are for this listener, part by part."""
    spans, start = [], 0
    for part in catalogue.parts.values():
        if not part.skipped_by(session.groups):
            spans.append(range(start, start + part.size))
        start += part.size
    return spans


def _with_openings(session: Session, positions: list[int]) -> Iterator[tuple[int, trials.Trial, str | None]]:
    """The trials at these positions, each with what it is the first of: `part`, `block` or neither."""
    if not positions:
        return
    wanted, part, block = set(positions), None, None
    for at, trial in trials.saved(session, max(0, positions[0] - 1) // trials.PAGE_SIZE):
        if at in wanted:
            yield at, trial, "part" if trial.part != part else "block" if trial.block != block else None
        if at == positions[-1]:
            return
        part, block = trial.part, trial.block


def _part(part: PartPlan, session: Session) -> dict[str, Any]:
    examples = Random(session.seed).sample(part.familiarisation, len(part.familiarisation))
    return {
        "id": part.id,
        "kind": part.kind.name,
        "trials": part.size,
        "practice": len(part.practice),
        "blocks": part.blocks,
        "undecided": any(rule.name not in session.groups for rule in part.settings.groups),
        "familiarisation": [clip.url for clip in examples],
        **part.settings.model_dump(include={"title", "instructions", *_PLAYING}),
        **part.kind.part_page(part.settings),
    }


def _trial(catalogue: Catalogue, trial: trials.Trial) -> dict[str, Any]:
    part, shown = catalogue.parts[trial.part], trial.shown(catalogue)
    return part.kind.trial_page(part.settings, shown) | {
        "part": part.id,
        "block": trial.block,
        "practice": shown.practice,
        "audio": [clip.url for clip in shown.audio],
    }
