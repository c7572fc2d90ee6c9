"""The pair head's part in the relation task: examples, loss and relations."""

import functools
import itertools
import operator
import weakref
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array, Float, PyTree

from vrdjax.backend import backend
from vrdjax.geometry import Floats
from vrdjax.records.loader import prefetch, worker_threads
from vrdjax.structures import Stretch, Video
from vrdjax.tasks.relation.config import RelationConfig
from vrdjax.tasks.relation.data.records import VideoMetadata
from vrdjax.tasks.relation.head import Found, Request
from vrdjax.tasks.relation.pairs.augmentation import Augmentation
from vrdjax.tasks.relation.pairs.classes import ClassInputs
from vrdjax.tasks.relation.pairs.examples import UNKNOWN, LabelledPairs, Windows
from vrdjax.tasks.relation.pairs.model import PairModel
from vrdjax.tasks.relation.pairs.search import STRIP_STEPS, Search
from vrdjax.tasks.relation.pairs.strips import Strips, Timeline, has_encoder
from vrdjax.training.inference import Predictor
from vrdjax.training.own_code import imported
from vrdjax.training.task import AnyTask

QUERY_SETTINGS = """
    loss.class_weight loss.link_weight loss.unlinked_weight loss.span_weight loss.matcher
    model.decoder_layers model.roi_ model.anchor_ model.frequency_bias augment.crop
    inference.predicates_per_query inference.score data.buckets data.group_by_size
    """.split()
ENCODER_SETTINGS = """
    model.points model.dim model.hidden_dim model.heads model.encoder_ model.word_dim
    model.classeme pairs.encoder_dropout
    """.split()


class Logits(NamedTuple):
    logits: Float[Any, "strip step role predicate"]


class Appearance(NamedTuple):
    features: Float[Any, "row appearance"]


def cross_entropy(logits: Array, truth: Array) -> Array:
    return jax.nn.softplus(logits) - truth * logits


