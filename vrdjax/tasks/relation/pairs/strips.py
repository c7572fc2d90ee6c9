"""What the pair head sees: two tracklets, in a few windows of time that follow one another."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float

from vrdjax.geometry import Floats, Integers
from vrdjax.structures import Video
from vrdjax.tasks.relation.config import RelationConfig
from vrdjax.tasks.relation.data.records import VideoMetadata
from vrdjax.tasks.relation.pairs.features import TIME


class Strips(NamedTuple):
    """Boxes are in fractions of the frame. Only a model with the encoder has the last three."""

    boxes: Float[Any, "*strip step role time 4"]
    aspect: Float[Any, " *strip"]  # of the frame
    classes: Float[Any, "*strip role class"]
    spatial: Float[Any, "*strip role point 8"] | None = None
    appearance: Float[Any, "*strip role point appearance"] | None = None
    visual: Float[Any, "*strip role point half"] | None = None  # in place of `appearance`


def has_encoder(config: RelationConfig, metadata: VideoMetadata) -> bool:
    return config.pairs.encoder == "always" or metadata.appearance_dim > 0


class Timeline:
    """A video's tracklets, to be read at any time between frames. `classes` has a row for each.

    `visual` is the encoder's first step. Given that, each appearance feature takes it only once.
    """

    def __init__(
        self,
        video: Video,
        config: RelationConfig,
        metadata: VideoMetadata,
        classes: Floats,
        visual: Callable[[Floats], Floats] | None = None,
    ) -> None:
        self.config, self.metadata, self.tracklets = config, metadata, video.tracklets
        self.fps, self.aspect = config.pairs.fixed_fps or video.fps, video.width / video.height
        self.spans = np.array([each.span for each in video.tracklets], int).reshape(-1, 2)
        self._first_rows = np.cumsum(np.diff(self.spans)[:, 0]) - self.spans[:, 1]
        boxes = [*(each.boxes for each in video.tracklets), np.zeros((1, 4))]
        self._boxes = np.concatenate(boxes, dtype=np.float32)
        self._boxes /= np.tile(np.array([video.width, video.height], np.float32), 2)
        self._classes, self._visual = classes, None
        if visual and metadata.appearance_dim and video.tracklets:
            own = [each.appearance for each in video.tracklets if each.appearance is not None]
            self._visual = visual(np.concatenate(own, dtype=np.float16))
            self._counts = np.array(list(map(len, own)))

    def shared(self, pairs: Integers) -> tuple[Integers, Integers]:
        """The first and the end of the frames in which both of each pair are seen."""
        spans = self.spans[pairs]
        return spans[..., 0].max(axis=-1), spans[..., 1].min(axis=-1)

    def strips(self, pairs: Integers, middles: Floats) -> Strips:
        """Of [strip, role] tracklets, about [strip, step] frames, but within those they share."""
        begin, end = (each[:, None] for each in self.shared(pairs))
        length = np.minimum(self.config.pairs.window * self.fps, end - begin)
        first = (middles - length / 2).clip(begin, end - length)
        frames = first[..., None] + (TIME + 0.5) * np.maximum(length - 1, 0)[..., None]
        strips = Strips(
            self._boxes_at(pairs[:, None, :, None], frames[:, :, None]),
            np.full(len(pairs), self.aspect, np.float32),
            self._classes[pairs],
        )
        if not has_encoder(self.config, self.metadata):
            return strips
        spatial, progress = self._context(pairs, middles.mean(axis=1))
        if self._visual is None:
            return strips._replace(spatial=spatial, appearance=self._appearance(pairs, progress))
        counts = self._counts[pairs, None]
        rows = self._counts.cumsum()[pairs, None] - counts + (progress * counts).astype(int)
        return strips._replace(spatial=spatial, visual=self._visual.take(rows, axis=0))

    def _boxes_at(self, tracklets: Integers, frames: Floats) -> Floats:
        whole = (frames + 1e-6).astype(int)
        rows = self._first_rows[tracklets] + whole
        before, after = self._boxes.take(rows, axis=0), self._boxes.take(rows + 1, axis=0)
        after -= before
        after *= (frames - whole).astype(np.float32)[..., None]
        after += before
        return after

    def _context(self, pairs: Integers, middle: Floats) -> tuple[Floats, Floats]:
        """For a window about this frame: eq. 1, and how far through its tracklet each point is."""
        points, (begin, end) = self.config.model.points, np.moveaxis(self.spans[pairs], -1, 0)
        length = np.minimum(self.config.pairs.window * self.fps, end - 1 - begin)
        first = (middle[:, None] - length / 2).clip(begin, end - 1 - length)
        frames = first[..., None] + np.linspace(0, 1, 2 * points + 1) * length[..., None]
        boxes = self._boxes_at(pairs[..., None], frames)  # edges and middles, in turn
        seconds = np.maximum(length, 1) / points / self.fps
        motion = np.diff(boxes[:, :, ::2], axis=2) / seconds[..., None, None]
        spatial = np.concatenate([boxes[:, :, 1::2], motion], axis=-1, dtype=np.float32)
        return spatial, (frames[..., 1::2] - begin[..., None] + 0.5) / (end - begin)[..., None]

    def _appearance(self, pairs: Integers, progress: Floats) -> Floats:
        appearance = np.zeros((*progress.shape, self.metadata.appearance_dim), np.float16)
        for number in np.unique(pairs).tolist() if appearance.size else ():
            rows, is_own = self.tracklets[number].appearance, pairs == number
            assert rows is not None
            appearance[is_own] = rows[(progress[is_own] * len(rows)).astype(int)]
        return appearance
