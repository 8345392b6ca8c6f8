"""A statistic with its interval, or the reason why there is none."""

import math
from dataclasses import dataclass

UPPER = 0.975
"""The upper quantile of every interval: they all cover 95%."""


@dataclass(frozen=True)
class Estimate:
    """What is undefined is NaN, and `note` says why. Otherwise `note` names any rule that gaps called for."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    note: str = ""

    @property
    def defined(self) -> bool:
        return not math.isnan(self.value)
