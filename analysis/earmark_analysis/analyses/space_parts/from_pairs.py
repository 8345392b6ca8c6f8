"""Timbre spaces from judged dissimilarities: one for each question and each set of linked clips."""

from collections import defaultdict
from dataclasses import dataclass

import pandas as pd

from earmark_analysis.analyses.part import Part
from earmark_analysis.analyses.space_parts import report
from earmark_analysis.analyses.space_parts.fitting import MOST_CLIPS, Fit, fit_space, fit_tables
from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress, span
from earmark_analysis.report.description import Block, Section, Table, Text
from earmark_analysis.report.wording import count, decimal, listing
from earmark_analysis.stats.indscal import linked_sets, pair_means

MOST_IN_FULL = 3
MOST_DRAWN = 16


@dataclass(frozen=True)
class SetSpace:
    """`number` is that of the set within its question. `subject` names the space in a sentence."""

    question: str
    number: int
    subject: str
    fit: Fit


@dataclass(frozen=True)
class Spaces:
    """`notes` says what could not be put into one space."""

    found: list[SetSpace]
    notes: list[str]


def fit_spaces(
    answers: pd.DataFrame, attributes: pd.DataFrame, *, dimensions: int, seed: int, progress: Progress
) -> Spaces:
    sets, notes = [], []
    questions = answers.dropna(subset="value").groupby("question")
    for question, rows in questions:
        where = f" for “{question}”" * (questions.ngroups > 1)
        pairs = pair_means(rows)
        silent = pairs.groupby("listener")["value"].transform("max") == 0
        if silent.any():
            names = listing(sorted(set(pairs["listener"][silent])))
            notes.append(f"Left out of the space{where}, as all their values are 0: {names}.")
        if silent.all():
            continue
        pairs = pairs[~silent]
        members = linked_sets(pairs)
        sizes = members.value_counts()
        if sizes.max() > MOST_CLIPS:
            raise InputError(f"A space holds up to {MOST_CLIPS:,} clips, and {sizes.max():,} are linked. Use fewer.")
        if len(sizes) > 1:
            notes.append(
                f"The clips{where} fall into {len(sizes):,} sets that no judged pair links, so they have no common "
                "space. Each set is scaled alone, and coordinates cannot be compared between sets."
            )
        large = pairs[pairs["clip"].map(members).map(sizes) > 2]
        large = large[large.groupby(large["clip"].map(members))["value"].transform("max") > 0]
        if small := members.index[~members.isin(members[large["clip"].unique()])].tolist():
            notes.append(f"No place in a space{where}, as it needs three linked clips that differ: {listing(small)}.")
        for number, linked in large.groupby(large["clip"].map(members)):
            subject = "the space" + f" of set {number}" * (len(sizes) > 1) + where
            sets.append((str(question), int(number), subject, linked))

    found = []
    for done, (question, number, subject, pairs) in enumerate(sets):
        step = span(progress, done / len(sets), (done + 1) / len(sets))
        fit = fit_space(
            pairs, {"attribute": attributes}, dimensions=dimensions, most=MOST_CLIPS, seed=seed, progress=step
        )
        found.append(SetSpace(question, number, subject, fit))
    return Spaces(found, notes)


def spaces_part(spaces: Spaces, dressing: report.Dressing) -> Part:
    found, brief = spaces.found, len(spaces.found) > MOST_IN_FULL
    findings = list(spaces.notes)
    blocks: list[Block] = [Text(note, warning=True) for note in spaces.notes]
    if brief:
        stress = [space.fit.space.stress for space in found]
        findings.append(
            f"The {len(found):,} spaces have stresses from {decimal(min(stress), 3)} to {decimal(max(stress), 3)}."
        )
        blocks.append(_overview(found))
    for position, space in enumerate(found[:MOST_DRAWN], 1):
        subject = space.subject[0].upper() + space.subject[1:]
        said = report.findings(subject, space.fit, {})
        if not brief:
            findings += said
            blocks.append(Text(" ".join(said)))
        if len(found) > 1:
            subject += f", which holds “{space.fit.space.coordinates.index[0]}”"
        name = "space" if len(found) == 1 else f"space-{position}"
        blocks += report.blocks(name, subject, space.fit, dressing, {"": space.fit.stress}, brief=brief)

    parts = defaultdict(list)
    for space in found:
        for name, table in fit_tables(space.fit).items():
            parts[name].append(table.assign(question=space.question, set=space.number) if len(found) > 1 else table)
    opening = "Repeats and both orders of a pair were averaged for each listener; pairs not judged carried no weight."
    separately = [f"Each of the {count(len(found), 'set')} of linked clips was scaled alone."] * (len(found) > 1)
    return Part(
        findings=findings,
        sections=[Section("Timbre space", blocks)],
        methods=[opening, *separately, *report.methods([space.fit for space in found])] if found else [],
        tables={name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()},
        record={"Dimensions": str(max(len(space.fit.dimensions) for space in found))} if found else {},
    )


def _overview(found: list[SetSpace]) -> Table:
    rows = pd.DataFrame(
        {
            "Question": space.question,
            "Set": space.number,
            "First clip": space.fit.space.coordinates.index[0],
            "Clips": len(space.fit.space.coordinates),
            **{f"{size}D": stress for size, stress in space.fit.stress.items()},
        }
        for space in found
    )
    rows = rows.drop(columns=[name for name in ("Question", "Set") if rows[name].nunique() == 1])
    drawn = f" The first {MOST_DRAWN} are drawn." * (len(found) > MOST_DRAWN)
    return Table(f"Each space's stress by number of dimensions.{drawn}", rows, "stress")
