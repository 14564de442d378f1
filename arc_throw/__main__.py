"""`python -m arc_throw`."""

import sys

from .batch.cli import main

if __name__ == "__main__":
    sys.exit(main())
