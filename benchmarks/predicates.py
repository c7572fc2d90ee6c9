"""Each predicate's AP in video: `python -m benchmarks.predicates MODEL RECORDS SPLIT`.

The records' labels are merged as the model's were, and guesses are pooled over all videos.
"""

import sys
from collections import Counter, defaultdict

import numpy as np

import vrdjax
from vrdjax.records.folder import Records
from vrdjax.tasks.relation.metrics.precision import average_precision
from vrdjax.tasks.relation.metrics.relation import match
from vrdjax.training.inference import read_items

LEAST_SCORE = 0.01


def measure(model: vrdjax.Model, path: str, split: str) -> None:
    videos = list(read_items(model.members[0].task, Records(path), split, annotated=True))
    support = Counter(each.predicate for video in videos for each in video.relations)
    outcomes = defaultdict(list)
    for video, found in model.predict_videos(videos, threshold=LEAST_SCORE, predicates=[*support]):
        for guess, truth in zip(found, match(video.relations, found), strict=True):
            outcomes[guess.predicate].append((-guess.score, truth is not None))
    converse = model.members[0].task.config.labels.converse
    for name, count in sorted(support.items()):
        count //= 2 if converse.get(name) == name else 1  # labelled both ways, and given once
        hits = np.array([hit for _, hit in sorted(outcomes[name])], bool)
        print(f"{name}: AP {100 * average_precision(hits, count):.1f} of {count}")


if __name__ == "__main__":
    vrdjax.tune_process()
    measure(vrdjax.load(sys.argv[1]), *sys.argv[2:])
