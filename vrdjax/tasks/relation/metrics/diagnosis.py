"""Where a relation score goes: by predicate, by kind of mistake, and to the tracklets."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from vrdjax.io.json_files import Json
from vrdjax.structures import Relation, Tracklet
from vrdjax.tasks.relation.metrics.ceiling import reachable
from vrdjax.tasks.relation.metrics.faults import FAULTS, Causes, Fault
from vrdjax.tasks.relation.metrics.precision import ClassRanking, average_precision
from vrdjax.tasks.relation.metrics.relation import RECALL_AT, match, ranked


class Diagnosis:
    """Gathers a video at a time."""

    def __init__(self) -> None:
        self._ranking = ClassRanking()
        self._found: dict[int, Counter[str]] = {k: Counter() for k in RECALL_AT}
        self._faults: list[dict[str, Fault]] = []
        self._reachable: list[tuple[bool, bool]] = []

    def add(
        self, truths: Sequence[Relation], guesses: Sequence[Relation], tracklets: Sequence[Tracklet]
    ) -> None:
        if not truths:
            return
        guesses = ranked(guesses)
        matches = match(truths, guesses)
        self._ranking.add(
            (truth.predicate for truth in truths),
            ((g.predicate, g.score, m is not None) for g, m in zip(guesses, matches, strict=True)),
        )
        for k, found in self._found.items():
            found.update(truth.predicate for truth in matches[:k] if truth)
        self._faults.append(Causes(truths, guesses, matches).faults())
        self._reachable += [reachable(truth, tracklets) for truth in truths]

    def summary(self) -> Json:
        """Scores are percentages."""
        precisions = self._ranking.precisions(average_precision)
        predicates = {
            name: {"count": count, "AP": precisions[name]}
            | {f"R@{k}": 100 * found[name] / count for k, found in self._found.items()}
            for name, count in self._ranking.true_counts.most_common()
        }
        when_cut, when_whole = (100 * np.mean(self._reachable, axis=0)).tolist()
        return {
            "predicates": predicates,
            "mean_recall": {
                f"mR@{k}": float(np.mean([each[f"R@{k}"] for each in predicates.values()]))
                for k in RECALL_AT
            },
            "false_positives": {
                name: {
                    "count": sum(video[name].guesses for video in self._faults),
                    "mAP_if_mended": 100
                    * float(np.mean([video[name].mended_precision for video in self._faults])),
                }
                for name in FAULTS
            },
            "recall_ceiling": {"best_spans": when_cut, "whole_overlaps": when_whole},
        }
