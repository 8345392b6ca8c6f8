"""Working through clips on every core, in order and a few ahead."""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor, wait
from itertools import islice

import numpy  # noqa: F401  (a new process can limit only the BLAS that it has loaded)
from threadpoolctl import threadpool_limits

from earmark_analysis.progress import Progress

AHEAD = 8
"""Clips in hand for each job."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order[Item, Result](
    work: Callable[[Item], Result],
    items: Sequence[Item],
    progress: Progress,
    jobs: int | None = None,
    processes: bool = False,
) -> Iterator[Result]:
    """`work` on each item. `progress` is called at least twice a second, so that it can cancel a long wait.

    Threads work anywhere. Processes scale further, but need what can be pickled and cannot start in a Celery worker.
    """
    jobs = max(1, min(jobs or cores(), len(items)))
    # The matrices are small: BLAS threads would only contend with one another and with ours.
    with threadpool_limits(1):
        pool: Executor = (
            ProcessPoolExecutor(jobs, initializer=_start_worker) if processes and jobs > 1 else ThreadPoolExecutor(jobs)
        )
        try:
            submitted = (pool.submit(work, item) for item in items)
            pending = deque(islice(submitted, AHEAD * jobs))
            for index in range(len(items)):
                while True:
                    progress(index / len(items), f"Reading clip {index + 1} of {len(items)}")
                    if wait([pending[0]], timeout=0.5).done:
                        break
                pending.extend(islice(submitted, 1))
                yield pending.popleft().result()
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            raise
        pool.shutdown()


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threadpool_limits(1)
