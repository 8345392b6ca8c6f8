"""A study's design with its prepared audio, read once and then kept in memory for its listeners."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import ceil
from random import Random
from statistics import fmean
from typing import Any

from django.urls import reverse

from earmark_analysis.errors import InputError
from earmark_studies import ordering
from earmark_studies.design.fields import in_language
from earmark_studies.design.part import ListeningSettings, PartSettings
from earmark_studies.design.study import StudySettings
from earmark_studies.kinds import get_kind
from earmark_studies.kinds.base import Audio, Item, Kind
from earmark_studies.models import Part, Stimulus, Study

LETTERS_READ_PER_SECOND = 15


@dataclass
class PartPlan:
    """A part, ready to give trials. Its properties raise an InputError where the clips do not suit it."""

    id: int
    number: int
    kind: Kind[Any]
    settings: PartSettings
    seed: str
    clips: list[Audio]
    examples: list[Audio]

    @cached_property
    def listening(self) -> ListeningSettings | None:
        return self.settings if isinstance(self.settings, ListeningSettings) else None

    @cached_property
    def _all_items(self) -> list[Item]:
        if not self.listening:
            return [Item("", (), {})]
        if not self.clips:
            raise InputError("It has no clips. Choose a set of clips, and check any condition on their attributes.")
        return self.kind.items(self.settings, self.clips)

    @cached_property
    def practice(self) -> list[Item]:
        """The same for everybody."""
        if not self.listening or not self.listening.practice:
            return []
        pool = self.kind.items(self.settings, self.examples) if self.examples else self._all_items
        if self.listening.practice > len(pool):
            raise InputError(f"{self.listening.practice} practice trials need as many clips; there are {len(pool)}.")
        groups = ordering.strata(pool, self.listening.balance_by)
        return ordering.sample(groups, self.listening.practice, {}, Random(self.seed))

    @cached_property
    def _test_items(self) -> list[Item]:
        items = self._all_items
        if self.kind.gives_feedback and self.practice:
            told = {clip.sha256 for item in self.practice for clip in item.audio}
            items = [item for item in items if told.isdisjoint(clip.sha256 for clip in item.audio)]
        if not items:
            raise InputError("Practice uses up all its clips. Add clips, or have fewer practice trials.")
        return items

    @cached_property
    def strata(self) -> ordering.Strata:
        return ordering.strata(self._test_items, self.listening.balance_by if self.listening else [])

    @cached_property
    def items(self) -> list[Item]:
        if self.listening:
            ordering.require_possible(self._test_items, self.strata, self.listening)
        return self._test_items

    @cached_property
    def first_clips(self) -> list[int]:
        return [item.audio[0].id for item in self.items]

    @cached_property
    def plain(self) -> bool:
        """Whether each item is one clip under its own name, and nothing is drawn for a single trial."""
        return type(self.kind).vary is Kind.vary and all(
            len(item.audio) == 1 and item.key == item.audio[0].name for item in self.items
        )

    @cached_property
    def familiarisation(self) -> list[Audio]:
        if not self.listening:
            return []
        if self.listening.preview_all:
            return [*self.examples, *self.clips]
        pool = self.examples or self.clips
        if self.listening.familiarisation > len(pool):
            raise InputError(f"It asks for {self.listening.familiarisation} familiarisation clips of {len(pool)}.")
        return Random(self.seed).sample(pool, self.listening.familiarisation)

    @cached_property
    def sampled(self) -> bool:
        """Whether each listener gets only some of the items."""
        return bool(self.listening and self.listening.trials and self.listening.trials < len(self.items))

    @property
    def _pass_size(self) -> int:
        return (self.listening.trials or len(self.items)) + self.listening.repeats if self.listening else 1

    @cached_property
    def size(self) -> int:
        """The number of trials that each listener gets, practice included."""
        return len(self.practice) + self._pass_size * len(self.kind.passes(self.settings))

    @property
    def blocks(self) -> int:
        per_block = (self.listening and self.listening.block_size) or self._pass_size
        return ceil(self._pass_size / per_block) * len(self.kind.passes(self.settings))

    def skipped_by(self, groups: Mapping[str, str | list[str]]) -> bool:
        """Whether the groups known so far rule a listener out."""
        return any(rule.name in groups and not rule.holds(groups) for rule in self.settings.groups)

    def listening_seconds(self, audio: Sequence[Audio]) -> float:
        """The least time in which a trial's audio can be heard as the part demands."""
        if not self.listening:
            return 0.0
        plays = self.listening.plays or 1
        return sum(plays * clip.duration + (plays - 1) * self.listening.gap for clip in audio)

    def seconds(self) -> float:
        """Roughly how long the part takes."""
        listening = fmean([self.listening_seconds(item.audio) for item in self.items])
        trials = self.size * (listening + self.kind.answer_seconds(self.settings))
        breaks = 10.0 * (self.blocks - 1)
        if self.listening:
            timed = min(self.blocks - 1, trials // (60 * self.listening.break_after or 1))
            breaks += timed * self.listening.break_seconds
        return trials + breaks + sum(clip.duration + 1 for clip in self.familiarisation)


@dataclass
class Catalogue:
    settings: StudySettings
    parts: dict[int, PartPlan]
    audio: dict[int, Audio]

    @cached_property
    def sampled(self) -> set[int]:
        """The ids of the parts in which each listener gets only some of the items."""
        return {part.id for part in self.parts.values() if part.sampled}

    @cached_property
    def loudest(self) -> Audio | None:
        return max(self.audio.values(), key=lambda clip: clip.loudness or -200, default=None)

    @cached_property
    def minutes(self) -> int:
        """Roughly how long the study takes someone who is given every part."""
        texts = [self.settings.consent, self.settings.instructions]
        texts += [part.settings.instructions for part in self.parts.values()]
        reading = sum(len(in_language(text, "en")) for text in texts) / LETTERS_READ_PER_SECOND
        seconds = reading + 20 * self.settings.volume_check + sum(part.seconds() for part in self.parts.values())
        return max(1, round(seconds / 60))


def catalogue_of(study: Study) -> Catalogue:
    return catalogue(study.pk, study.revision)


@lru_cache(maxsize=32)
def catalogue(study_id: int, revision: str) -> Catalogue:
    study = Study.objects.get(pk=study_id)
    parts = {
        part.pk: PartPlan(part.pk, part.number, get_kind(part.kind), part.design, f"{study.seed}/{part.number}", [], [])
        for part in Part.objects.filter(study=study)
    }
    url = reverse("audio", args=["KEY", "flac"]).replace("KEY", "{}")  # reversing 5,000 times would be slow
    audio = {}
    columns = ("part", "example", "pk", "name", "attributes", "key", "duration", "sha256", "loudness")
    for row in Stimulus.objects.filter(part__in=list(parts)).values_list(*columns):
        part_id, example, pk, name, attributes, key, duration, sha256, loudness = row
        audio[pk] = Audio(pk, name, attributes, url.format(key), duration, sha256, loudness)
        (parts[part_id].examples if example else parts[part_id].clips).append(audio[pk])
    return Catalogue(study.design, parts, audio)
