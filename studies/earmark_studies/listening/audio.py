"""Prepared audio, under keys that say nothing about it."""

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from earmark_studies import storage
from earmark_studies.models import Stimulus


@require_safe
def audio(request: HttpRequest, key: str, form: str) -> HttpResponse:
    stimulus = Stimulus.objects.only("sha256").filter(key=key).first()
    if stimulus is None or form not in ("flac", "wav"):
        raise Http404
    data = storage.read_file(stimulus.file)
    if form == "wav":
        from earmark_analysis.audio.encode import flac_to_wav  # few browsers need it, so the server starts without

        data = flac_to_wav(data)
    # No ETag or date: equal ones would show which clips are the same.
    return HttpResponse(data, f"audio/{form}", headers={"Cache-Control": "private, max-age=86400, immutable"})
