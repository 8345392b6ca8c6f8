"""The page, which is a shell that its modules fill, and the call that it makes."""

import logging
from dataclasses import asdict
from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from earmark_analysis.errors import InputError
from earmark_analysis.learning.hearing import Heard, hear
from earmark_analysis.learning.worth import accuracy_in_words
from earmark_results.models import TrainedModel
from earmark_results.published import recordings, turns
from earmark_results.published.recordings import RefusedError
from earmark_results.published.texts import PageTexts
from earmark_results.templatetags.scores import guessed
from earmark_studies.design.fields import LANGUAGE_NAMES

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
RETRY_SECONDS = 2
DECIDING = ("accuracy", "balanced_accuracy", "r_squared")
log = logging.getLogger(__name__)


@never_cache
@require_safe
def page(request: HttpRequest, key: str) -> HttpResponse:
    try:
        response = render(request, "published/page.html", {"facts": _facts(_published(key))})
    except RefusedError as refusal:
        response = render(request, "published/page.html", status=refusal.status)
    response["Content-Security-Policy"] = POLICY
    response["Referrer-Policy"] = "no-referrer"
    return response


@never_cache
@csrf_exempt  # the check would parse the body, and spool a large one to disk
@require_POST
def predict(request: HttpRequest, key: str) -> HttpResponse:
    try:
        heard = _heard(request, key)
        return JsonResponse(asdict(heard) | {"model": _facts(_published(key))})
    except RefusedError as refusal:
        response = JsonResponse({"code": refusal.code, "detail": str(refusal)}, status=refusal.status)
        if refusal.code == "busy":
            response["Retry-After"] = RETRY_SECONDS
        response._has_been_logged = True  # type: ignore[attr-defined]  # or Django would log the page's secret address
        return response


def _heard(request: HttpRequest, key: str) -> Heard:
    _published(key)
    recordings.check_size(request)
    with turns.place():
        data, row = recordings.receive(request), _published(key)
        try:
            with turns.turn(row) as model:
                return hear(model, partial(recordings.decode, data), notes=True)
        except (InputError, OSError) as error:
            log.error("The published model %s cannot be used: %s", row.pk, error)
            raise RefusedError(500, "broken", "The model cannot be used. Tell whoever gave you the link.") from None


def _published(key: str) -> TrainedModel:
    row = TrainedModel.objects.select_related("run").filter(page_key=key).first()
    if row is None:
        raise RefusedError(404, "gone", "This page has been withdrawn, or its address is wrong.")
    return row


def _facts(row: TrainedModel) -> dict[str, Any]:
    """All that the public learns of the model. A card's title, notes and warnings may name studies and clips."""
    card = row.read_card()
    score = guessed(card)
    return PageTexts.model_validate(row.page).stored() | {
        "languages": list(LANGUAGE_NAMES),
        "predict_url": reverse("published-predict", args=[row.page_key]),
        "most_seconds": recordings.MOST_SECONDS,
        "most_megabytes": recordings.MOST_MEGABYTES,
        "target": card.target,
        "notice": card.notice,
        "classes": card.classes,
        "single_notes": card.preprocessing.single_notes,
        "worth": card.worth,
        "trust": {name: accuracy_in_words(card, name) for name in card.worth},
        "score": {
            "metric": score.metric,
            "title": score.title,
            "n": score.n,
            **{name: score.shown(getattr(score, name)) for name in ("value", "low", "high", "chance")},
            "beats_chance": any(each.beats_chance for each in card.evaluation.scores if each.metric in DECIDING),
            "same_recording": card.evaluation.same_recording,
        },
    }


urlpatterns = [
    path("<slug:key>/", page, name="published"),
    path("<slug:key>/predict/", predict, name="published-predict"),
]
