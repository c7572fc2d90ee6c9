"""The paper's query head's part in the relation task: inputs, loss and triplets."""

from collections.abc import Sequence

import numpy as np
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array

from vrdjax.geometry import Span
from vrdjax.structures import Video
from vrdjax.tasks.relation.augmentation import Clip
from vrdjax.tasks.relation.batch import Batch, Tracklets, for_each_video
from vrdjax.tasks.relation.config import RelationConfig
from vrdjax.tasks.relation.data.records import VideoFacts
from vrdjax.tasks.relation.queries import loss
from vrdjax.tasks.relation.queries.model import TrackletTransformer
from vrdjax.tasks.relation.queries.targets import Targets, clip_targets, stack_targets
from vrdjax.tasks.relation.queries.triplets import Triplets, top_triplets


class QueryHead:
    counters = (loss.DROPPED,)
    is_random = False  # but for the rare clip with more relations than queries

    def __init__(self, config: RelationConfig, facts: VideoFacts) -> None:
        self.config, self.facts = config, facts

    def build_model(self, dtype: DTypeLike, rngs: nnx.Rngs) -> TrackletTransformer:
        return TrackletTransformer(self.config.model, self.facts, dtype=dtype, rngs=rngs)

    def extras(self, video: Video, frames: Span) -> None:
        return None

    def targets(self, clip: Clip, rng: np.random.Generator) -> Targets:
        return clip_targets(clip, self.config.model.queries, rng)

    def stack_targets(self, examples: Sequence[Targets], bucket: int) -> Targets:
        return stack_targets(examples, self.config.model.queries, bucket)

    def loss_sums(self, model: TrackletTransformer, batch: Batch) -> dict[str, Array]:
        outputs = for_each_video(model, batch.tracklets)
        return loss.loss_sums(outputs, batch.targets, batch.tracklets.valid, self.config.loss)

    def loss_scales(self, batch: Batch) -> dict[str, Array]:
        return loss.loss_scales(batch.targets, batch.tracklets.valid, self.config.loss)

    def triplets(self, model: TrackletTransformer, tracklets: Tracklets, extras: None) -> Triplets:
        """Of one video."""
        return top_triplets(model(tracklets), tracklets, self.config.inference)
