"""Each paper's model for its demo study. None needs an optional extra."""

import logging
from typing import Any

from earmark.demo.material import Demo
from earmark_analysis.errors import InputError
from earmark_analysis.learning.targets.wanted import EVERY_QUESTION
from earmark_results.published.texts import PageTexts
from earmark_results.training.options import TrainingOptions
from earmark_results.training.requests import ask_for_models, questions_of
from earmark_studies.models import Study

log = logging.getLogger(__name__)

MODELS: dict[str, dict[str, Any]] = {
    "blend": {"target": "blend", "labels": "classes", "method": "lda"},
    "timbre_pairs": {"target": EVERY_QUESTION, "labels": "scale", "method": "svr"},
    "real_or_synthesised": {
        "target": "truth",
        "method": ["forward_selection", "lstm"],
        "settings": {"descriptors": "timbre"},
    },
    "instrument": {"target": "instrument", "labels": "attribute", "groups": ["midi"], "method": "subsets_svm"},
    "piano": {
        "target": "piano",
        "groups": ["midi"],
        "quality": "overall",
        "price": "invented_price",
        "method": "compact",
    },
}
PAGES = {
    "piano": PageTexts(
        heading="Demo: how good is this piano?",
        introduction="This model has heard only five synthesised pianos. Their quality scores come from simulated "
        "listeners, and their prices are invented, so it says nothing about a real piano.",
        currency="(invented)",
    )
}


def ask_for(demo: Demo, study: Study) -> None:
    """Ask a worker for the study's models, unless that has been done. They are of its first part that gives labels."""
    part = next((part for part in study.parts.all() if questions_of(part)), None)
    if part and demo.preset in MODELS and not study.runs.filter(job="train").exists():
        try:
            ask_for_models(part, TrainingOptions(**MODELS[demo.preset]), simulated=True, page=PAGES.get(demo.preset))
        except InputError as error:  # the study may have been changed since it was made
            log.warning("“%s” gets no model: %s", study, error)
