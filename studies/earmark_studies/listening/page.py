"""The listener's page. It is a shell: its modules draw every screen from the data put here and from the API."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from earmark_studies.catalogue import catalogue_of
from earmark_studies.listening import previews, sessions
from earmark_studies.models import Study

POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"


@require_safe
def listen(request: HttpRequest, key: str) -> HttpResponse:
    return page(request, get_object_or_404(Study, key=key))


def page(request: HttpRequest, study: Study, *, preview: bool = False) -> HttpResponse:
    """With `preview`, the caller has checked that a researcher is asking."""
    catalogue = catalogue_of(study)
    invitation = request.GET.get("invitation", "")
    data = {
        "key": study.key,
        "revision": study.revision,
        "start_url": reverse("sessions", args=[study.key]),
        "refusal": None if preview else sessions.refusal(study, invited=bool(invitation)),
        "invitation": invitation,
        "preview": previews.grant(study) if preview else "",
        "languages": catalogue.settings.languages,
        "kinds": sorted({part.kind.name for part in catalogue.parts.values()}),
    }
    if preview or study.status != Study.Status.DRAFT:
        loudest = catalogue.loudest if catalogue.settings.volume_check else None
        data |= catalogue.settings.model_dump(include={"consent", "instructions", "thanks", "lab_mode"})
        data |= {
            "heading": catalogue.settings.heading or study.title,
            "sample_rate": study.sample_rate,
            "volume_audio": loudest.url if loudest else None,
            "minutes": catalogue.minutes,
        }
    response = render(request, "listen/page.html", {"study": data})
    response["Content-Security-Policy"] = POLICY
    response["Cache-Control"] = "no-cache"
    return response
