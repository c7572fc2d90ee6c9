"""The paper's query head's part in the relation task: inputs, loss and triplets."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import jax
import msgspec
import numpy as np
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array

from vrdjax import limits
from vrdjax.errors import InputError
from vrdjax.geometry import Span
from vrdjax.progress import note
from vrdjax.structures import Stretch, Video
from vrdjax.tasks.relation.batch import Tracklets, for_each_video, stack_padded, tracklet_arrays
from vrdjax.tasks.relation.config import RelationConfig
from vrdjax.tasks.relation.data.records import VideoMetadata
from vrdjax.tasks.relation.head import Found, Request
from vrdjax.tasks.relation.queries import loss
from vrdjax.tasks.relation.queries.augmentation import training_clip
from vrdjax.tasks.relation.queries.model import TrackletTransformer
from vrdjax.tasks.relation.queries.segments import SEGMENT, Segment, joined, segments_of
from vrdjax.tasks.relation.queries.targets import Targets, clip_targets, stack_targets
from vrdjax.tasks.relation.queries.triplets import Triplets, to_relations, top_triplets
from vrdjax.training.inference import Predictor
from vrdjax.training.own_code import imported
from vrdjax.training.task import AnyTask

LONGEST_WHOLE = 200.0  # seconds; VidOR's longest video has 180
PAIR_SETTINGS = (
    "pairs.",
    "labels.",
    "augment.reverse",
    "augment.names",
    "inference.step",
    "inference.smoothing",
    "inference.spans",
    "inference.score_power",
    "inference.composed_odds",
)


class Batch(NamedTuple):
    """Or one example of it."""

    tracklets: Tracklets
    targets: Targets | None = None


class QueryHead:
    """A `loss.function` takes the place of `loss.loss_sums`, and gives the same terms."""

    counters, ranks_by_default = (loss.DROPPED,), True

    def __init__(self, config: RelationConfig, metadata: VideoMetadata) -> None:
        self.config, self.metadata, self.vocabulary = config, metadata, metadata.vocabulary
        # Its generator also serves the rare clip with more relations than queries.
        self.augments = any(msgspec.structs.astuple(config.augment))
        classes, predicates = len(self.vocabulary.classes), len(self.vocabulary.predicates)
        if config.model.frequency_bias and classes**2 * predicates > limits.FREQUENCIES:
            raise InputError(
                f"{classes} classes and {predicates} predicates are too many for the frequency "
                "bias; give --config.model.frequency_bias=False"
            )

    def unused_settings(self) -> dict[str, str]:
        return dict.fromkeys(PAIR_SETTINGS, "with the paper's query head")

    def build_model(self, dtype: DTypeLike, rngs: nnx.Rngs) -> TrackletTransformer:
        return TrackletTransformer(self.config.model, self.metadata, dtype=dtype, rngs=rngs)

    def training_example(self, video: Video, stretch: Stretch, rng: np.random.Generator) -> Batch:
        clip = training_clip(video, stretch, self.vocabulary, self.config.augment, rng)
        limits.require_at_most(len(clip.video.tracklets), limits.TRACKLETS, "tracklets")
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
        config, outputs = self.config.loss, for_each_video(model, batch.tracklets)
        sums = imported(config.function) if config.function else loss.loss_sums
        return sums(outputs, batch.targets, batch.tracklets.valid, config)

    def loss_scales(self, batch: Batch) -> dict[str, Array]:
        assert batch.targets
        return loss.loss_scales(batch.targets, batch.tracklets.valid, self.config.loss)

    def infer(self, model: TrackletTransformer, batch: Batch) -> Triplets:
        def triplets(tracklets: Tracklets) -> Triplets:
            return top_triplets(model(tracklets), tracklets, self.config.inference)

        found: Triplets = for_each_video(triplets, batch.tracklets)
        return found

    def inference_shapes(self, batch: int, bucket: int) -> Batch:
        shapes: Batch = jax.tree.map(
            lambda x: jax.ShapeDtypeStruct((batch, bucket, *x.shape[1:]), x.dtype),
            self.inference_example(Video("", 1, 1, 1)),
        )
        return shapes

    def find(
        self, predictor: Predictor[AnyTask], videos: Iterable[Video], request: Request
    ) -> Iterator[tuple[Video, Found]]:
        track_filter, timing = self.metadata.track_filter, self.metadata.timing
        longest = max(timing.longest_stretch * 1.1, 2 * SEGMENT) if timing else LONGEST_WHOLE
        homes: dict[Video, tuple[Video, Segment]] = {}
        parts: dict[Video, dict[int, Found | None]] = {}  # by the frame at which each begins
        left_out = 0

        def segments() -> Iterator[Video]:
            nonlocal left_out
            for video in videos:
                found = segments_of(video, track_filter, longest)
                parts[video] = dict.fromkeys(each.begin for each in found)
                homes.update({each.video: (video, each) for each in found})
                left_out += len(video.tracklets) - len(track_filter.good(video.tracklets))
                left_out += len({tracklet for each in found for tracklet in each.left_out})
                yield from (each.video for each in found)

        for seen, triplets in predictor.in_batches(segments(), self):
            video, segment = homes.pop(seen)
            lists = to_relations(seen, triplets, self.vocabulary, request)
            parts[video][segment.begin] = Found(*(list(segment.in_whole(each)) for each in lists))
            if all(parts[video].values()):
                done = parts.pop(video)
                lists_of = zip(*filter(None, done.values()), strict=True)
                yield (
                    video,
                    Found(*(joined(itertools.chain(*each), set(done)) for each in lists_of)),
                )
        if left_out:
            note(
                f"left out {left_out} tracklets: the paper's model takes the best "
                f"{track_filter.best} at a time, of {track_filter.min_detections} boxes or more"
            )

    def _arrays(self, video: Video, frames: Span) -> Tracklets:
        points, appearance_dim = self.config.model.points, self.metadata.appearance_dim
        return tracklet_arrays(video, frames, self.vocabulary, points, appearance_dim)
