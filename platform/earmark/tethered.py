"""`python -m earmark.tethered MODULE ARGS` runs a module until its standard input closes.

The supervisor holds the other end, so its children end with it even when it is killed outright.
"""

import os
import runpy
import sys
import threading
from contextlib import suppress

import psutil


def _end_with_parent() -> None:
    os.read(0, 1)
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            child.kill()
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    sys.argv = sys.argv[1:]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
