"""Asking a worker to compare trained models."""

from collections.abc import Sequence

from earmark_analysis.errors import InputError
from earmark_analysis.learning.checks import MOST_MODELS
from earmark_results.models import TrainedModel
from earmark_studies.models import Run
from earmark_studies.runs import queue
from earmark_studies.wording import some


def ask_for_comparison(models: Sequence[TrainedModel]) -> Run:
    """The models share a project, because everyone in it can read the comparison."""
    models = list(dict.fromkeys(models))
    if not 2 <= len(models) <= MOST_MODELS:
        raise InputError(f"Choose 2 to {MOST_MODELS} models to compare.")
    if len({model.run.project_id for model in models}) > 1:
        raise InputError("These models are in different projects. Choose models of one project.")
    targets = some(list(dict.fromkeys(f"“{model.card['target']}”" for model in models)))
    settings = {"models": [model.pk for model in models]}
    return queue.enqueue("compare", f"Compare {len(models)} models of {targets}", models[0].run.project, settings)
