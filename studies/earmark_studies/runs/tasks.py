from celery import shared_task

from earmark_studies.runs.execute import execute
from earmark_studies.runs.queue import TASK


@shared_task(name=TASK)
def run(run_id: int) -> None:
    execute(run_id)
