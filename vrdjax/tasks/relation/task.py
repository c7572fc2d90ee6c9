"""Relation detection, as the training engine sees it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import jax
import msgspec
import numpy as np
from flax import nnx
from jaxtyping import Array

from vrdjax.data.json_files import convert
from vrdjax.data.records import Example, Records
from vrdjax.data.splits import find_split, resolve_split
from vrdjax.data.video_records import VideoFacts, VideoStatistics, video_from_example
from vrdjax.errors import InputError, located
from vrdjax.geometry import Floats, Span
from vrdjax.metrics.relation import Tallies, relation_scores, tally_video
from vrdjax.progress import note
from vrdjax.structures import Relation, Video
from vrdjax.tasks.relation import loss
from vrdjax.tasks.relation import weights as vocabulary_weights
from vrdjax.tasks.relation.batch import Tracklets, stack_padded, tracklet_arrays
from vrdjax.tasks.relation.clips import training_clip
from vrdjax.tasks.relation.config import RelationConfig
from vrdjax.tasks.relation.frequency import predicate_frequencies
from vrdjax.tasks.relation.model import TrackletTransformer
from vrdjax.tasks.relation.targets import Targets, clip_targets, stack_targets
from vrdjax.tasks.relation.triplets import Triplets, merge_members, to_relations, top_triplets
from vrdjax.training.config import checked
from vrdjax.training.state import compute_dtype
from vrdjax.training.task import Weights


class Batch(NamedTuple):
    tracklets: Tracklets
    targets: Targets | None = None


def make_task(settings: Mapping[str, Any], facts: Mapping[str, Any]) -> "RelationTask":
    config, video_facts = checked(settings, RelationConfig), convert(facts, VideoFacts)
    if not config.model.appearance:
        video_facts = msgspec.structs.replace(video_facts, appearance_dim=0)
    return RelationTask(config, video_facts)


class RelationTask:
    counters = (loss.DROPPED,)

    def __init__(self, config: RelationConfig, facts: VideoFacts) -> None:
        self.config, self.facts, self.vocabulary = config, facts, facts.vocabulary
        self.augments = any(msgspec.structs.astuple(config.augment))

    def build_model(self, rngs: nnx.Rngs) -> TrackletTransformer:
        dtype = compute_dtype(self.config)
        return TrackletTransformer(self.config.model, self.facts, dtype=dtype, rngs=rngs)

    def frequencies(self, records: Records) -> Floats:
        split, _ = resolve_split(self.config.data.train_split, records.splits)
        return predicate_frequencies(_statistics(records).triplet_counts[split], self.vocabulary)

    def initial_weights(self, random: Weights, records: Records) -> Weights:
        statistics, frequencies = _statistics(records), self.frequencies(records)
        return vocabulary_weights.from_data(random, self.vocabulary, statistics, frequencies)

    def adopt(self, weights: Weights, source: "RelationTask", source_weights: Weights) -> Weights:
        weights, fresh = vocabulary_weights.transferred(
            weights, self.vocabulary, source_weights, source.vocabulary
        )
        if len(fresh) > len(weights) / 2:
            raise InputError("its model is of another size; use the config it was trained with")
        if fresh:
            note(f"these weights do not fit, and start afresh: {', '.join(fresh)}")
        return weights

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
        targets = clip_targets(clip, self.config.model.queries, rng)
        return Batch(self._arrays(clip.video, clip.frames), targets)

    def inference_example(self, item: Video) -> Batch:
        last = max((each.end for each in item.tracklets), default=1)
        return Batch(self._arrays(item, (0, max(item.frame_count, last))))

    def size(self, item: Video) -> int:
        return len(item.tracklets)

    def collate(self, examples: Sequence[Batch], bucket: int) -> Batch:
        tracklets = stack_padded([each.tracklets for each in examples], bucket)
        targets = [each.targets for each in examples if each.targets]
        queries = self.config.model.queries
        return Batch(tracklets, stack_targets(targets, queries, bucket) if targets else None)

    def loss_sums(self, model: TrackletTransformer, batch: Batch) -> dict[str, Array]:
        assert batch.targets
        outputs = jax.vmap(model)(batch.tracklets)
        return loss.loss_sums(outputs, batch.targets, batch.tracklets.valid, self.config.loss)

    def loss_scales(self, batch: Batch) -> dict[str, Array]:
        assert batch.targets
        return loss.loss_scales(batch.targets, batch.tracklets.valid, self.config.loss)

    def infer(self, model: TrackletTransformer, batch: Batch) -> Triplets:
        config = self.config.inference
        return jax.vmap(lambda each: top_triplets(model(each), each, config))(batch.tracklets)

    def inference_shapes(self, batch: Any, bucket: Any) -> Batch:
        shapes: Batch = jax.tree.map(
            lambda x: jax.ShapeDtypeStruct((batch, bucket, *x.shape[1:]), x.dtype),
            self.inference_example(Video("", 1, 1, 1)),
        )
        return shapes

    def decode(self, item: Video, outputs: Triplets) -> list[Relation]:
        return to_relations(item, outputs, self.vocabulary)

    def merge(self, predictions: Sequence[list[Relation]]) -> list[Relation]:
        return merge_members(predictions, self.config.inference.relations_per_video)

    def tallier(self, records: Records, split: str) -> Callable[[Video, list[Relation]], Tallies]:
        counts = _statistics(records).triplet_counts
        unseen = set()
        if training := find_split(self.config.data.train_split, counts):
            unseen = dict(counts[resolve_split(split, counts)[0]]).keys() - dict(counts[training])
        return lambda video, relations: tally_video(video.relations, relations, unseen)

    def scores(self, tallies: Sequence[Any]) -> dict[str, Any]:
        return relation_scores(convert(tallies, list[Tallies]))

    def _arrays(self, video: Video, frames: Span) -> Tracklets:
        points, appearance_dim = self.config.model.points, self.facts.appearance_dim
        return tracklet_arrays(video, frames, self.vocabulary, points, appearance_dim)


def _statistics(records: Records) -> VideoStatistics:
    with located(records.path):
        return convert(records.statistics, VideoStatistics)
