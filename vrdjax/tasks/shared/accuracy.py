"""The share of right choices, overall and for each kind of question."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeAlias

from vrdjax.io.json_files import Json

Outcome: TypeAlias = tuple[str, bool]  # a question's type or a true class, and whether it is right


def accuracy_scores(outcomes: Iterable[Outcome]) -> Json:
    """In percent."""
    by_kind: dict[str, list[bool]] = defaultdict(list)
    for kind, is_right in outcomes:
        by_kind[kind].append(is_right)
    if not by_kind:
        return {}
    each = {
        kind: {"accuracy": 100 * sum(rights) / len(rights), "count": len(rights)}
        for kind, rights in sorted(by_kind.items())
    }
    accuracy = 100 * sum(map(sum, by_kind.values())) / sum(map(len, by_kind.values()))
    return {"accuracy": accuracy, "by_type": each}
