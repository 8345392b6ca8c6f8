"""How far a study's listeners have come. Counted from sessions, so it costs the same however many answers there are."""

from django.db.models import Count, F, Q, QuerySet, Sum
from django.utils import timezone

from earmark_studies.listening.coverage import PATIENCE
from earmark_studies.models import Listener, Study


def with_counts(studies: QuerySet[Study]) -> QuerySet[Study]:
    real = Q(sessions__listener=Listener.REAL, sessions__withdrawn=False)
    done = Q(sessions__answered__gte=F("sessions__total"))
    recent = Q(sessions__last_seen__gte=timezone.now() - PATIENCE)
    return studies.annotate(
        finished=Count("sessions", filter=real & done),
        listening=Count("sessions", filter=real & ~done & recent),
        stopped=Count("sessions", filter=real & ~done & ~recent),
        withdrew=Count("sessions", filter=Q(sessions__listener=Listener.REAL, sessions__withdrawn=True)),
        trials=Sum("sessions__answered", filter=real, default=0),
        simulated=Count("sessions", filter=Q(sessions__listener=Listener.SIMULATED)),
    ).order_by("-pk")