class PairHead:
    """A `loss.function` maps (logits, truth) to a loss for each logit.

    For a network of your own over the same strips, override `build_model`.
    """

    counters, augments, ranks_by_default = (), True, False

    def __init__(self, config: RelationConfig, metadata: VideoMetadata) -> None:
        self.config, self.metadata = config, metadata
        self._augmented = Augmentation(config, metadata.vocabulary)
        self._classes = ClassInputs(config.pairs, metadata)
        self._labelled = weakref.WeakKeyDictionary[Video, dict[Stretch, LabelledPairs]]()

    def unused_settings(self) -> dict[str, str]:
        unused = dict.fromkeys(QUERY_SETTINGS, "with the pair head")
        if not has_encoder(self.config, self.metadata):
            unused |= dict.fromkeys(ENCODER_SETTINGS, "with the pair head on boxes alone")
        if self.config.pairs.classes != "names":
            for name in ("augment.names", "inference.composed_odds"):
                unused[name] = "unless pairs.classes is names"
        if not self.config.labels.reversed:
            unused["augment.reverse"] = "without labels.reversed"
        return unused

    def build_model(self, dtype: DTypeLike, rngs: nnx.Rngs) -> nnx.Module:
        return PairModel(self.config, self.metadata, dtype=dtype, rngs=rngs)

    def training_example(self, video: Video, stretch: Stretch, rng: np.random.Generator) -> Windows:
        if video not in self._labelled:
            timeline, vocabulary = (
                Timeline(video, self.config, self.metadata, self._classes(video.tracklets)),
                self.metadata.vocabulary,
            )
            self._labelled[video] = {
                s: LabelledPairs(video, s, timeline, vocabulary) for s in video.stretches
            }
        windows = self._labelled[video][stretch].drawn(self.config.pairs.windows_per_clip // 2, rng)
        return self._augmented(windows, video.frame_count == 1, rng)

    def collate(self, examples: Sequence[Windows], bucket: int) -> Windows:
        """A stretch with no pair has no windows, and is padded with ones that weigh nothing."""
        count = self.config.pairs.windows_per_clip // 2

        def stacked(*arrays: np.ndarray) -> np.ndarray:
            blank = np.zeros((count, *arrays[0].shape[1:]), arrays[0].dtype)
            return np.stack([each if len(each) else blank for each in arrays])

        batch: Windows = jax.tree.map(stacked, *examples)
        batch.strips.aspect[batch.weight == 0] = 1
        return batch

    def loss_sums(self, model: PyTree, batch: Windows) -> dict[str, Array]:
        loss = imported(self.config.loss.function) if self.config.loss.function else cross_entropy
        batch = jax.tree.map(lambda x: jax.lax.collapse(x, 0, 2), batch)
        losses = loss(
            jax.vmap(model)(batch.strips, batch.seed), (batch.truth > 0).astype(jnp.float32)
        )
        losses = jnp.where(batch.truth == UNKNOWN, 0, losses)
        return {"class_loss": (losses.sum(axis=-1).mean(axis=(1, 2)) * batch.weight).sum()}

    def loss_scales(self, batch: Windows) -> dict[str, Array]:
        return {"class_loss": 1 / jnp.maximum(batch.weight.sum(), 1)}

    def infer(self, model: PyTree, batch: Strips | Appearance) -> PyTree:
        if isinstance(batch, Appearance):
            return model.encoder.visual(batch.features)
        return Logits(jax.vmap(model)(batch))

    def inference_shapes(self, batch: int, bucket: int) -> Strips:
        timeline = Timeline(Video("", 1, 1, 1), self.config, self.metadata, self._classes(()))
        none = timeline.strips(np.empty((0, 2), int), np.empty((0, STRIP_STEPS)))
        shapes: Strips = jax.tree.map(
            lambda x: jax.ShapeDtypeStruct((batch, *x.shape[1:]), x.dtype), none
        )
        return shapes

    def find(
        self, predictor: Predictor[AnyTask], videos: Iterable[Video], request: Request
    ) -> Iterator[tuple[Video, Found]]:
        judge, threads = functools.partial(self._judge, predictor), worker_threads()
        is_ours = type(self).build_model is PairHead.build_model
        visual = functools.partial(self._visual, predictor) if is_ours else None

        def search(video: Video) -> Search:
            classes = self._classes(video.tracklets)
            timeline = Timeline(video, self.config, self.metadata, classes, visual)
            return Search(video, timeline, self.config, self.metadata, request, judge)

        groups = ((each, pairs) for each in map(search, videos) for pairs in each.groups())
        results = prefetch(
            lambda each: (each[0], each[0].guesses(each[1])), groups, threads, threads
        )
        for done, own in itertools.groupby(results, operator.itemgetter(0)):
            yield done.video, done.found(guesses for _, guesses in own)

    def _visual(self, predictor: Predictor[AnyTask], features: Floats) -> Floats:
        return np.concatenate(list(self._in_batches(predictor, Appearance(features))))

    def _judge(self, predictor: Predictor[AnyTask], parts: Iterator[Strips]) -> Floats:
        return np.concatenate([y.logits for x in parts for y in self._in_batches(predictor, x)])

    def _in_batches(self, predictor: Predictor[AnyTask], inputs: PyTree) -> Iterator[PyTree]:
        """Of two sizes at most, so that the network is seldom compiled."""
        count, small = len(inputs[0]), backend().inference_budget * jax.local_device_count()
        usual = small if count <= 4 * small else 8 * small
        rows = self.config.data.inference_batch * jax.local_device_count() or usual
        for start in range(0, count, rows):
            whole = start + rows <= count
            chosen = (
                slice(start, start + rows)
                if whole
                else np.arange(start, start + rows).clip(0, count - 1)
            )
            outputs = predictor(jax.tree.map(operator.itemgetter(chosen), inputs))
            yield jax.tree.map(operator.itemgetter(slice(count - start)), outputs)
