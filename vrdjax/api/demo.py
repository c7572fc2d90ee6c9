"""The whole main job on generated scenes."""

import itertools
import pathlib
from typing import NamedTuple

from vrdjax.api.evaluate import evaluate
from vrdjax.api.model import load
from vrdjax.api.predict import predict
from vrdjax.api.prepare import prepare
from vrdjax.api.report import report
from vrdjax.api.train import train
from vrdjax.io.files import PathLike, require_unused
from vrdjax.io.json_files import Json
from vrdjax.progress import note
from vrdjax.records.folder import Records
from vrdjax.structures import Relation, Video
from vrdjax.tasks.relation.data.annotation_file import write_annotation
from vrdjax.tasks.relation.data.records import VideoStatistics
from vrdjax.tasks.relation.frequency import predicate_frequencies, prior_relations
from vrdjax.tasks.relation.metrics.relation import match, relation_scores, tally_video
from vrdjax.training.inference import read_items


class Demo(NamedTuple):
    folder: pathlib.Path
    scores: dict[str, Json]
    examples: list[tuple[Video, list[tuple[Relation, bool]]]]  # each with whether it is true


def demo(out: PathLike | None = None, steps: int | None = None) -> Demo:
    numbered = (pathlib.Path(f"runs/demo-{number}") for number in itertools.count(1))
    folder = pathlib.Path(out) if out else next(each for each in numbered if not each.exists())
    require_unused(folder)
    note("generating scenes")
    prepare("scenes", folder / "records")
    overrides = {"data.dir": folder / "records"} | ({"train.steps": steps} if steps else {})
    train("demo", folder / "run", overrides)
    model = load(folder / "run" / "export")
    predict(model, folder / "predictions.json", data=folder / "records", split="test")

    records, vocabulary = Records(folder / "records"), model.vocabulary
    videos = list(read_items(model.members[0].task, records, "test", annotated=True))
    for video in videos:
        write_annotation(folder / "annotations" / "test" / f"{video.id}.json", video)
    scores = evaluate(folder / "annotations", "test", folder / "predictions.json")
    report(folder / "predictions.json", folder / "report.html", folder / "annotations", "test")
    counts = records.statistics(VideoStatistics).triplet_counts["train"]
    frequencies = predicate_frequencies(counts, vocabulary)
    prior = [tally_video(v.relations, prior_relations(v, frequencies, vocabulary)) for v in videos]

    examples = []
    for video, relations in itertools.islice(model.predict_videos(videos, threshold=0.05), 3):
        best = relations[: min(len(video.relations), 5)]
        hits = [truth is not None for truth in match(video.relations, best)]
        examples.append((video, list(zip(best, hits, strict=True))))
    return Demo(folder, {"model": scores, "frequency prior": relation_scores(prior)}, examples)
