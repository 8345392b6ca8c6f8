"""The pass that lets a researcher's browser start a preview of one revision of a study."""

from datetime import timedelta

from django.core.signing import BadSignature, TimestampSigner

from earmark_studies.models import Study

_SALT = "earmark.preview"


def grant(study: Study) -> str:
    return TimestampSigner(salt=_SALT).sign(study.revision)


def allows(granted: str, study: Study) -> bool:
    try:
        return TimestampSigner(salt=_SALT).unsign(granted, max_age=timedelta(days=1)) == study.revision
    except BadSignature:
        return False
