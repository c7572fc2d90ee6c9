"""What the words in a predicate's name say of it."""

import re
from collections import Counter
from collections.abc import Sequence


def words_of(predicate: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", predicate.lower()))


def shared_words(predicates: Sequence[str]) -> list[str]:
    """The words in several predicates' names, such as `walk` and `left`; or one that is in none."""
    counts = Counter(word for name in predicates for word in words_of(name))
    return sorted(word for word, count in counts.items() if count > 1) or [""]


def mirror_image(predicate: str) -> str:
    """`walk_left` for `walk_right`."""
    swap = {"left": "right", "Left": "Right", "LEFT": "RIGHT"}
    swap |= {right: left for left, right in swap.items()}
    words = r"(?<![a-z])(left|right)|Left|Right|(?<![A-Z])(LEFT|RIGHT)"
    return re.sub(words, lambda word: swap[word[0]], predicate)
