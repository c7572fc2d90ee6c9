"""What a backbone retrieves with no training: `python -m benchmarks.frozen_reid RECORDS`."""

import sys

import jax
import numpy as np

import vrdjax
from vrdjax.records.folder import Records
from vrdjax.tasks import make_task
from vrdjax.tasks.reid.data import labels_of
from vrdjax.tasks.reid.loss import unit
from vrdjax.tasks.reid.metrics import retrieval_scores
from vrdjax.tasks.reid.ranking import ranked
from vrdjax.training.inference import read_items
from vrdjax.training.state import AbstractModel, random_weights


def main(path: str) -> None:
    records = Records(path)
    for layers in (6, 12):
        task = make_task(
            vrdjax.load_config("reid_small", {"backbone.layers": layers}).to_dict(),
            records.metadata,
        )
        vit = AbstractModel(task)(task.initial_weights(random_weights(task), records)).backbone
        pictures = list(read_items(task, records, "test", annotated=True))
        pixels = np.stack([task.inference_example(each).pixels for each in pictures])
        tokens = jax.jit(lambda vit, x: vit.norm(vit.tokens(x)))(
            vit, task.metadata.backbone.standardised(pixels / 255)
        )
        for name, features in [("summary", tokens[:, 0]), ("mean patch", tokens[:, 1:].mean(1))]:
            embedded = zip((each.id for each in pictures), np.array(unit(features)), strict=True)
            query, gallery, distances = ranked(embedded, task.config.inference)
            scores = retrieval_scores(distances, labels_of(query), labels_of(gallery))
            print(
                f"{layers} layers, {name}: mAP {scores['mAP']:.1f}, rank-1 {scores['rank-1']:.1f}"
            )


if __name__ == "__main__":
    main(sys.argv[1])
