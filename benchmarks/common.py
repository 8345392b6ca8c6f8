"""What benchmarks share."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@dataclass(frozen=True)
class Result:
    """One job, as done by Earmark and by a peer in the same run. Less is better."""

    job: str
    ours: float
    peer: float | None
    peer_name: str
    unit: str = "s"


def timed(work: Callable[[], object], times: int = 1, clock: Callable[[], float] = time.perf_counter) -> float:
    """The median number of seconds that `work` takes."""
    seconds = []
    for _ in range(times):
        start = clock()
        work()
        seconds.append(clock() - start)
    return median(seconds)
