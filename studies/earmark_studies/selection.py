"""Which clips a study's design asks for."""

import hashlib
import json
from typing import NamedTuple

from earmark_studies.design.part import ListeningSettings
from earmark_studies.models import Clip, Part, Study


class Wanted(NamedTuple):
    part: int
    example: bool
    clip: Clip


def wanted(study: Study) -> list[Wanted]:
    found = []
    for part in Part.objects.filter(study=study).order_by("pk"):
        settings = part.design
        if not isinstance(settings, ListeningSettings):
            continue
        clips = Clip.objects.defer("waveform")
        for clip in clips.filter(clip_set=part.clip_set_id):
            if all(condition.holds(clip.attributes) for condition in settings.where):
                found.append(Wanted(part.pk, False, clip))
        found += [Wanted(part.pk, True, clip) for clip in clips.filter(clip_set=part.example_set_id)]
    return found


def fingerprint(study: Study, clips: list[Wanted]) -> str:
    """Changes when the study's audio has to be prepared again."""
    facts = [study.recipe, [(part, example, clip.pk, clip.attributes) for part, example, clip in clips]]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()
