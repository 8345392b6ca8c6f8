"""Writes a study, its audio and its answers as one zip."""

import shutil
import zipfile
from collections.abc import Iterable
from pathlib import Path

from earmark_analysis.progress import Progress, silent, span
from earmark_analysis.tables.write import csv_chunks
from earmark_studies import editing, storage
from earmark_studies.answer_table import AnswerTable
from earmark_studies.clips.tables import clips_table
from earmark_studies.exchange import study_file
from earmark_studies.exchange.record import (
    AnswerRow,
    ClipRow,
    ClipSetRow,
    PartRow,
    Record,
    SessionFacts,
    SessionRow,
    StimulusRow,
)
from earmark_studies.listening import trials
from earmark_studies.models import ClipSet, Listener, Run, Session, Study
from earmark_studies.runs.jobs import Outcome


def work(run: Run, folder: Path, progress: Progress) -> Outcome:
    study = Study.objects.get(runs=run)
    export(study, folder / f"{study.slug}.zip", progress)
    return Outcome("The zip holds the study, its audio and its answers.")


def export(study: Study, path: Path, progress: Progress = silent) -> None:
    definition = editing.definition_of(study)
    ids = dict.fromkeys(pk for part in definition.parts for pk in (part.clips, part.examples) if pk)
    folders = {pk: f"clips-{number}" for number, pk in enumerate(ids, 1)}
    sets = {folders[clip_set.pk]: clip_set for clip_set in ClipSet.objects.filter(pk__in=ids)}
    record = _record(study, sets)
    audio = {
        f"{folder}/{c.name}": f"originals/{c.sha256}" for folder, row in record.clip_sets.items() for c in row.clips
    }
    audio |= {f"prepared/{s.sha256}.flac": f"prepared/{s.sha256}" for part in record.parts for s in part.stimuli}
    table = AnswerTable(study, practice=True)

    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def put(name: str, chunks: Iterable[str]) -> None:
            with archive.open(name, "w", force_zip64=True) as file:
                file.writelines(chunk.encode() for chunk in chunks)

        text = study_file.write(
            study.title, study.slug, study.status, definition, lambda pk: f"{folders[pk]}/clips.csv"
        )
        put("study.yaml", [text])
        put("record.json", [record.model_dump_json()])
        put("sessions.jsonl", _sessions(study, span(progress, 0, 0.4)))
        put("answers.csv", csv_chunks(table.header, table.rows()))
        for folder, clip_set in sets.items():
            put(f"{folder}/clips.csv", csv_chunks(*clips_table(clip_set)))
        for done, (name, stored) in enumerate(audio.items()):
            progress(0.5 + 0.5 * done / len(audio), "Packing the audio")
            with (
                storage.open_file(stored) as source,
                archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as file,
            ):
                shutil.copyfileobj(source, file)


def _record(study: Study, sets: dict[str, ClipSet]) -> Record:
    return Record(
        format=1,
        seed=study.seed,
        sample_rate=study.sample_rate,
        audio_ready=study.audio_ready,
        preparation_notes=study.preparation_notes,
        clip_sets={
            folder: ClipSetRow(
                name=clip_set.name, clips=[ClipRow.model_validate(clip) for clip in clip_set.clips.all()]
            )
            for folder, clip_set in sets.items()
        },
        parts=[
            PartRow(
                id=part.pk,
                decisions=part.decisions,
                stimuli=[StimulusRow.model_validate(row) for row in part.stimuli.all() if study.audio_ready],
            )
            for part in study.parts.all()
        ],
        unused_invitations=list(study.invitations.filter(session=None).values_list("label", flat=True)),
    )


def _sessions(study: Study, progress: Progress) -> Iterable[str]:
    invited = dict(study.invitations.values_list("session", "label"))
    ids = list(study.sessions.exclude(listener=Listener.PREVIEW).values_list("pk", flat=True))
    for done, pk in enumerate(ids):
        progress(done / len(ids), "Packing the answers")
        session = Session.objects.get(pk=pk)
        answers = session.answers.order_by("position", "pk").values(*AnswerRow.model_fields)
        row = {
            "answers": list(answers),
            "trials": [trial for _, trial in trials.saved(session)],
            "facts": SessionFacts.model_validate(Session.objects.get(pk=pk)),  # read last: never older than its answers
            "invitation": invited.get(pk),
        }
        yield SessionRow.model_validate(row).model_dump_json() + "\n"
