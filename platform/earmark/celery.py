"""The Celery app. Start a worker with `celery -A earmark.celery worker --pool solo --queues QUEUE`."""

import os
from typing import Any

from celery import Celery
from celery.signals import worker_ready

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "earmark.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

app = Celery("earmark", include=["earmark_studies.runs.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()


@worker_ready.connect
def _begin(**_: Any) -> None:
    from earmark_studies.runs import jobs, recovery  # needs Django to be set up

    recovery.watch()
    jobs.warm_up(app.amqp.queues.consume_from)
