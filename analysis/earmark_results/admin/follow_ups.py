"""From one study's results to the next study."""

from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from earmark_analysis.errors import InputError
from earmark_results.admin import reports
from earmark_results.admin.studies import analysed_part, is_pilot
from earmark_studies import editing
from earmark_studies.admin.base import url_of
from earmark_studies.admin.studies import StudyAdmin
from earmark_studies.catalogue import catalogue_of
from earmark_studies.clips import plans
from earmark_studies.kinds import timbre
from earmark_studies.kinds.categories.presets import scales
from earmark_studies.models import Part, Study

MOST_TERMS = 50


def _table(study: Study, part: Part, name: str) -> list[dict[str, Any]]:
    done = reports.last_report(part, simulated=is_pilot(study))
    if done is None or not done.result.get(name):
        raise InputError("Make the report first.")
    return done.result[name]


@StudyAdmin.page("parts/<int:part>/next-study/", post_only=True)
def next_study(request: HttpRequest, study: Study, part: int) -> HttpResponse:
    """Successive categories on the ticked terms. Two that the report found to be opposites share a scale."""
    found = analysed_part(study, part)
    ticked = set(request.POST.getlist("terms"))
    rows = [row for row in _table(study, found, "terms") if row["term"] in ticked]
    if not 0 < len(rows) <= MOST_TERMS:
        raise InputError(f"Tick 1 to {MOST_TERMS} terms.")
    names = _names(found)
    questions, paired = [], set()
    for row in rows:
        term, opposite = row["term"], row.get("opposite")
        if term in paired:
            continue
        questions.append({"name": term, **names[term]})
        if opposite in ticked and not names[term].get("opposite") and not names[opposite].get("opposite"):
            questions[-1] |= {"name": f"{term}_{opposite}"[:100], "opposite": names[opposite]["term"]}
            paired.add(opposite)
    before, planned = editing.definition_of(study), scales(questions, [])
    settings = planned.parts[0].settings.model_copy(update={"where": getattr(found.design, "where", [])})
    definition = replace(
        planned, parts=[replace(planned.parts[0], settings=settings, clips=found.clip_set_id)], recipe=before.recipe
    )
    messages.success(request, "This is the next study, on the same clips. Check it, then open it.")
    return redirect(url_of(editing.create(study.project, f"{study.title[:180]}: scales", definition)))


def _names(part: Part) -> dict[str, dict[str, Any]]:
    """What listeners read for each term of a `terms` or a `categories` part."""
    stored = part.design.stored()
    if "terms" in stored:
        return {term["value"]: {"term": term["label"] or term["value"]} for term in stored["terms"]}
    return {q["name"]: {"term": q["term"] or q["name"], "opposite": q["opposite"]} for q in stored["questions"]}


@StudyAdmin.page("parts/<int:part>/balanced-clips/", post_only=True)
def balanced_clips(request: HttpRequest, study: Study, part: int) -> HttpResponse:
    """The uploaded clips at the levels that listeners chose, counting any gain that preparation gave them."""
    found = analysed_part(study, part)
    reference = catalogue_of(study).parts[found.pk].items[0].audio[1].name
    matched = {reference: 0.0} | {row["clip"]: row["gain_db"] for row in _table(study, found, "gains")}
    stimuli = found.stimuli.filter(example=False).select_related("clip")
    if unmatched := [row.name for row in stimuli if matched.get(row.name) is None]:
        raise InputError(f"Nobody has matched {unmatched[0]} yet. Collect more answers, and make the report again.")
    order = plans.gains({row.clip: row.gain_db + matched[row.name] for row in stimuli}, timbre.MATCHED_GAIN)
    by = "simulated listeners" if is_pilot(study) else "listeners"
    messages.success(request, "Presets keep these clips' levels. In a study of your own, leave loudness balance off.")
    return redirect(url_of(plans.order(study.project, f"{study.title[:160]}, balanced by {by}", order)))
