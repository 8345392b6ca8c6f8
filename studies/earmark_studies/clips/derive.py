"""The run that makes clips from other clips. Each remembers the stretches of uploaded recordings that it holds."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from earmark_analysis.audio import limits, segments
from earmark_analysis.audio.encode import encode
from earmark_analysis.audio.mix import excerpt, mix
from earmark_analysis.audio.prepare import CEILING_DB
from earmark_analysis.audio.sound import Sound
from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress
from earmark_studies import editing
from earmark_studies.clips.plans import MOST_PLANS, Order, Plan
from earmark_studies.clips.sounds import new_clip, sound_of
from earmark_studies.models import Clip, ClipSet, Run
from earmark_studies.runs.jobs import Outcome
from earmark_studies.wording import plural

_CLICK_SECONDS = 0.005


def work(run: Run, folder: Path, progress: Progress) -> Outcome:
    clip_set, order = ClipSet.objects.get(runs=run), Order.model_validate(run.settings)
    sources = Clip.objects.defer("waveform").in_bulk({pk for plan in order.plans for pk in plan.clips})
    if any(pk not in sources for plan in order.plans for pk in plan.clips):
        raise InputError("Some of the clips to make them from have been deleted.")
    made: list[Clip] = []
    notes = []
    if lowered := _lowering(order, sources):
        notes.append(f"All clips were lowered by {lowered:.1f} dB, so that none clips.")
    for done, plan in enumerate(order.plans):
        progress(done / len(order.plans), f"Making {plan.name}")
        try:
            made += _make(clip_set, order, plan, [sources[pk] for pk in plan.clips], lowered)
        except InputError as error:
            notes.append(f"{plan.name} is left out: {error}")
        if len(made) > MOST_PLANS:
            raise InputError(f"That makes over {MOST_PLANS:,} clips. Choose longer slices, or fewer recordings.")
    if not made:
        raise InputError(f"No clip could be made. {notes[-1]}")

    def commit() -> None:
        Clip.objects.bulk_create(made, 500)
        editing.refresh_drafts(clip_set)

    return Outcome(f"{plural(len(made), 'clip')} made.", notes, commit=commit)


def _lowering(order: Order, sources: dict[int, Clip]) -> float:
    """By how many dB all gains must fall for the highest peak to stay under the ceiling."""
    peaks = [
        20 * math.log10(sound_of(sources[plan.clips[0]]).peak) + plan.gain_db
        for plan in order.plans
        if plan.gain_db is not None
    ]
    return max([CEILING_DB, *peaks]) - CEILING_DB


def _make(clip_set: ClipSet, order: Order, plan: Plan, clips: list[Clip], lowered: float) -> Iterator[Clip]:
    sounds = [excerpt(sound_of(clip), plan.start, plan.end) for clip in clips]
    whole = mix(sounds) if order.gap is None else _join(sounds, order.gap)
    if plan.gain_db is not None:
        whole = Sound(whole.samples * 10 ** ((plan.gain_db - lowered) / 20), whole.rate)
    if whole.is_silent:
        raise InputError("It is silent. Choose another stretch.")
    pieces = {plan.name: (whole, plan.start or 0.0, plan.attributes)}
    if order.split:
        found = (
            segments.slices(whole, order.seconds) if order.split == "slices" else getattr(segments, order.split)(whole)
        )
        if not found:
            raise InputError(f"No {order.split} were found in it.")
        pieces = {
            f"{plan.name} {number:03}": (
                _without_clicks(part.of(whole)),
                part.start,
                plan.attributes | {"recording": clips[0].name, "number": str(number)},
            )
            for number, part in enumerate(found, 1)
        }
    for name, (sound, start, attributes) in pieces.items():
        if sound.is_silent:
            continue
        stretches = [stretch for clip in clips for stretch in _stretches(clip, start, start + sound.duration)]
        file = encode(sound, "flac" if sound.peak < 1 and sound.channels <= 8 else "wav")
        made = new_clip(clip_set, name, file, sound, stretches)
        made.attributes = attributes
        yield made


def _stretches(clip: Clip, start: float, end: float) -> list[tuple[str, float, float]]:
    """Where a stretch of a clip lies in uploaded recordings. For a clip of several, that is all of each."""
    if len(clip.stretches) > 1:
        return clip.stretches
    recording, begins, ends = clip.stretches[0]
    return [(recording, begins + start, min(ends, begins + end))]


def _join(sounds: list[Sound], gap: float) -> Sound:
    rate, channels = max(sound.rate for sound in sounds), max(sound.channels for sound in sounds)
    limits.check(round(sum(sound.duration + gap for sound in sounds) * rate), channels, rate)
    rest = Sound(np.zeros((round(gap * rate), channels), np.float32), rate)
    nothing = Sound(
        np.zeros((1, channels), np.float32), rate
    )  # mixed with a sound, it gives that the common rate and channels
    parts = [part.samples for sound in sounds for part in (_without_clicks(mix([sound, nothing])), rest)]
    return Sound(np.concatenate(parts[:-1]), rate)


def _without_clicks(sound: Sound) -> Sound:
    """Fade the end, where a cut would click. The start is left alone, since it holds the attack."""
    samples = sound.samples.copy()
    count = min(round(_CLICK_SECONDS * sound.rate), sound.frames)
    samples[sound.frames - count :] *= np.linspace(1, 0, count, dtype=np.float32)[:, np.newaxis]
    return Sound(samples, sound.rate)
