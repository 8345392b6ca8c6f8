"""The admin's first page."""

from typing import Any

from django.http import HttpRequest

from earmark_studies import access
from earmark_studies.admin.progress import with_counts
from earmark_studies.models import Run, Study


def overview(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    return context | {
        "title": "Earmark",
        "may_create": access.may_create(request.user),
        "studies": with_counts(access.reachable(request.user, Study))[:12],
        "runs": access.reachable(request.user, Run).filter(state__in=Run.ACTIVE).defer(*Run.BULKY)[:5],
    }
