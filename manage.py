#!/usr/bin/env python
"""Django's commands, for a checkout. Run `make install` first."""

import sys

from earmark.cli import main

if __name__ == "__main__":
    main(["manage", *sys.argv[1:]])
