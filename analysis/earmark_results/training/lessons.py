"""Stored clips and answers, as the library plans lessons from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, partial
from pathlib import PurePosixPath
from typing import Any

import pandas as pd
from django.db.models import Avg, F

from earmark_analysis.audio.recipe import Recipe
from earmark_analysis.errors import InputError
from earmark_analysis.learning.card import Preparation
from earmark_analysis.learning.examples import Example
from earmark_analysis.learning.methods.base import Method
from earmark_analysis.learning.targets.lesson import Lesson, plan
from earmark_analysis.learning.targets.material import Material
from earmark_analysis.learning.targets.panel import Panel
from earmark_analysis.learning.targets.wanted import Wanted
from earmark_results import asking
from earmark_results.jobs.inputs import decisions_in
from earmark_results.training import clips
from earmark_results.training.clips import Row, Source
from earmark_studies.answer_table import AnswerTable
from earmark_studies.clips.sounds import sound_of
from earmark_studies.kinds import get_kind
from earmark_studies.listening.trials import PRACTICE
from earmark_studies.models import Clip, Listener, Part, Stimulus

MOST_CHECKED_ANSWERS = 20_000
"""A request reads no more than this. Beyond it, the database's plain means are checked in place of the labels."""


@dataclass
class Lessons:
    """For a part, `settings` has `simulated`, the `decisions` on listeners and the `report`'s options."""

    source: Source
    settings: Mapping[str, Any]

    def plan(self, wanted: Wanted, method: Method, seed: int = 0, *, draft: bool = False) -> Lesson:
        panel = self._panel if self._needs_answers(wanted) else None
        if not panel and not self._is_attribute(wanted) and isinstance(self.source, Part):
            raise InputError(f"There are no answers to this part yet, and its clips have no “{wanted.target}”.")
        return plan(self._material(wanted), wanted, method, panel, seed, draft=draft)

    def check(self, wanted: Wanted, methods: Sequence[Method]) -> None:
        """As `plan`, but quick however many answers there are."""
        if isinstance(self.source, Part) and self._answers.count() > MOST_CHECKED_ANSWERS:
            lesson = self._rough(wanted, methods[0])
        else:
            lesson = self.plan(wanted, methods[0], draft=True)
        for method in methods:
            if lesson:
                lesson.by(method)
            else:
                method.check()

    def preparation(self, wanted: Wanted) -> Preparation:
        """The loudness is the one that the clips reached, which is under the recipe's where one would have clipped."""
        stimuli = [row for row in self._rows(wanted) if isinstance(row, Stimulus)]
        if not stimuli:
            return Preparation()
        recipe = Recipe.model_validate(stimuli[0].part.study.recipe)
        reached = next((row.loudness for row in stimuli if row.loudness is not None), recipe.loudness)
        shaping = recipe.model_dump(include={"high_pass", "fade_in", "fade_out"})
        return Preparation(**shaping, loudness=None if recipe.loudness is None else reached)

    def _is_attribute(self, wanted: Wanted) -> bool:
        return wanted.labels == "attribute" or (wanted.labels is None and bool(self._unrated.find(wanted.target)))

    def _needs_answers(self, wanted: Wanted) -> bool:
        return isinstance(self.source, Part) and (
            self.source.kind == "choice" or bool(wanted.quality) or not self._is_attribute(wanted)
        )

    def _rows(self, wanted: Wanted) -> Sequence[Row]:
        return self._learnt if self._is_attribute(wanted) or not self._heard else self._heard

    def _material(self, wanted: Wanted) -> Material:
        return self._unrated if self._rows(wanted) is self._learnt else self._rated

    @cached_property
    def _heard(self) -> list[Stimulus]:
        return clips.heard(self.source) if isinstance(self.source, Part) else []

    @cached_property
    def _learnt(self) -> Sequence[Row]:
        return clips.for_attributes(self.source, self._heard)

    @cached_property
    def _unrated(self) -> Material:
        return _material(self.source, self._learnt)

    @cached_property
    def _rated(self) -> Material:
        return _material(self.source, self._heard)

    @cached_property
    def _answers(self) -> Any:
        assert isinstance(self.source, Part)
        listener = Listener.SIMULATED if self.settings["simulated"] else Listener.REAL
        return self.source.answers.filter(session__listener=listener).exclude(role=PRACTICE)

    @cached_property
    def _panel(self) -> Panel | None:
        assert isinstance(self.source, Part)
        table = AnswerTable(self.source.study, simulated=self.settings["simulated"], part=self.source.pk)
        if not table.exists():
            return None
        answers = pd.DataFrame(table.rows(), columns=table.header)
        keywords = asking.keywords_of(self.source, self.settings["report"])
        keywords["decisions"] = decisions_in(self.settings)
        own = {each.name: keywords[each.name] for each in fields(Panel) if each.name in keywords}
        return Panel(answers, str(get_kind(self.source.kind).analysis), self._rated.table, **own)

    @cached_property
    def _means(self) -> Panel:
        assert isinstance(self.source, Part)
        rows = self._answers.order_by().values("question", clip=F("stimulus__name")).annotate(value=Avg("number"))
        return Panel(pd.DataFrame(rows).assign(listener="all"), "rating", self._rated.table)

    def _rough(self, wanted: Wanted, method: Method) -> Lesson | None:
        """None where means cannot stand in for the labels. The worker then checks them before it reads any audio."""
        assert isinstance(self.source, Part)
        rated = self.source.kind != "choice"
        if self._is_attribute(wanted):
            return plan(self._unrated, wanted, method, self._means if rated and wanted.quality else None)
        cuts = asking.keywords_of(self.source, self.settings["report"]).get("cuts", {})
        wanted = wanted.model_copy(update={"labels": "mean"}) if wanted.labels == "scale" else wanted
        if wanted.labels == "classes" or (wanted.labels is None and (wanted.max_sd or not method.regresses)):
            wanted = wanted.model_copy(update={"cut": cuts.get(wanted.target) if wanted.cut is None else wanted.cut})
            rated = rated and wanted.cut is not None
        return plan(self._rated, wanted, method, self._means, draft=True) if rated else None


def _material(source: Source, rows: Sequence[Row]) -> Material:
    name = asking.title_of(source) if isinstance(source, Part) else str(source)
    if not rows:
        raise InputError(f"“{name}” has no clips that are ready. Add some, or wait until they are.")
    by_name = {row.name: row for row in rows}
    table = pd.DataFrame([{"clip": "", **row.attributes} | {"clip": row.name} for row in rows], dtype=object).fillna("")
    stretches = {row.name: (row if isinstance(row, Clip) else row.clip).stretches for row in rows}
    return Material(f"“{name}”", table, lambda names: [_example(by_name[each]) for each in names], stretches)


def _example(row: Row) -> Example:
    return Example(row.name, partial(sound_of, row), "", (), PurePosixPath(row.name).suffix, row.sha256)
