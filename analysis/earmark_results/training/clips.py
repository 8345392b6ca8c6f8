"""Which stored clips a model learns from."""

from collections.abc import Sequence

from earmark_analysis.tables.names import fold
from earmark_studies.models import Clip, ClipSet, Part, Run, Stimulus

Source = Part | ClipSet
Row = Clip | Stimulus


def heard(part: Part | int) -> list[Stimulus]:
    """Attributes that were added since count too, but none that listeners were tested under can change."""
    rows = list(Stimulus.objects.filter(part=part, example=False).select_related("clip").defer("clip__waveform"))
    for row in rows:
        row.attributes = row.clip.attributes | row.attributes
    return rows


def notes_of(stimuli: Sequence[Stimulus]) -> list[Clip]:
    """The single notes that the clips were joined from, if all were and the notes are still there."""
    runs = Run.objects.filter(
        job="derive", state=Run.State.DONE, clip_set__in={row.clip.clip_set_id for row in stimuli}
    )
    joins = {
        plan["name"]: plan["clips"]
        for order in runs.exclude(settings__gap=None).values_list("settings", flat=True)
        for plan in order["plans"]
    }
    if not all(row.name in joins for row in stimuli):
        return []
    added = {pk: row.attributes for row in stimuli for pk in joins[row.name]}
    notes = list(Clip.objects.defer("waveform").in_bulk(added).values())
    for note in notes:  # such as a price that was given to the joined clips only
        note.attributes = added[note.pk] | note.attributes
    return sorted(notes, key=lambda note: note.pk)


def for_attributes(source: Source, stimuli: Sequence[Stimulus] | None = None) -> Sequence[Row]:
    """A set's clips as uploaded, or a part's as heard. A piano is better learnt from its notes than from their join."""
    if isinstance(source, ClipSet):
        return list(source.clips.defer("waveform"))
    stimuli = heard(source) if stimuli is None else stimuli
    return notes_of(stimuli) or stimuli


def names_of(rows: Sequence[Row]) -> list[str]:
    """Their attributes' names, without the truths that are planted for simulated listeners."""
    names = dict.fromkeys(name for row in rows for name in row.attributes)
    return [name for name in names if not fold(name).startswith("simulated_")]
