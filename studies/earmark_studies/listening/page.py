"""The listener's page. It is a shell: its modules draw every screen from the data put here and from the API."""

import re
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from earmark_studies.catalogue import catalogue_of
from earmark_studies.listening import assets, previews, sessions
from earmark_studies.models import Invitation, Study

POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"


@require_safe
def listen(request: HttpRequest, key: str) -> HttpResponse:
    return page(request, get_object_or_404(Study, key=key))


def page(request: HttpRequest, study: Study, *, preview: bool = False) -> HttpResponse:
    """With `preview`, the caller has checked that a researcher is asking."""
    catalogue = catalogue_of(study)
    kinds = sorted({part.kind.name for part in catalogue.parts.values()})
    data: dict[str, Any] = {
        "key": study.key,
        "revision": study.revision,
        "start_url": reverse("sessions", args=[study.key]),
        "session_url": reverse("session"),
        "answer_url": reverse("answer", args=[0]).replace("/trials/0/", "/trials/{trial}/"),
        "refusal": None,
        "invitation": "",
        "started": False,
        "preview": previews.grant(study) if preview else "",
        "languages": catalogue.settings.languages,
        "kinds": kinds,
    }
    if not preview:
        data |= _admission(study, request.GET.get("invitation", ""))
    if preview or study.status != Study.Status.DRAFT:
        loudest = catalogue.loudest if catalogue.settings.volume_check else None
        data |= catalogue.settings.model_dump(include={"consent", "instructions", "thanks", "lab_mode"})
        data |= {
            "heading": catalogue.settings.heading or study.title,
            "sample_rate": study.sample_rate,
            "volume_audio": loudest.url if loudest else None,
            "minutes": catalogue.minutes,
        }
    settings = catalogue.settings
    introduced = settings.consent or settings.instructions or settings.volume_check or len(settings.languages) > 1
    data["welcome"] = bool(introduced or settings.lab_mode) and not data["started"]
    early, early_source = assets.inline("early.js")
    if data["welcome"] or data["refusal"] or data["invitation"] or preview:
        early = ""
    context = {"early": early, "study": data, "assets": assets.folder_url(), "modules": assets.modules(kinds)}
    response = render(request, "listen/page.html", context)
    response["Content-Security-Policy"] = f"{POLICY}; script-src 'self' {early_source}"
    response["Cache-Control"] = "no-cache"
    return response


def _admission(study: Study, code: str) -> dict[str, Any]:
    """What awaits a browser that has no session yet. One that has a session goes on whatever this says."""
    if not code:
        return {"refusal": sessions.refusal(study, invited=False)}
    invitations = Invitation.objects.filter(study=study)
    invitation = invitations.filter(code=code).first() if re.fullmatch(r"\w+", code) else None
    if invitation is None:
        return {"refusal": "invitation", "invitation": "-"}
    started = invitation.session_id is not None
    refusal = None if started else sessions.refusal(study, invited=True)
    return {"refusal": refusal, "invitation": code, "started": started}
