"""Reads an export back, with the very audio that its listeners heard."""

from collections.abc import Iterable
from functools import partial

from django.db import IntegrityError, transaction
from pydantic import ValidationError

from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress
from earmark_studies import editing, storage
from earmark_studies.catalogue import catalogue_of
from earmark_studies.clips.archives import Archive
from earmark_studies.clips.intake import read_files
from earmark_studies.exchange import study_file
from earmark_studies.exchange.record import Record, SessionRow
from earmark_studies.listening import coverage, trials
from earmark_studies.listening.trials import Trial
from earmark_studies.models import Answer, Clip, ClipSet, Invitation, Project, Session, Stimulus, Study, randoms
from earmark_studies.runs import queue


def restore(archive: Archive, name: str, project: Project, slug: str, progress: Progress) -> Study:
    if "record.json" not in archive.entries:
        raise InputError(f"{name} is not an export of a study. If it holds a study file, unpack it and import that.")
    with archive.open("study.yaml") as file:
        parsed = study_file.parse(file.read(study_file.LARGEST + 1), f"study.yaml in {name}")
    slug = editing.require_free_slug(slug or parsed.heading.slug)
    try:
        with archive.open("record.json") as file:
            record = Record.model_validate_json(file.read())
        sets, clips = _read_audio(archive, record, project, progress)
        with transaction.atomic(), archive.open("sessions.jsonl") as lines:
            for clip_set in sets.values():
                clip_set.save()
            Clip.objects.bulk_create(clips.values(), 500)
            definition = parsed.with_clips(lambda place: sets[place.removesuffix("/clips.csv")].pk)
            study = editing.create(project, parsed.heading.title, definition, slug=slug)
            if record.audio_ready:
                _restore_rows(study, record, clips, lines)
                Study.objects.filter(pk=study.pk).update(status=parsed.heading.status)
            Invitation.objects.bulk_create(Invitation(study=study, label=label) for label in record.unused_invitations)
    except InputError:
        raise
    except (ValidationError, LookupError, ValueError, IntegrityError):
        raise InputError(f"{name} was changed or damaged after its export. Export the study again.") from None
    return Study.objects.get(pk=study.pk)


def _read_audio(
    archive: Archive, record: Record, project: Project, progress: Progress
) -> tuple[dict[str, ClipSet], dict[int, Clip]]:
    """Store the audio, and return the sets by folder and the clips by their ids in the export, all unsaved."""
    sets, clips = {}, {}
    for folder, row in record.clip_sets.items():
        sets[folder] = ClipSet(project=project, name=row.name)
        files = {clip.name: partial(archive.open, f"{folder}/{clip.name}") for clip in row.clips}
        read, refused = read_files(sets[folder], files, progress)
        if refused:
            raise InputError(refused[0])
        for clip, facts in zip(read, row.clips, strict=True):
            if clip.sha256 != facts.sha256:
                raise ValueError
            clip.attributes, clip.sources = facts.attributes, facts.sources
            clips[facts.id] = clip
    for sha256 in {stimulus.sha256 for part in record.parts for stimulus in part.stimuli}:
        with archive.open(f"prepared/{sha256}.flac") as file:
            if storage.keep("prepared", file) != sha256:
                raise ValueError
    return sets, clips


def _restore_rows(study: Study, record: Record, clips: dict[int, Clip], lines: Iterable[bytes]) -> None:
    queue.cancel(study.runs.all())
    parts, stimuli = {}, {}
    for part, row in zip(study.parts.all(), record.parts, strict=True):
        parts[row.id] = part.pk
        part.decisions = row.model_dump()["decisions"]
        part.save()
        for facts in row.stimuli:
            stimuli[facts.id] = Stimulus(
                part=part, clip=clips[facts.clip_id], **facts.model_dump(exclude={"id", "clip_id"})
            )
    Stimulus.objects.bulk_create(stimuli.values(), 500)
    study.seed, study.sample_rate, study.preparation_notes = record.seed, record.sample_rate, record.preparation_notes
    study.prepared_audio, study.revision = study.wanted_audio, randoms.key()
    study.save()

    catalogue = catalogue_of(study)
    for line in lines:
        entry = SessionRow.model_validate_json(line)
        if entry.facts.withdrawn:
            entry.trials, entry.answers = [], []
        done = {answer.position for answer in entry.answers}
        session = Session.objects.create(study=study, answered=len(done), holding=False, **entry.facts.model_dump())
        drawn = [
            Trial(parts[part], block, role, item, [stimuli[pk].pk for pk in audio], detail)
            for part, block, role, item, audio, detail in entry.trials
        ]
        trials.save(session, drawn)
        Answer.objects.bulk_create(
            Answer(
                session=session,
                part_id=drawn[answer.position].part,
                block=drawn[answer.position].block,
                role=drawn[answer.position].role,
                stimulus=None if answer.stimulus_id is None else stimuli[answer.stimulus_id],
                **answer.model_dump(exclude={"stimulus_id"}),
            )
            for answer in entry.answers
        )
        for plan in catalogue.parts.values() if drawn else ():
            coverage.loads(plan, session.listener)  # makes the tallies that are counted next
        coverage.count(catalogue, session.listener, (drawn[position] for position in done), answered=1)
        if entry.invitation is not None:
            Invitation.objects.create(study=study, label=entry.invitation, session=session)
