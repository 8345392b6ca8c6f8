"""The analysis of forced choices: accuracy where there are right answers, and shares and agreement in any case."""

from collections.abc import Mapping, Sequence

import pandas as pd

from earmark_analysis.analyses.choice_parts import sections, sentences, trials
from earmark_analysis.analyses.choice_parts.accuracy import Accuracy, accuracy
from earmark_analysis.analyses.choice_parts.shares import Shares, shares
from earmark_analysis.analyses.inputs import named_answers, simulation_notice, spelling_warnings
from earmark_analysis.analyses.part import credit
from earmark_analysis.analyses.registry import register
from earmark_analysis.analyses.screening import screen
from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress, silent
from earmark_analysis.report.description import Report, Section, Text
from earmark_analysis.report.record import table_hash, versions
from earmark_analysis.report.wording import count, listing
from earmark_analysis.stats.dprime import Model
from earmark_analysis.stats.fleiss import fleiss_kappa
from earmark_analysis.stats.screening import Decision

MOST_DRAWN = 6
"""Questions after this many get tables but no figures, and only their first finding."""


@register("choice")
def analyze_choices(
    answers: pd.DataFrame,
    *,
    clips: pd.DataFrame | None = None,
    title: str = "Listening test: choices",
    options: Mapping[str, Sequence[str]] | None = None,
    skip: Sequence[str] = (),
    margin: float = 0.05,
    model: Model | None = None,
    groups: Sequence[str] | None = None,
    attribute: str | None = None,
    decisions: Mapping[str, Decision] | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Report:
    """Analyse a long table with `listener, clip, question, value`, where a value is the option that was chosen.

    The right answer is the column `truth` of the answers, or else of `clips`; letter case does not matter. `options`
    lists what was offered, by question. Answers in `skip`, and usual ones such as "not sure", are no choice and are
    left out. `margin` is how near to chance, as a share, accuracy must be shown to lie for "listeners cannot tell".
    `model` is that of d′: by default yes/no for two options, and independent alternatives for more. `groups` names
    the columns that group listeners, `attribute` the clip attribute to show first, and `decisions` says whom the
    researcher excludes. Nothing is resampled, so `seed` is only recorded.
    """
    if not 0 < margin < 0.5:
        raise InputError(f"A margin of {margin:g} cannot be used. Give a share between 0 and 0.5, such as 0.05.")
    answers = named_answers(answers)
    answers = answers.assign(**{name: trials.as_text(answers[name]) for name in ("value", "truth") if name in answers})
    facts, warnings = trials.clip_facts(answers, clips)

    def questions(table: pd.DataFrame) -> list[trials.Question]:
        given = table[table["value"] != ""].groupby("question", sort=False)
        found = [trials.question(str(name), rows, facts, options or {}, skip) for name, rows in given]
        return [one for one in found if not one.rows["abstained"].all()]

    asked = questions(answers)
    if not asked:
        raise InputError("Every value is empty or no choice, so there are no choices to analyse.")
    spelled = pd.concat([one.rows["value"] for one in asked]).reindex(answers.index)
    screening = screen(
        answers.assign(value=spelled), decisions=decisions, main_figures=lambda table: _main_figures(questions(table))
    )
    if screening.excluded and not (asked := questions(screening.answers.fillna({"value": ""}))):
        raise InputError("The listeners who are kept made no choices. Keep more of them.")
    divisions = trials.divisions(screening.answers, facts, groups, attribute)

    every: dict[str, Shares] = {}
    scored: dict[str, Accuracy] = {}
    findings, parts = [], []
    for done, question in enumerate(asked):
        name = question.name
        progress(done / len(asked), f"Analysing “{name}”")
        every[name] = shares(question, divisions)
        if result := accuracy(question, divisions, model, margin):
            scored[name] = result
        said = sentences.accuracy_findings(result, margin) if result else sentences.share_findings(every[name])
        said = [*said, sentences.agreement(every[name])] if done < MOST_DRAWN else said[:1]
        findings += [f"“{name}”: {sentence}" for sentence in said] if len(asked) > 1 else said
        heading = ("Accuracy" if result else "Choices") + (f": {name}" if len(asked) > 1 else "")
        parts.append(sections.section(heading, every[name], result, margin, drawn=done < MOST_DRAWN))
        warnings += question.warnings
    if unanswered := sorted(set(answers["question"]) - set(every)):
        warnings.append(f"There are no choices for {listing(unanswered)}.")
    if warnings := warnings + spelling_warnings(answers):
        parts.insert(0, Section("To check", [Text(warning, warning=True) for warning in warnings]))

    notice = simulation_notice(answers)
    record = {"Analysis": "choice", "Equivalence margin": f"{margin:g}", "Seed": str(seed)}
    record |= {f"Options of “{one.name}”": listing(one.options, 20) for one in asked}
    record["Answers (SHA-256)"] = table_hash(answers.filter(["listener", "clip", "question", "value", "truth"]))
    if clips is not None:
        record["Clips table (SHA-256)"] = table_hash(clips)
    design = _design(answers, simulated=bool(notice))
    progress(1.0, "Analysed")
    return Report(
        title=title,
        notice=notice,
        findings=findings + screening.findings,
        sections=parts + screening.sections,
        methods=[
            " ".join([design, *screening.methods]),
            " ".join([*sentences.methods([*every.values()], [*scored.values()], margin), credit()]),
        ],
        tables=sections.tables(every, scored) | screening.tables,
        record=record | screening.record | versions("numpy", "scipy", "pandas", "matplotlib"),
    )


def _main_figures(asked: list[trials.Question]) -> dict[str, float]:
    figures = {}
    for question in asked:
        rows = question.rows[~question.rows["abstained"]]
        if len(known := rows[rows["truth"] != ""]):
            figures[f"Accuracy, “{question.name}”"] = float((known["value"] == known["truth"]).mean())
        figures[f"Fleiss' kappa, “{question.name}”"] = fleiss_kappa(rows).value
    return figures


def _design(answers: pd.DataFrame, *, simulated: bool) -> str:
    given = answers[answers["value"] != ""]
    listeners = count(given["listener"].nunique(), "listener")
    return (
        f"{listeners}{' (simulated)' * simulated} gave {count(len(given), 'answer')} on "
        f"{count(given['clip'].nunique(), 'clip')}, choosing one option each time."
    )
