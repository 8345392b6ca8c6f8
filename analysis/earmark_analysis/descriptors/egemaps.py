"""The extended Geneva Minimalistic Acoustic Parameter Set, computed by openSMILE."""

from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar

import numpy as np

from earmark_analysis.audio.limits import TooLittleSoundError
from earmark_analysis.audio.mono import Samples
from earmark_analysis.descriptors.base import DescriptorSet
from earmark_analysis.errors import InputError

SHORTEST_S = 0.1
LONGEST_MINUTES = 4


@dataclass(frozen=True)
class Egemaps(DescriptorSet):
    """eGeMAPSv02: 88 statistics of 25 series. It counts pauses, so silence is left in."""

    name: ClassVar[str] = "egemaps"
    trims: ClassVar[bool] = False
    rate: int = 44_100

    @property
    def highest_frequency(self) -> float:
        return self.rate / 2

    @property
    def framing(self) -> tuple[int, int]:
        return self.rate // 50, self.rate // 100

    @property
    def series(self) -> list[str]:
        return _smile("lld").feature_names

    @property
    def columns(self) -> list[str]:
        return _smile("func").feature_names

    def frames(self, samples: Samples) -> np.ndarray:
        return self._run("lld", samples)

    def summary(self, samples: Samples) -> np.ndarray:
        return self._run("func", samples)[0]

    def in_words(self) -> str:
        return "the 88 parameters of eGeMAPSv02, by openSMILE"

    def _run(self, level: str, samples: Samples) -> np.ndarray:
        if len(samples) < SHORTEST_S * self.rate:
            raise TooLittleSoundError(f"eGeMAPS needs {1000 * SHORTEST_S:g} ms of sound. Use a longer excerpt.")
        if len(samples) > LONGEST_MINUTES * 60 * self.rate:
            raise InputError(f"eGeMAPS takes up to {LONGEST_MINUTES} minutes at once. Split it into phrases or slices.")
        # openSMILE cuts samples down to 16 bits, and would wrap those at full scale around.
        whole = np.clip(np.rint(np.asarray(samples) * 32768), -32768, 32767) / 32768
        return _smile(level).process_signal(whole, self.rate).to_numpy()


@cache
def _smile(level: str) -> Any:
    try:
        import opensmile
    except ModuleNotFoundError as error:
        raise InputError(
            "The set egemaps needs openSMILE, which is licensed for non-commercial use only. "
            "Install it with: pip install 'earmark[egemaps]'"
        ) from error
    return opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02, opensmile.FeatureLevel(level))
