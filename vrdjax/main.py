"""`python -m vrdjax.main --config CONFIG --workdir RUN`: train or resume, then score and export."""

import sys

from vrdjax.commands import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
