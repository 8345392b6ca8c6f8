"""Labelled examples for one target, checked and ready to train on."""

from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from earmark_analysis.descriptors.cache import Cache
from earmark_analysis.errors import InputError
from earmark_analysis.learning.card import Card, Preparation
from earmark_analysis.learning.checks import are_values, check_labels, listed
from earmark_analysis.learning.examples import Example, Target
from earmark_analysis.learning.methods.base import Method
from earmark_analysis.learning.readiness import check_ready
from earmark_analysis.learning.targets.attributes import attribute_labels
from earmark_analysis.learning.targets.choices import choice_labels, with_judgements
from earmark_analysis.learning.targets.class_worth import with_worth
from earmark_analysis.learning.targets.labels import Labels, left_out
from earmark_analysis.learning.targets.material import Material
from earmark_analysis.learning.targets.panel import Panel
from earmark_analysis.learning.targets.ratings import rating_labels
from earmark_analysis.learning.targets.recordings import group
from earmark_analysis.learning.targets.wanted import SUITED, Wanted
from earmark_analysis.progress import Progress, silent
from earmark_analysis.report.wording import listing
from earmark_analysis.tables.write import write_csv


@dataclass(frozen=True)
class Lesson:
    """`table` has a row for each example: its label, and what that was made from."""

    examples: list[Example]
    target: Target
    method: Method
    same_recording: bool
    table: pd.DataFrame
    seed: int

    def by(self, method: Method) -> Lesson:
        """The same labels and splits for another method."""
        check_ready(self.examples, self.target, method)
        return replace(self, method=method)

    def train(
        self,
        out: Path,
        *,
        title: str = "",
        preparation: Preparation | None = None,
        cache: Cache | None = None,
        progress: Progress = silent,
    ) -> Card:
        """Make `out` the model, with the labels in `input/labels.csv`."""
        from earmark_analysis.learning.train import train

        card = train(
            self.examples,
            out,
            target=self.target,
            method=self.method,
            title=title,
            same_recording=self.same_recording,
            preparation=preparation,
            seed=self.seed,
            cache=cache,
            progress=progress,
        )
        (out / "input").mkdir(exist_ok=True)
        write_csv(out / "input" / "labels.csv", list(self.table), self.table.itertuples(index=False))
        return card


def plan(
    material: Material,
    wanted: Wanted,
    method: Method,
    panel: Panel | None = None,
    seed: int = 0,
    *,
    draft: bool = False,
) -> Lesson:
    """Raises `InputError` for whatever can be seen to fail without reading audio.

    The panel's clips are named as the material's are. Attributes and answers make labels and groups, never input.
    A `draft` is only for checking: it fits no scale, and does not measure the listeners' agreement.
    """
    made = _labels(material, wanted, method, panel, seed, draft=draft)
    names = material.table["clip"]
    table = made.table.loc[names[names.isin(made.table.index)]]
    labels = table["label"]
    check_labels(labels.tolist())
    grouping = group(labels, material, wanted)
    target = with_worth(made.target, labels, material, panel, wanted)
    target = replace(target, notes=(*target.notes, *grouping.notes))
    examples = [
        replace(example, label=label, groups=tuple(grouping.keys[example.name]))
        for example, label in zip(material.examples(labels.index.tolist()), labels.tolist(), strict=True)
    ]
    check_ready(examples, target, method)
    table = table.assign(audio_sha256=[example.sha256 for example in examples]).rename_axis("clip").reset_index()
    return Lesson(examples, target, method, grouping.same_recording, table, seed)


def _labels(
    material: Material, wanted: Wanted, method: Method, panel: Panel | None, seed: int, *, draft: bool
) -> Labels:
    if wanted.labels == "attribute" or (wanted.labels is None and (not panel or material.find(wanted.target))):
        _refuse_unused(wanted, "a clip attribute", "max_sd")
        made = attribute_labels(material, wanted, method)
        if panel and panel.kind == "choice" and not are_values(made.table["label"].tolist()):
            return replace(made, target=with_judgements(made.target, made.table["label"], panel))
        return made
    if not panel:
        raise InputError(f"The labels “{wanted.labels}” are made from listeners' answers, and there are none here.")
    if not (question := panel.find(wanted.target)):
        also = f", nor a clip {material.noun}" * (wanted.labels is None)
        raise InputError(f"“{wanted.target}” is no question{also}. The questions are {listing(panel.questions, 20)}.")

    wanted = wanted.model_copy(update={"labels": _labelling(wanted, method, panel, question)})
    unused = ("numbers",) if wanted.labels == "classes" else ("numbers", "cut", "max_sd")
    _refuse_unused(wanted, f"the labels “{wanted.labels}”", *unused)
    names, heard = material.table["clip"], panel.answers.loc[panel.answers["question"] == question, "clip"]
    usable = set(names)
    unlisted = [clip for clip in heard.unique() if clip not in usable]
    if len(unlisted) == heard.nunique():
        raise InputError(
            f"None of the clips with answers to “{question}” ({listed(unlisted, 3)}) is in {material.name} "
            f"({listed(names.tolist(), 3)}). Name them alike."
        )
    if wanted.labels == "choice":
        made = choice_labels(panel, question, usable)
    else:
        made = rating_labels(panel, question, wanted, usable, seed, draft=draft)
    notes = left_out(names[~names.isin(heard)].tolist(), f"without answers to “{question}”")
    notes += left_out(unlisted, f"that have answers but are not in {material.name}")
    if alike := panel.lookalikes(question):
        notes.append(f"Answers to {listing(alike)} were not used. If that means “{question}”, spell it alike.")
    return replace(made, target=replace(made.target, notes=(*made.target.notes, *notes)))


def _labelling(wanted: Wanted, method: Method, panel: Panel, question: str) -> str:
    suited = SUITED.get(panel.kind, ())
    if wanted.labels is None and suited:
        cut = wanted.cut is not None or wanted.max_sd is not None or not method.regresses
        return "classes" if cut and "classes" in suited else suited[0]
    if wanted.labels not in suited:
        others = ", ".join([*suited, "attribute"])
        raise InputError(f"“{question}” is of the kind “{panel.kind}”, whose labels are {others}. Choose one of those.")
    return str(wanted.labels)


def _refuse_unused(wanted: Wanted, where: str, *names: str) -> None:
    for name in names:
        if getattr(wanted, name) is not None:
            raise InputError(f"“{Wanted.model_fields[name].title}” does not apply to {where}. Leave it out.")
