"""Run a report's slow steps side by side. Figures are drawn by closures, which only forked processes can share."""

import multiprocessing
import sys
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ProcessPoolExecutor

Step = Callable[[], None]

_inherited: list[Step] = []


def run_steps(steps: Sequence[Step], jobs: int) -> Generator[None]:
    """Yield once for each step that is done. Up to `jobs` run at once on Linux, where forking is safe."""
    if min(jobs, len(steps)) < 2 or sys.platform != "linux":
        yield from (step() for step in steps)
        return
    pool = ProcessPoolExecutor(min(jobs, len(steps)), multiprocessing.get_context("fork"), _inherit, (steps,))
    try:
        yield from pool.map(_run, range(len(steps)))
    finally:
        pool.shutdown(cancel_futures=True)


def _inherit(steps: Sequence[Step]) -> None:
    _inherited.extend(steps)


def _run(number: int) -> None:
    _inherited[number]()
