"""Strangers' share of the web process: two of its four threads, one core, and a few loaded models."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from threadpoolctl import threadpool_limits

from earmark_analysis.learning.model import Model
from earmark_results import stored
from earmark_results.models import TrainedModel
from earmark_results.published.recordings import RefusedError

PLACES = 2
MOST_MODELS = 4
MOST_WEIGHT_BYTES = 500 * 10**6

_places = threading.BoundedSemaphore(PLACES)
_turn = threading.Lock()
_loaded: dict[tuple[str, str], Model] = {}
"""The least recently used comes first."""


@contextmanager
def place() -> Iterator[None]:
    """Held from before the recording is read, since a slow upload ties up a thread as a prediction does."""
    if not _places.acquire(blocking=False):
        raise RefusedError(503, "busy", "The server is listening to other recordings. Send it again in a moment.")
    try:
        yield
    finally:
        _places.release()


@contextmanager
def turn(row: TrainedModel) -> Iterator[Model]:
    """Gives the model with the row's present card, to one request at a time."""
    with _turn:
        key = row.run.folder, row.card["weights_sha256"]
        model = _loaded[key] = _loaded.pop(key) if key in _loaded else stored.load(row)
        while len(_loaded) > MOST_MODELS or (len(_loaded) > 1 and _weight_bytes() > MOST_WEIGHT_BYTES):
            del _loaded[next(iter(_loaded))]
        with threadpool_limits(1):
            yield replace(model, card=row.read_card())


def _weight_bytes() -> int:
    return sum(array.nbytes for model in _loaded.values() for array in model.weights.values())
