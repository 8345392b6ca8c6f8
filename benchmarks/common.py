"""What benchmarks share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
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


def usage(
    command: Sequence[str | Path],
    folder: Path,
    environment: dict[str, str] | None = None,
    output: str | Path = os.devnull,
) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of a process, from its start to its exit."""
    # A process inherits its parent's peak, so a small one stands between this one and the command.
    watch = "import resource, subprocess, sys; subprocess.run(sys.argv[2:], check=True, stdout=open(sys.argv[1], 'w'))"
    watch += "; used = resource.getrusage(resource.RUSAGE_CHILDREN); print(used[0] + used[1], used.ru_maxrss)"
    done = subprocess.run(
        [sys.executable, "-c", watch, output, *command], cwd=folder, env=environment, capture_output=True, check=True
    )
    seconds, peak = map(float, done.stdout.split())
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6
