"""`python -m qwright` is the `qwright` command."""

import sys

from qwright.cli.app import main

if __name__ == "__main__":
    sys.exit(main())
