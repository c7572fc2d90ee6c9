"""What long work tells its user: a bar on a terminal, plain lines elsewhere."""

import datetime
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

SECONDS_BETWEEN_LINES = 10


def note(message: str) -> None:
    if sys.stderr.isatty():
        from tqdm import tqdm

        tqdm.write(message, file=sys.stderr)
    else:
        print(message, file=sys.stderr, flush=True)


def progress(
    items: Iterable[Item], label: str, total: int | None = None, done: int = 0
) -> Iterator[Item]:
    if sys.stderr.isatty():
        from tqdm import tqdm

        yield from tqdm(items, desc=label, total=total, initial=done, leave=False, delay=0.5)
        return
    start = last_line = time.monotonic()
    for count, item in enumerate(items, done + 1):
        yield item
        if time.monotonic() - last_line > SECONDS_BETWEEN_LINES:
            last_line, line = time.monotonic(), f"{label}: {count}"
            if total and total >= count:
                left = (last_line - start) / (count - done) * (total - count)
                line += f" of {total}, {datetime.timedelta(seconds=round(left))} left"
            note(line)


def note_counts(noun: str, counts: Counter[str]) -> None:
    """Every label, so that a slip of the pen stands out."""
    if counts:
        listed = ", ".join(f"{name} {count}" for name, count in counts.most_common())
        note(f"{len(counts)} {noun}: {listed}")
