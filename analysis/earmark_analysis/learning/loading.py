"""Reading the examples' audio and describing it, on threads."""

import functools
import hashlib
import inspect
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from earmark_analysis.audio.mono import Mono, mix_down
from earmark_analysis.audio.segments import notes
from earmark_analysis.descriptors.cache import Arrays, Cache, remembered
from earmark_analysis.descriptors.extract import fingerprint
from earmark_analysis.descriptors.parallel import in_order
from earmark_analysis.errors import InputError
from earmark_analysis.learning import duplicates, familiarity
from earmark_analysis.learning.audible import audible
from earmark_analysis.learning.checks import naming
from earmark_analysis.learning.examples import Example
from earmark_analysis.learning.inputs import Input
from earmark_analysis.progress import Progress

logger = logging.getLogger(__name__)

LONGEST_NOTE_S = 15


@dataclass(frozen=True)
class Described:
    """A clip's inputs, and facts about its file. `sounding_s` and `silence_s` add up to its length."""

    arrays: dict[Input, np.ndarray]
    fingerprint: str
    rate: int
    channels: int
    sounding_s: float
    silence_s: float
    one_note: bool
    traits: np.ndarray
    excerpt: np.ndarray


@dataclass
class Loaded:
    """The usable examples with their descriptors, and a sentence that names each of the others with its reason."""

    examples: list[Example] = field(default_factory=list)
    described: list[Described] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


def load_examples(
    examples: Sequence[Example], inputs: Sequence[Input], progress: Progress, cache: Cache | None = None
) -> Loaded:
    """Describe every example that can be read. Only descriptors are kept, so memory does not hold the audio."""
    loaded = Loaded()
    results = in_order(functools.partial(_describe, inputs, cache), examples, progress)
    for result, example in zip(results, examples, strict=True):
        if isinstance(result, Described):
            loaded.described.append(result)
            loaded.examples.append(example)
        else:
            loaded.left_out.append(result)
            logger.warning("Left out %s", result)
    return loaded


def _describe(inputs: Sequence[Input], cache: Cache | None, example: Example) -> Described | str:
    """The example's descriptors, or the sentence that says why it has none."""
    mono = functools.cache(lambda: mix_down(example.load()))
    sounding = functools.cache(lambda: audible(mono()))
    cache = cache if example.sha256 else None

    def read(wanted: Input) -> np.ndarray:
        key = example.sha256, _code(), _code(Path(inspect.getfile(type(wanted))).parent), wanted
        return remembered(cache, key, lambda: {"array": wanted.read(sounding())})["array"]

    try:
        kept = remembered(cache, (example.sha256, _code(), "facts"), lambda: _facts(mono(), sounding()))
        arrays = {wanted: read(wanted) for wanted in inputs}
    except (InputError, OSError) as error:
        return naming(example.name, error)
    rate, channels, sounding_s, silence_s, one_note = kept["facts"].tolist()
    identity = kept["fingerprint"].tobytes().hex()
    return Described(
        arrays,
        identity,
        int(rate),
        int(channels),
        sounding_s,
        silence_s,
        bool(one_note),
        kept["traits"],
        kept["excerpt"],
    )


def _facts(mono: Mono, sounding: Mono) -> Arrays:
    one_note = sounding.duration <= LONGEST_NOTE_S and len(notes(sounding)) <= 1
    return {
        "fingerprint": np.frombuffer(bytes.fromhex(fingerprint(mono)), np.uint8),
        "facts": np.array([mono.rate, mono.channels, sounding.duration, mono.duration - sounding.duration, one_note]),
        "traits": familiarity.traits(sounding),
        "excerpt": duplicates.excerpt(sounding),
    }


@functools.cache
def _code(folder: Path = Path(__file__).parent) -> str:
    """A hash of the code that reads clips, so that no cached array outlives a change to it."""
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(folder.glob("*.py")))).hexdigest()
