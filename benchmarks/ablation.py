"""The paper's Table 4, for the paper's model on ImageNet-VidVRD.

`python -m benchmarks.ablation --data RECORDS --out DIR`. Finished runs in DIR are reused.
"""

import argparse
import pathlib
from collections.abc import Sequence

import numpy as np

import vrdjax
from vrdjax.records.folder import Records
from vrdjax.tasks.relation.metrics.relation import relation_scores, tally_video
from vrdjax.training.inference import Predictor, read_items

HALVES = {"development": "test[::2]", "other": "test[1::2]"}
VARIANTS = {
    "classeme and bias": (5, {}),
    "bias": (3, {"model.classeme": False}),
    "neither": (3, {"model.classeme": False, "model.frequency_bias": False}),
}


def scores_of(members: Sequence[Predictor], records: Records, split: str) -> dict[str, float]:
    videos = read_items(members[0].task, records, split, annotated=True)
    found = vrdjax.Model(members).predict_videos(videos, challenge=True)
    return relation_scores([tally_video(video.relations, ranking) for video, ranking in found])


def print_row(name: str, trials: Sequence[Sequence[Predictor]], records: Records) -> None:
    """Mean and standard deviation, over trials that are each a model or an ensemble."""
    cells = []
    for split in HALVES.values():
        scores = [scores_of(members, records, split) for members in trials]
        for key in ("mAP", "R@50", "P@5"):
            values = [each[key] for each in scores]
            spread = f" ± {np.std(values, ddof=1):.1f}" if len(values) > 1 else ""
            cells.append(f"{np.mean(values):.1f}{spread}")
    print(f"| {name} | {len(trials)} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.ablation")
    parser.add_argument("--data", required=True, metavar="RECORDS")
    parser.add_argument("--out", required=True, type=pathlib.Path, metavar="DIR")
    arguments = parser.parse_args()

    vrdjax.tune_process()
    models = {}
    for name, (seeds, overrides) in VARIANTS.items():
        runs = [arguments.out / f"{name.replace(' ', '-')}-{seed}" for seed in range(seeds)]
        for seed, run in enumerate(runs):
            settings = {"data.dir": arguments.data, "seed": seed, "train.evaluate_every": 0}
            vrdjax.train("vidvrd", run, settings | overrides)
        models[name] = vrdjax.load(*(run / "export" for run in runs)).members

    records = Records(arguments.data)
    columns = [f"{half} {key}" for half in HALVES for key in ("mAP", "R@50", "P@5")]
    print(f"| model | trials | {' | '.join(columns)} |\n{'| --- ' * 8}|")
    for name, members in reversed(models.items()):
        print_row(name, [[member] for member in members], records)
    members = list(models["classeme and bias"])
    for size in (2, 3, 5):
        starts = range(len(members) if size < len(members) else 1)
        print_row(f"Ens-{size}", [(members * 2)[k : k + size] for k in starts], records)


if __name__ == "__main__":
    main()
