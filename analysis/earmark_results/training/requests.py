"""Checking a request for models, queueing a run for each, and comparing them when the last has ended."""

from itertools import product
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from earmark_analysis.errors import InputError
from earmark_analysis.learning.checks import MOST_MODELS
from earmark_analysis.learning.targets.wanted import SUITED
from earmark_results import asking, comparing
from earmark_results.models import TrainedModel
from earmark_results.published.texts import PageTexts
from earmark_results.training.clips import Source
from earmark_results.training.options import TrainingOptions
from earmark_studies.kinds import get_kind
from earmark_studies.models import Part, Run, randoms
from earmark_studies.runs import queue


def questions_of(source: Source) -> list[str]:
    """Those whose answers can be labels."""
    if isinstance(source, Part) and get_kind(source.kind).analysis in SUITED:
        return source.design.question_names()
    return []


def ask_for_models(
    source: Source, options: TrainingOptions, *, simulated: bool = False, page: PageTexts | None = None
) -> list[Run]:
    """Raises an InputError, and queues nothing, if any of them can be seen to fail. With `page`, they are published."""
    from earmark_results.training.lessons import Lessons  # the web server starts without pandas

    methods, targets = options.methods(), options.wanted(questions_of(source))
    if (count := len(methods) * len(targets)) > MOST_MODELS:
        raise InputError(f"That would make {count} models. Ask for up to {MOST_MODELS} at a time.")
    shared: dict[str, Any] = {"batch": randoms.key(), "page": page and page.stored(), "simulated": False}
    if isinstance(source, Part):
        shared |= {"simulated": simulated, "decisions": source.decisions, "report": asking.last_options(source)}
    lessons = Lessons(source, shared)
    for wanted in targets:
        try:
            lessons.check(wanted, methods)
        except InputError as error:
            raise InputError(f"“{wanted.target}”: {error}" if len(targets) > 1 else str(error)) from None

    runs = []
    with transaction.atomic():
        for wanted, method in product(targets, methods):
            changed = method.model_dump(mode="json", include=set(options.settings))
            settings = shared | {"wanted": wanted.model_dump(), "method": method.name, "changed": changed}
            title = f"Train a model of “{wanted.target}” ({method.name}) from "
            if isinstance(source, Part):
                runs.append(asking.enqueue_for("train", title + asking.title_of(source), source, settings))
            else:
                runs.append(queue.enqueue("train", title + str(source), source, settings))
    return runs


def batch_of(run: Run, job: str = "train") -> QuerySet[Run]:
    """The trainings that were asked for with this one or, for "compare", their comparison."""
    return Run.objects.filter(project=run.project_id, job=job, settings__batch=run.settings.get("batch", ""))


@transaction.atomic
def conclude(run: Run) -> None:
    """Called as `run` ends, in any way. If it is the last of its batch, the models that came of that are compared."""
    batch = list(batch_of(run).select_for_update().order_by("pk").only("state"))
    if any(other.active and other != run for other in batch) or batch_of(run, "compare").exists():
        return
    if len(models := list(TrainedModel.objects.filter(run__in=batch).order_by("run_id"))) > 1:
        comparison = comparing.ask_for_comparison(models)
        comparison.settings["batch"] = run.settings["batch"]
        comparison.save(update_fields=["settings"])
