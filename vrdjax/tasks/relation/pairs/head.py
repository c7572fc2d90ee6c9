"""The pair head's part in the relation task: inputs, loss and triplets."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array, Float

from vrdjax.geometry import Span
from vrdjax.structures import Video
from vrdjax.tasks.relation.augmentation import Clip
from vrdjax.tasks.relation.batch import Batch, Tracklets, stack_padded
from vrdjax.tasks.relation.config import RelationConfig
from vrdjax.tasks.relation.data.records import VideoFacts
from vrdjax.tasks.relation.pairs.batch import (
    Trajectories,
    Windows,
    training_windows,
    trajectory_arrays,
)
from vrdjax.tasks.relation.pairs.model import PairModel
from vrdjax.tasks.relation.pairs.spans import best_spans, cell_chances
from vrdjax.tasks.relation.queries.triplets import Triplets


class PairHead:
    counters = ()
    is_random = True

    def __init__(self, config: RelationConfig, facts: VideoFacts) -> None:
        self.config, self.facts = config, facts

    def build_model(self, dtype: DTypeLike, rngs: nnx.Rngs) -> PairModel:
        return PairModel(self.config.model, self.config.pairs, self.facts, dtype=dtype, rngs=rngs)

    def extras(self, video: Video, frames: Span) -> Trajectories:
        return trajectory_arrays(video, frames, self.config.pairs.trajectory_points)

    def targets(self, clip: Clip, rng: np.random.Generator) -> Windows:
        return training_windows(clip, len(self.facts.vocabulary.predicates), self.config.pairs, rng)

    def stack_targets(self, examples: Sequence[Windows], bucket: int) -> Windows:
        return stack_padded(examples, self.config.pairs.windows_per_clip)

    def loss_sums(self, model: PairModel, batch: Batch) -> dict[str, Array]:
        pair, frames, truth, weight, seed = batch.targets
        logits = jax.vmap(model)(batch.tracklets, batch.extras, pair, frames, seed)
        return {
            "class_loss": (optax.sigmoid_binary_cross_entropy(logits, truth).sum(-1) * weight).sum()
        }

    def loss_scales(self, batch: Batch) -> dict[str, Array]:
        return {"class_loss": 1 / jnp.maximum(batch.targets.weight.sum(), 1)}

    def triplets(self, model: PairModel, tracklets: Tracklets, extras: Trajectories) -> Triplets:
        """Of one video."""
        config, window = self.config.inference, self.config.pairs.window
        size, limit = tracklets.valid.shape[0], config.relations_per_video
        prior = pair_priors(tracklets, config.score_power).ravel()
        prior, index = jax.lax.top_k(prior, jax.core.min_dim(size * size, config.pairs))
        pairs = jnp.stack(jnp.divmod(index, size), axis=-1)

        spans = extras.frames[pairs]
        begin = spans[..., 0].max(axis=1)
        shared = jnp.maximum(spans[..., 1].min(axis=1) - begin, 1)
        windows = begin[:, None, None] + jax.vmap(lambda n: cell_windows(n, config.cells, window))(
            shared
        )
        logits = model(
            tracklets, extras, pairs.repeat(config.cells, axis=0), windows.reshape(-1, 2)
        )
        chances = cell_chances(logits.reshape(index.shape[0], config.cells, -1), config)

        promise = (chances.mean(axis=1) * prior[:, None]).ravel()
        _, index = jax.lax.top_k(promise, jax.core.min_dim(promise.shape[0], limit))
        pair, predicate = jnp.divmod(index, chances.shape[-1])
        parts, score = jax.vmap(lambda each, n: best_spans(each, n, window, config))(
            chances[pair, :, predicate], shared[pair]
        )
        score = jnp.where(prior[pair, None] > 0, score * prior[pair, None], -jnp.inf).ravel()
        score, best = jax.lax.top_k(score, jax.core.min_dim(score.shape[0], limit))
        subject, target = pairs[pair[best // config.spans]].T
        return Triplets(
            subject, predicate[best // config.spans], target, parts.reshape(-1, 2)[best], score
        )


def pair_priors(tracklets: Tracklets, power: float) -> Float[Array, "tracklet tracklet"]:
    """How far to trust a pair: sure tracklets that are together for long. 0 if they never are."""
    begin, end = tracklets.span.T
    shared = jnp.minimum(end[:, None], end) - jnp.maximum(begin[:, None], begin)
    sure = tracklets.score.clip(1e-3, 1) ** power
    return jnp.sqrt(shared.clip(0)) * jnp.outer(sure, sure) * (1 - jnp.eye(begin.shape[0]))


def cell_windows(frames: Float[Array, ""], cells: int, window: int) -> Float[Array, "cell 2"]:
    """A window about the middle of each of `cells` equal parts of `frames`, kept inside them."""
    length = jnp.minimum(window, frames)
    begin = ((jnp.arange(cells) + 0.5) * frames / cells - length / 2).clip(0, frames - length)
    return jnp.stack([begin, begin + length], axis=-1)
