"""Reads an export back, with the very audio that its listeners heard."""

from collections.abc import Iterable
from functools import partial

from django.db import DataError, IntegrityError, transaction

from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress
from earmark_studies import editing, removal, storage
from earmark_studies.catalogue import catalogue_of
from earmark_studies.clips.archives import Archive
from earmark_studies.clips.intake import read_files
from earmark_studies.exchange import study_file
from earmark_studies.exchange.record import Record, SessionRow
from earmark_studies.listening import coverage, trials
from earmark_studies.listening.trials import Trial
from earmark_studies.models import Answer, Clip, ClipSet, Invitation, Project, Session, Stimulus, Study, randoms


def restore(archive: Archive, name: str, project: Project, slug: str, progress: Progress) -> Study:
    if "record.json" not in archive.entries:
        raise InputError(f"{name} is not an export of a study. If it holds a study file, unpack it and import that.")
    with archive.open("study.yaml") as file:
        parsed = study_file.parse(file.read(study_file.LARGEST + 1), f"study.yaml in {name}", unfinished=True)
    slug = editing.require_free_slug(slug or parsed.heading.slug)
    stored: dict[str, set[str]] = {"originals": set(), "prepared": set()}
    try:
        with archive.open("record.json") as file:
            record = Record.model_validate_json(file.read())
        sets, clips = _read_audio(archive, record, project, stored, progress)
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
    except BaseException as error:
        removal.delete_unused("originals", stored["originals"], Clip.objects.all())
        removal.delete_unused("prepared", stored["prepared"], Stimulus.objects.all())
        if isinstance(error, InputError):
            raise InputError(f"{name}: {error}") from None
        if isinstance(error, LookupError | ValueError | IntegrityError | DataError):
            raise InputError(f"{name} was changed or damaged after its export. Export the study again.") from None
        raise
    return Study.objects.get(pk=study.pk)


def _read_audio(
    archive: Archive, record: Record, project: Project, stored: dict[str, set[str]], progress: Progress
) -> tuple[dict[str, ClipSet], dict[int, Clip]]:
    """Store the audio, and return the sets by folder and the clips by their ids in the export, all unsaved.

    The hashes of the stored files are added to `stored`, by folder.
    """
    sets, clips = {}, {}
    for folder, row in record.clip_sets.items():
        sets[folder] = ClipSet(project=project, name=row.name)
        files = {clip.name: partial(archive.open, f"{folder}/{clip.name}") for clip in row.clips}
        read, refused = read_files(sets[folder], files, progress)
        stored["originals"] |= {clip.sha256 for clip in read}
        if refused:
            raise InputError(refused[0])
        for clip, facts in zip(read, row.clips, strict=True):
            if clip.sha256 != facts.sha256:
                raise ValueError
            clip.attributes, clip.sources = facts.attributes, facts.sources
            clips[facts.id] = clip
    for sha256 in {stimulus.sha256 for part in record.parts for stimulus in part.stimuli}:
        with archive.open(f"prepared/{sha256}.flac") as file:
            stored["prepared"].add(found := storage.keep("prepared", file))
        if found != sha256:
            raise ValueError
    return sets, clips


def _restore_rows(study: Study, record: Record, clips: dict[int, Clip], lines: Iterable[bytes]) -> None:
    study.runs.all().delete()  # its audio needs no preparing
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
    layout: list[int] = []
    tallied = set()
    for line in lines:
        entry = SessionRow.model_validate_json(line)
        if entry.facts.withdrawn:
            entry.trials, entry.answers = [], []
        elif not layout:
            layout = [plan.id for plan in catalogue.parts.values() for _ in range(plan.size)]
        done = {answer.position for answer in entry.answers}
        session = Session.objects.create(study=study, answered=len(done), holding=False, **entry.facts.model_dump())
        drawn = [
            Trial(parts[part], block, role, item, [stimuli[pk].pk for pk in audio], detail)
            for part, block, role, item, audio, detail in entry.trials
        ]
        if not session.withdrawn and [trial.part for trial in drawn] != layout:
            raise ValueError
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
        if drawn and session.listener not in tallied:
            tallied.add(session.listener)
            for plan in catalogue.parts.values():
                coverage.loads(plan, session.listener)  # makes the tallies that are counted next
        coverage.count(catalogue, session.listener, (drawn[position] for position in done), answered=1)
        if entry.invitation is not None:
            Invitation.objects.create(study=study, label=entry.invitation, session=session)
