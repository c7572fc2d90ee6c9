"""Relation detection, as the training engine sees it."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import jax
import msgspec
import numpy as np
from flax import nnx
from jaxtyping import Array

from vrdjax import limits
from vrdjax.errors import InputError, located
from vrdjax.geometry import Span
from vrdjax.io.files import PathLike
from vrdjax.io.json_files import convert
from vrdjax.records.examples import Example
from vrdjax.records.folder import Records
from vrdjax.records.splits import find_split, resolve_split
from vrdjax.structures import Relation, Video
from vrdjax.tasks.relation import weights as vocabulary_weights
from vrdjax.tasks.relation.augmentation import training_clip
from vrdjax.tasks.relation.batch import Batch, for_each_video, stack_padded, tracklet_arrays
from vrdjax.tasks.relation.config import RelationConfig
from vrdjax.tasks.relation.data.predictions import write_predictions
from vrdjax.tasks.relation.data.records import VideoFacts, VideoStatistics, video_from_example
from vrdjax.tasks.relation.metrics.relation import Tallies, relation_scores, tally_video
from vrdjax.tasks.relation.pairs.head import PairHead
from vrdjax.tasks.relation.queries.head import QueryHead
from vrdjax.tasks.relation.queries.triplets import Triplets, merge_members, to_relations
from vrdjax.tasks.shared.transfer import report_fresh
from vrdjax.training.config import checked
from vrdjax.training.state import compute_dtype
from vrdjax.training.task import Pace, Weights


def make_task(settings: Mapping[str, Any], facts: Mapping[str, Any]) -> "RelationTask":
    config, video_facts = checked(settings, RelationConfig), convert(facts, VideoFacts)
    if not config.model.appearance:
        video_facts = msgspec.structs.replace(video_facts, appearance_dim=0)
    classes, predicates = map(len, dataclasses.astuple(video_facts.vocabulary))
    if not predicates:
        raise InputError("the records have no relation to learn from")
    has_bias = config.model.head == "queries" and config.model.frequency_bias
    if has_bias and classes**2 * predicates > limits.FREQUENCIES:
        raise InputError(
            f"{classes} classes and {predicates} predicates are too many for the frequency bias; "
            "give --config.model.frequency_bias=False"
        )
    return RelationTask(config, video_facts)


class RelationTask:
    def __init__(self, config: RelationConfig, facts: VideoFacts) -> None:
        self.config, self.facts, self.vocabulary = config, facts, facts.vocabulary
        self.head: Any = (PairHead if config.model.head == "pairs" else QueryHead)(config, facts)
        self.counters = self.head.counters
        self.augments = self.head.is_random or any(msgspec.structs.astuple(config.augment))

    def build_model(self, rngs: nnx.Rngs) -> nnx.Module:
        model: nnx.Module = self.head.build_model(compute_dtype(self.config), rngs)
        return model

    def initial_weights(self, random: Weights, records: Records) -> Weights:
        split, _ = resolve_split(self.config.data.train_split, records.splits)
        return vocabulary_weights.from_data(
            random, self.vocabulary, records.statistics(VideoStatistics), split
        )

    def adopt(self, weights: Weights, source: "RelationTask", source_weights: Weights) -> Weights:
        weights, fresh = vocabulary_weights.transferred(
            weights, self.vocabulary, source_weights, source.vocabulary
        )
        report_fresh(fresh, len(weights))
        return weights

    def pace(self, name: str) -> Pace:
        return Pace()

    def require_fit(self, records: Records) -> None:
        with located(records.path):
            facts = convert(records.facts, VideoFacts)
            if self.facts.appearance_dim not in (0, facts.appearance_dim):
                raise InputError(
                    f"the model needs appearance features {self.facts.appearance_dim} wide, and "
                    f"these records have {facts.appearance_dim or 'none'}; "
                    "prepare them with such features, or use a model of boxes alone"
                )

    def parse(self, record: Example, annotated: bool) -> Video:
        return video_from_example(record, annotated)

    def training_example(self, item: Video, part: int, rng: np.random.Generator) -> Batch:
        clip = training_clip(item, item.stretches[part], self.vocabulary, self.config.augment, rng)
        return self._inputs(clip.video, clip.frames)._replace(targets=self.head.targets(clip, rng))

    def pieces(self, item: Video) -> list[Video]:
        return [item]

    def inference_example(self, item: Video) -> Batch:
        last = max((each.end for each in item.tracklets), default=1)
        return self._inputs(item, (0, max(item.frame_count, last)))

    def size(self, item: Video) -> int:
        return len(item.tracklets)

    def collate(self, examples: Sequence[Batch], bucket: int) -> Batch:
        tracklets, extras, targets = zip(*examples, strict=True)
        return Batch(
            stack_padded(tracklets, bucket),
            extras[0] and stack_padded(extras, bucket),
            targets[0] and self.head.stack_targets(targets, bucket),
        )

    def loss_sums(self, model: Any, batch: Batch) -> dict[str, Array]:
        return self.head.loss_sums(model, batch)

    def loss_scales(self, batch: Batch) -> dict[str, Array]:
        return self.head.loss_scales(batch)

    def infer(self, model: Any, batch: Batch) -> Triplets:
        return for_each_video(
            functools.partial(self.head.triplets, model), batch.tracklets, batch.extras
        )

    def inference_shapes(self, batch: Any, bucket: Any) -> Batch:
        shapes: Batch = jax.tree.map(
            lambda x: jax.ShapeDtypeStruct((batch, bucket, *x.shape[1:]), x.dtype),
            self.inference_example(Video("", 1, 1, 1)),
        )
        return shapes

    def decode(self, item: Video, outputs: Triplets) -> list[Relation]:
        return to_relations(item, outputs, self.vocabulary)

    def merge(
        self, predictions: Sequence[list[Relation]], shares: Sequence[float]
    ) -> list[Relation]:
        return merge_members(predictions, self.config.inference.relations_per_video, shares)

    def write_predictions(
        self, out: PathLike, results: Iterable[tuple[Video, list[Relation]]]
    ) -> int:
        return write_predictions(out, ((video.id, found) for video, found in results))

    def tallier(self, records: Records, split: str) -> Callable[[Video, list[Relation]], Tallies]:
        counts = records.statistics(VideoStatistics).triplet_counts
        unseen = set()
        if training := find_split(self.config.data.train_split, counts):
            unseen = dict(counts[resolve_split(split, counts)[0]]).keys() - dict(counts[training])
        return lambda video, relations: tally_video(video.relations, relations, unseen)

    def scores(self, tallies: Sequence[Any]) -> dict[str, Any]:
        return relation_scores(convert(tallies, list[Tallies]))

    def _inputs(self, video: Video, frames: Span) -> Batch:
        points, appearance_dim = self.config.model.points, self.facts.appearance_dim
        tracklets = tracklet_arrays(video, frames, self.vocabulary, points, appearance_dim)
        return Batch(tracklets, self.head.extras(video, frames))
