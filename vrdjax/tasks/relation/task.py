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
from vrdjax.records.folder import ORIGIN, Records
from vrdjax.records.splits import find_split, resolve_split
from vrdjax.structures import Relation, Video, Vocabulary
from vrdjax.tasks.relation import calibration, names
from vrdjax.tasks.relation import weights as vocabulary_weights
from vrdjax.tasks.relation.config import RelationConfig
from vrdjax.tasks.relation.data.records import (
    VideoMetadata,
    VideoStatistics,
    video_from_example,
)
from vrdjax.tasks.relation.head import Head
from vrdjax.tasks.relation.labels import Relabelling, matches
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
    if not config.model.appearance:
        known = msgspec.structs.replace(known, appearance_dim=0)
    return RelationTask(config, known if records is None else _learnt(config, known, records))


def _learnt(config: RelationConfig, first: VideoMetadata, records: Records) -> VideoMetadata:
    """What a new model takes from all the records that it trains on."""
    parts = [convert(each.metadata, VideoMetadata).vocabulary for each in records.parts]
    if len(parts) > 1 and config.model.head == "queries":
        raise InputError("the paper's model trains on one set of records; use the pair head")
    classes = tuple(sorted({name for each in parts for name in each.classes}))
    labels = [name for each in parts for name in each.predicates]
    if not labels:
        raise InputError("the records have no relation to learn from")
    vocabulary = Vocabulary(classes, Relabelling(config.labels).predicates(labels))
    vectors = names.to_store(classes) if config.pairs.classes == "names" else {}
    metadata = msgspec.structs.replace(first, vocabulary=vocabulary, name_vectors=vectors)
    task, addresses = RelationTask(config, metadata), records.addresses(config.data.train_split)
    for each in records.parts:
        task.require_compatible(each)
    sample = addresses[:: -(-len(addresses) // (TIMED_VIDEOS * len(parts))) or 1]
    videos = (task.parse(records.read(each), annotated=True) for each in sample)
    return msgspec.structs.replace(metadata, timing=learnt_timing(videos, vocabulary))


class RelationTask:
    kind = "relation"

    def __init__(self, config: RelationConfig, metadata: VideoMetadata) -> None:
        self.config, self.metadata, self.vocabulary = config, metadata, metadata.vocabulary
        make_head = imported(HEADS.get(config.model.head, config.model.head))
        self.head: Head[Any, Any] = make_head(config, metadata)
        self.takes_any_name = config.model.head != "queries" and config.pairs.classes == "names"
        self._relabelled = Relabelling(config.labels)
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
        if self.takes_any_name:
            return random
        split, _ = resolve_split(self.config.data.train_split, records.splits)
        statistics = records.statistics(VideoStatistics)
        return vocabulary_weights.from_data(random, self.vocabulary, statistics, split)

    def adopt(self, weights: Weights, source: Self, source_weights: Weights) -> Weights:
        weights, fresh = vocabulary_weights.transferred(
            weights,
            self.vocabulary,
            source_weights,
            source.vocabulary,
            self.takes_any_name or source.takes_any_name,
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
        video, origin = video_from_example(record, annotated), record[ORIGIN]
        labels, config = origin["vocabulary"]["predicates"], self.config.labels
        is_as_it_is = tuple(labels) == self.vocabulary.predicates and not (
            config.converse or config.unknown
        )
        if not annotated or (is_as_it_is and not config.merge):
            return video
        return self._relabelled(video, origin.get("source", ""), labels)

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
        kinds = {
            each.task.takes_any_name or each.task.vocabulary.classes for each in ensemble.members
        }
        if len(kinds) > 1:
            raise InputError("the models know different classes, so make no ensemble")
        return call_with(RelationPipeline, "with this input", options, ensemble)

    def tallies(
        self, predictor: Predictor[Self], items: Iterable[Video], records: Records, split: str
    ) -> Iterator[Tallies]:
        counts, unseen = records.statistics(VideoStatistics).triplet_counts, set()
        training = find_split(self.config.data.train_split, counts)
        if training and len(records.parts) == 1 and not self.config.labels.merge:
            unseen = dict(counts[resolve_split(split, counts)[0]]).keys() - dict(counts[training])
        limit = self.config.inference.relations_per_video
        pipeline = RelationPipeline(
            Ensemble([predictor]), predicates=self._trained(), challenge=True
        )
        for video, ranking in pipeline.predict(items):
            yield tally_video(
                self._truths(video, pipeline), _labelled(video, ranking)[:limit], unseen
            )

    def scores(self, tallies: Sequence[Tallies]) -> Json:
        return relation_scores(convert(tallies, list[Tallies]))

    def tuned(self, predictor: Predictor[Self], items: Iterable[Video]) -> Self:
        scores, hits, true_count = [], [], 0
        pipeline = RelationPipeline(Ensemble([predictor]), calibration.LEAST_SCORE, self._trained())
        for video, found in pipeline.predict(items):
            events = _labelled(video, found)
            scores += [each.score for each in events]
            hits += [each is not None for each in match(video.relations, events)]
            true_count += len(self._truths(video, pipeline))
        line = calibration.fitted(np.array(scores), np.array(hits, bool), true_count)
        note(f"the threshold with the best F1 on the validation split is {line.threshold:.2f}")
        return type(self)(self.config, msgspec.structs.replace(self.metadata, calibration=line))

    def usual_predicates(self) -> list[str]:
        """Those that it gives unless it is asked for others."""
        return [*self._trained(), *self.config.labels.held_out]

    def _trained(self) -> list[str]:
        hidden = self.config.labels.on_request
        return [name for name in self.vocabulary.predicates if not matches(name, hidden)]

    def _truths(self, video: Video, pipeline: RelationPipeline) -> list[Relation]:
        """Without those that come only on request."""
        if not self.config.labels.merge:
            return list(video.relations)
        return [each for each in video.relations if each.predicate in pipeline.predicates]


def _labelled(video: Video, relations: list[Relation]) -> list[Relation]:
    """Those that the video's source could have called true."""
    return [r for r in relations if video.labelled is None or r.predicate in video.labelled]
