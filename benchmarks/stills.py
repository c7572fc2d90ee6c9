"""A model's accuracy on labelled pictures: `python -m benchmarks.stills MODEL RECORDS [SPLIT]`.

Each picture is given as a second of video in which nothing moves. It prints each predicate's AP
over all ordered pairs (in V-COCO, those with a person as the subject). For a model that has the
records' own predicates, it prints the share of the labels that are their pair's best guess.
"""

import dataclasses
import sys
from collections import defaultdict

import numpy as np

import vrdjax
from vrdjax.records.folder import Records
from vrdjax.tasks.relation.metrics.precision import average_precision
from vrdjax.training.inference import read_items

FRAMES = 30


def measure(model: vrdjax.Model, path: str, split: str) -> None:
    records, task = Records(path), model.members[0].task
    pictures = list(read_items(task, records, split, annotated=True))
    names = sorted(pictures[0].labelled or task.vocabulary.predicates)
    videos = (
        dataclasses.replace(
            each,
            tracklets=tuple(
                dataclasses.replace(t, boxes=t.boxes.repeat(FRAMES, 0)) for t in each.tracklets
            ),
            frame_count=FRAMES,
            fps=FRAMES,
        )
        for each in pictures
    )
    outcomes, firsts = defaultdict(list), []
    for video, relations in model.predict_videos(videos, threshold=0.0, predicates=names):
        scores = {(r.subject.id, r.predicate, r.object.id): r.score for r in relations}
        for (subject, name, target), score in list(scores.items()):
            if task.config.labels.converse.get(name) == name:
                scores[target, name, subject] = score
        true = {(r.subject.id, r.predicate, r.object.id) for r in video.relations}
        firsts += [
            name == max(names, key=lambda n: scores.get((s, n, o), 0)) for s, name, o in true
        ]
        for subject in video.tracklets:
            if records.metadata["source"] != "vcoco" or subject.category == "person":
                for key in (
                    (subject.id, n, t.id)
                    for n in names
                    for t in video.tracklets
                    if t is not subject
                ):
                    outcomes[key[1]].append((-scores.get(key, 0), key in true))
    if not task.config.labels.merge:
        print(f"predicate detection: {100 * np.mean(firsts):.1f}")
        return
    for name, each in outcomes.items():
        hits = np.array([hit for _, hit in sorted(each)])  # a tie counts against the model
        print(f"{name}: AP {100 * average_precision(hits, max(hits.sum(), 1)):.1f} of {hits.sum()}")


if __name__ == "__main__":
    vrdjax.tune_process(reuse_memory=False)
    measure(vrdjax.load(sys.argv[1]), sys.argv[2], sys.argv[3] if len(sys.argv) > 3 else "test")
