"""Reading the examples' audio and describing it, on threads."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from earmark_analysis.descriptors.base import DescriptorSet
from earmark_analysis.descriptors.cache import Arrays, Cache, remembered
from earmark_analysis.descriptors.extract import Described, describe
from earmark_analysis.descriptors.parallel import in_order
from earmark_analysis.errors import InputError
from earmark_analysis.learning.checks import naming
from earmark_analysis.learning.examples import Example
from earmark_analysis.progress import Progress

logger = logging.getLogger(__name__)


@dataclass
class Loaded:
    """The usable examples with their descriptors, and a sentence that names each of the others with its reason."""

    examples: list[Example] = field(default_factory=list)
    described: list[Described] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


def load_examples(
    examples: Sequence[Example], descriptors: DescriptorSet, progress: Progress, cache: Cache | None = None
) -> Loaded:
    """Describe every example that can be read. Only descriptors are kept, so memory does not hold the audio."""
    loaded = Loaded()
    results = in_order(partial(_describe, descriptors, cache), examples, progress)
    for result, example in zip(results, examples, strict=True):
        if isinstance(result, Described):
            loaded.described.append(result)
            loaded.examples.append(example)
        else:
            loaded.left_out.append(result)
            logger.warning("Left out %s", result)
    return loaded


def _describe(descriptors: DescriptorSet, cache: Cache | None, example: Example) -> Described | str:
    """The example's descriptors, or the sentence that says why it has none."""

    def compute() -> Arrays:
        made = describe(example.load(), descriptors)
        return {
            "frames": made.frames,
            "fingerprint": np.frombuffer(bytes.fromhex(made.fingerprint), np.uint8),
            "facts": np.array([made.rate, made.channels, made.silence_s, made.start_s]),
        }

    try:
        kept = remembered(cache if example.sha256 else None, (example.sha256, "frames", descriptors), compute)
    except (InputError, OSError) as error:
        return naming(example.name, error)
    rate, channels, silence_s, start_s = kept["facts"].tolist()
    return Described(kept["frames"], kept["fingerprint"].tobytes().hex(), int(rate), int(channels), silence_s, start_s)
