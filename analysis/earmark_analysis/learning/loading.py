"""Reading the examples' audio and describing it, on threads."""

import logging
import os
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field

from earmark_analysis.descriptors.base import DescriptorSet
from earmark_analysis.descriptors.extract import Described, describe
from earmark_analysis.errors import InputError
from earmark_analysis.learning.checks import naming
from earmark_analysis.learning.examples import Example
from earmark_analysis.progress import Progress

logger = logging.getLogger(__name__)

MAX_THREADS = 8


@dataclass
class Loaded:
    """The usable examples with their descriptors, and a sentence that names each of the others with its reason."""

    examples: list[Example] = field(default_factory=list)
    described: list[Described] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


def load_examples(examples: Sequence[Example], descriptors: DescriptorSet, progress: Progress) -> Loaded:
    """Describe every example that can be read. Only descriptors are kept, so memory does not hold the audio."""
    loaded = Loaded()
    pool = ThreadPoolExecutor(min(MAX_THREADS, os.cpu_count() or 1))
    try:
        pending: deque[Future[Described]] = deque(pool.submit(_describe, each, descriptors) for each in examples)
        for index, example in enumerate(examples):
            future = pending.popleft()
            while True:
                progress(index / len(examples), f"Reading clip {index + 1} of {len(examples)}")
                if wait([future], timeout=0.5).done:
                    break
            try:
                loaded.described.append(future.result())
                loaded.examples.append(example)
            except (InputError, OSError) as error:
                loaded.left_out.append(naming(example.name, error))
                logger.warning("Left out %s", loaded.left_out[-1])
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return loaded


def _describe(example: Example, descriptors: DescriptorSet) -> Described:
    return describe(example.load(), descriptors)
