"""Listeners' answers, screened as their report screens them."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from earmark_analysis.analyses import inputs
from earmark_analysis.analyses.choice_parts import trials
from earmark_analysis.analyses.rating_parts.results import check_scale
from earmark_analysis.analyses.screening_parts import exclusions
from earmark_analysis.errors import InputError
from earmark_analysis.learning.targets.wanted import SUITED
from earmark_analysis.report.wording import count, listing
from earmark_analysis.stats.screening import Decision, responses
from earmark_analysis.tables.names import fold


@dataclass(frozen=True)
class Kept:
    """The kept listeners' answers to one question. `who` counts them in words, and `notes` name the others."""

    answers: pd.DataFrame
    who: str
    notes: list[str]


@dataclass(frozen=True)
class Panel:
    """A long table of answers of one `kind`. The other fields are the keywords of that kind's analysis."""

    answers: pd.DataFrame
    kind: str
    clips: pd.DataFrame | None = None
    scales: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    cuts: Mapping[str, float] = field(default_factory=dict)
    max_sd: Mapping[str, float | None] = field(default_factory=dict)
    dispersion: bool = False
    options: Mapping[str, Sequence[str]] = field(default_factory=dict)
    skip: Sequence[str] = ()
    exclude_distant: int = 0
    decisions: Mapping[str, Decision] = field(default_factory=dict)

    @property
    def questions(self) -> list[str]:
        return inputs.in_order(self.answers["question"].unique())

    @property
    def rated(self) -> bool:
        return "mean" in SUITED.get(self.kind, ())

    @property
    def notice(self) -> str:
        return inputs.simulation_notice(self.answers)

    def find(self, name: str) -> str | None:
        """The question that `name` means, in any letter case."""
        questions = self.questions
        return name if name in questions else next((q for q in questions if fold(q) == fold(name.strip())), None)

    def lookalikes(self, question: str) -> list[str]:
        """The other questions that may be this one mistyped: they differ in no letter or digit."""
        return [other for other in self.questions if other != question and _letters(other) == _letters(question)]

    def ratings(self, question: str) -> Kept:
        rows = self._rows(question)
        rows = inputs.numeric_answers(rows).dropna(subset="value")
        if question in self.scales:
            check_scale(question, rows, self.scales[question])
        return self._screened(rows, self.exclude_distant)

    def choices(self, question: str, truths: pd.Series | None = None) -> tuple[trials.Question, Kept]:
        """`truths`, by clip, are the right answers where neither the answers nor the clips have any."""
        rows = inputs.named_answers(self._rows(question))
        rows = rows.assign(**{name: trials.as_text(rows[name]) for name in ("value", "truth") if name in rows})
        kept = self._screened(rows[rows["value"] != ""], 0)
        facts = trials.clip_facts(rows, self.clips)[0]
        if truths is not None:
            facts["truth"] = truths.reindex(facts.index).fillna("")
        return trials.question(question, kept.answers, facts, self.options, self.skip), kept

    def _rows(self, question: str) -> pd.DataFrame:
        rows = self.answers[self.answers["question"] == question]
        if not (rows["value"].notna() & rows["value"].ne("")).any():
            raise InputError(f"There are no answers to “{question}” yet.")
        return rows

    def _screened(self, rows: pd.DataFrame, distant: int) -> Kept:
        if distant < 0:
            raise InputError(f"{distant} listeners cannot be excluded. Give 0 or more.")
        by_rule = exclusions.most_distant(responses(rows) if distant else rows, distant, numeric=True)[0]
        left_out = exclusions.with_decisions(by_rule, rows, self.decisions)
        kept = exclusions.without(rows, left_out)
        reasons = [f"{listing(list(own['listener']), 8)} ({why})" for why, own in left_out.groupby("reason")]
        who = count(kept["listener"].nunique(), "simulated listener" if inputs.simulation_notice(kept) else "listener")
        return Kept(kept, who, [f"Excluded: {'; '.join(reasons)}."] if reasons else [])


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))
