"""Makes the copies of a study's clips that listeners hear."""

from functools import partial
from pathlib import Path

from earmark_analysis.audio.prepare import Prepared, prepare_all
from earmark_analysis.audio.recipe import Recipe
from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress
from earmark_studies import editing, selection, storage
from earmark_studies.clips.sounds import sound_of
from earmark_studies.models import Clip, Run, Stimulus, Study, randoms
from earmark_studies.runs.jobs import Outcome
from earmark_studies.wording import plural, some


def work(run: Run, folder: Path, progress: Progress) -> Outcome:
    study = Study.objects.get(runs=run)
    wanted = selection.wanted(study)
    fingerprint = selection.fingerprint(study, wanted)
    recipe = Recipe.model_validate(study.recipe)
    labels = _labels([entry.clip for entry in wanted])
    clips = {labels[entry.clip.pk]: entry.clip for entry in wanted}
    rates = {clip.rate for clip in clips.values()}
    rate = recipe.rate_for(rates)

    made, notes = {}, []
    if not recipe.sample_rate and rates - {rate}:
        notes.append(f"A browser plays at one sample rate, so all clips were brought to {rate:,} Hz.")
    by_note: dict[str, list[str]] = {}
    for result in prepare_all({key: partial(sound_of, clip) for key, clip in clips.items()}, recipe, rate, progress):
        name = result.name
        if isinstance(result, Prepared):
            made[result.name] = {
                "sha256": storage.keep("prepared", result.flac),
                "duration": result.duration,
                "loudness": result.loudness,
                "gain_db": result.gain_db,
            }
            for note in result.notes:
                by_note.setdefault(note, []).append(name)
        else:
            notes.append(f"{name} is left out: {result.reason}")
    if clips and not made:
        raise InputError(f"No clip could be prepared. {notes[-1]}")
    notes += [note if len(names) == len(made) > 1 else f"{some(names)}: {note}" for note, names in by_note.items()]

    def commit() -> None:
        study.refresh_from_db(from_queryset=Study.objects.select_for_update())
        if study.wanted_audio != fingerprint or editing.why_frozen(study):
            raise InputError("The study changed while its audio was being prepared. Prepare it again.")
        editing.discard_sessions(study)
        Stimulus.objects.filter(part__study=study).delete()
        Stimulus.objects.bulk_create(
            Stimulus(part_id=part, example=example, clip=clip, name=clip.name, attributes=clip.attributes, **facts)
            for part, example, clip in wanted
            if (facts := made.get(labels[clip.pk]))
        )
        study.prepared_audio, study.preparation_notes = fingerprint, notes
        study.sample_rate, study.revision = rate, randoms.key()
        study.save()

    return Outcome(f"{plural(len(made), 'clip')} prepared at {rate:,} Hz.", notes, commit=commit)


def _labels(clips: list[Clip]) -> dict[int, str]:
    """What notes call each clip: its name, and its number where a clip of another set has that name too."""
    first: dict[str, int] = {}
    return {c.pk: c.name if first.setdefault(c.name, c.pk) == c.pk else f"{c.name} (clip {c.pk})" for c in clips}
