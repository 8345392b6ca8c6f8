"""What commands show while they work."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from earmark_analysis.progress import Progress


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show progress on standard error: a bar on a terminal, and a line for each tenth elsewhere."""
    if not sys.stderr.isatty():
        shown = -1

        def line(done: float, step: str) -> None:
            nonlocal shown
            if int(done * 10) > shown:
                shown = int(done * 10)
                print(f"{done:4.0%} {step}", file=sys.stderr, flush=True)

        yield line
        return

    from tqdm import tqdm

    with tqdm(total=1.0, bar_format="{percentage:3.0f}% |{bar:24}| {desc}", leave=False, miniters=0) as bar:

        def move(done: float, step: str) -> None:
            bar.set_description_str(step, refresh=False)
            bar.update(done - bar.n)

        yield move
