"""`python -m vrdjax` is the `vrdjax` command."""

import sys

from vrdjax.commands import main

if __name__ == "__main__":
    sys.exit(main())
