"""Relation detection, as the training engine sees it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import msgspec
import numpy as np
from flax import nnx
from jaxtyping import Array, PyTree

from vrdjax.errors import InputError, located
from vrdjax.io.arguments import call_with
from vrdjax.io.json_files import Json, convert
from vrdjax.progress import note
from vrdjax.records.examples import Example
from vrdjax.records.folder import Records
from vrdjax.records.splits import find_split, resolve_split
from vrdjax.structures import Video
from vrdjax.tasks.relation import calibration
from vrdjax.tasks.relation import weights as vocabulary_weights
from vrdjax.tasks.relation.config import RelationConfig
from vrdjax.tasks.relation.data.records import (
    VideoMetadata,
    VideoStatistics,
    video_from_example,
)
from vrdjax.tasks.relation.head import Head
from vrdjax.tasks.relation.metrics.relation import Tallies, match, relation_scores, tally_video
from vrdjax.tasks.relation.pipeline import RelationPipeline
from vrdjax.tasks.relation.timing import learnt_timing
from vrdjax.tasks.shared.transfer import report_fresh
from vrdjax.training.config import Settings, checked
from vrdjax.training.inference import Ensemble, Predictor
from vrdjax.training.own_code import imported, is_import_path
from vrdjax.training.state import compute_dtype
from vrdjax.training.task import RateMultiplier, Weights

HEADS = {
    "queries": "vrdjax.tasks.relation.queries.head:QueryHead",
    "pairs": "vrdjax.tasks.relation.pairs.head:PairHead",
}
TIMED_VIDEOS = 1000  # at most, evenly spread over the training split


def make_task(settings: Settings, metadata: Settings, records: Records | None) -> "RelationTask":
    config, known = checked(settings, RelationConfig), convert(metadata, VideoMetadata)
    if not known.vocabulary.predicates:
        raise InputError("the records have no relation to learn from")
    if not config.model.appearance:
        known = msgspec.structs.replace(known, appearance_dim=0)
    if records is not None:
        addresses = records.addresses(config.data.train_split)
        sample = addresses[:: -(-len(addresses) // TIMED_VIDEOS) or 1]
        videos = (video_from_example(records.read(each)) for each in sample)
        known = msgspec.structs.replace(known, timing=learnt_timing(videos, known.vocabulary))
    return RelationTask(config, known)


class RelationTask:
    kind = "relation"

    def __init__(self, config: RelationConfig, metadata: VideoMetadata) -> None:
        self.config, self.metadata, self.vocabulary = config, metadata, metadata.vocabulary
        make_head = imported(HEADS.get(config.model.head, config.model.head))
        self.head: Head[Any, Any] = make_head(config, metadata)
        self.counters, self.augments = self.head.counters, self.head.augments

    def build_model(self, rngs: nnx.Rngs) -> nnx.Module:
        model: nnx.Module = self.head.build_model(compute_dtype(self.config), rngs)
        return model

    def rate_multiplier(self, name: str) -> RateMultiplier:
        return RateMultiplier()

    def unused_settings(self) -> dict[str, str]:
        unused = dict(self.head.unused_settings())
        if not is_import_path(self.config.model.head):
            unused["model.options"] = "unless model.head is your own"
        if self.metadata.word_dim or not self.config.model.classeme:
            unused["model.word_dim"] = "with GloVe vectors, or without model.classeme"
        return unused

    def initial_weights(self, random: Weights, records: Records) -> Weights:
        split, _ = resolve_split(self.config.data.train_split, records.splits)
        return vocabulary_weights.from_data(
            random, self.vocabulary, records.statistics(VideoStatistics), split
        )

    def adopt(self, weights: Weights, source: Self, source_weights: Weights) -> Weights:
        weights, fresh = vocabulary_weights.transferred(
            weights, self.vocabulary, source_weights, source.vocabulary
        )
        report_fresh(fresh, len(weights))
        return weights

    def require_compatible(self, records: Records) -> None:
        with located(records.path):
            theirs = convert(records.metadata, VideoMetadata).appearance_dim
            if self.metadata.appearance_dim not in (0, theirs):
                raise InputError(
                    f"the model needs appearance features {self.metadata.appearance_dim} wide, and "
                    f"these records have {theirs or 'none'}; "
                    "prepare them with such features, or use a model of boxes alone"
                )

    def parse(self, record: Example, annotated: bool) -> Video:
        return video_from_example(record, annotated)

    def training_example(self, item: Video, part: int, rng: np.random.Generator) -> PyTree:
        return self.head.training_example(item, item.stretches[part], rng)

    def collate(self, examples: Sequence[PyTree], bucket: int) -> PyTree:
        return self.head.collate(examples, bucket)

    def loss_sums(self, model: nnx.Module, batch: PyTree) -> Mapping[str, Array]:
        return self.head.loss_sums(model, batch)

    def loss_scales(self, batch: PyTree) -> Mapping[str, Array]:
        return self.head.loss_scales(batch)

    def infer(self, model: nnx.Module, batch: PyTree) -> PyTree:
        return self.head.infer(model, batch)

    def inference_shapes(self, batch: int, bucket: int) -> PyTree:
        return self.head.inference_shapes(batch, bucket)

    def pipeline(self, ensemble: Ensemble[Self], options: Json) -> RelationPipeline:
        if any(
            each.task.vocabulary.classes != self.vocabulary.classes for each in ensemble.members
        ):
            raise InputError("the models know different classes, so make no ensemble")
        return call_with(RelationPipeline, "with this input", options, ensemble)

    def tallies(
        self, predictor: Predictor[Self], items: Iterable[Video], records: Records, split: str
    ) -> Iterator[Tallies]:
        counts, unseen = records.statistics(VideoStatistics).triplet_counts, set()
        if training := find_split(self.config.data.train_split, counts):
            unseen = dict(counts[resolve_split(split, counts)[0]]).keys() - dict(counts[training])
        limit = self.config.inference.relations_per_video
        for video, ranking in RelationPipeline(Ensemble([predictor]), challenge=True).predict(
            items
        ):
            yield tally_video(video.relations, ranking[:limit], unseen)

    def scores(self, tallies: Sequence[Tallies]) -> Json:
        return relation_scores(convert(tallies, list[Tallies]))

    def tuned(self, predictor: Predictor[Self], items: Iterable[Video]) -> Self:
        scores, hits, true_count = [], [], 0
        pipeline = RelationPipeline(Ensemble([predictor]), calibration.LEAST_SCORE)
        for video, events in pipeline.predict(items):
            scores += [each.score for each in events]
            hits += [each is not None for each in match(video.relations, events)]
            true_count += len(video.relations)
        line = calibration.fitted(np.array(scores), np.array(hits, bool), true_count)
        note(f"the threshold with the best F1 on the validation split is {line.threshold:.2f}")
        return type(self)(self.config, msgspec.structs.replace(self.metadata, calibration=line))
