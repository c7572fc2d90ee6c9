"""More examples from the same labels: mirrored, zoomed, run backwards; and stills set in motion."""

import numpy as np

from vrdjax.geometry import Floats
from vrdjax.structures import Vocabulary
from vrdjax.tasks.relation.config import RelationConfig
from vrdjax.tasks.relation.names import common_vectors
from vrdjax.tasks.relation.pairs.examples import UNKNOWN, Windows
from vrdjax.tasks.relation.pairs.features import TIME
from vrdjax.tasks.relation.words import mirror_image

# A still's motion, in sizes of its larger object a window
USUAL_SPEED, SWAY, DRIFT_SPEEDS = 0.3, 0.06, (0.35, 2.0)
JITTERS = 0.001, 0.04  # of a box's own size, from frame to frame
MOVING_SHARE, DRIFTING_SHARE = 0.65, 0.15
FAINT_SHARE = 0.1  # of the names are weakened, as a strange name is, so that geometry must tell
SMALLEST_VIEW = 0.25  # of the frame that a still may be shrunk to


class Augmentation:
    """Of the windows that were drawn from one stretch."""

    def __init__(self, config: RelationConfig, vocabulary: Vocabulary) -> None:
        index, labels = vocabulary.predicate_index, config.labels
        self.config = config.augment
        self.mirrored = np.array([index.get(mirror_image(name), -1) for name in index])
        origins = {after: before for before, after in labels.reversed.items()}
        self.reversed = np.array([index.get(origins.get(name, ""), -1) for name in index])
        self.attached = np.array([name in labels.attached for name in index])
        self.other_names = common_vectors() if config.augment.names else None

    def __call__(self, windows: Windows, is_still: bool, rng: np.random.Generator) -> Windows:
        windows = self._moved(windows, rng)
        if is_still:
            windows = self._animated(self._reframed(windows, rng), rng)
        elif self.config.reverse and rng.random() < self.config.reverse:
            truth = np.where(self.reversed < 0, np.int8(UNKNOWN), windows.truth[..., self.reversed])
            strips = windows.strips._replace(boxes=windows.strips.boxes[..., ::-1, :])
            windows = windows._replace(strips=strips, truth=truth)
        if self.other_names is None:
            return windows
        others = self.other_names[rng.integers(len(self.other_names), size=(len(windows.seed), 2))]
        classes = windows.strips.classes + others * np.float32(self.config.names * rng.random())
        luck = rng.random((*classes.shape[:2], 1), np.float32)
        classes *= np.minimum(luck / FAINT_SHARE, 1) / np.linalg.norm(
            classes, axis=-1, keepdims=True
        )
        return windows._replace(strips=windows.strips._replace(classes=classes))

    def _moved(self, windows: Windows, rng: np.random.Generator) -> Windows:
        """Zoomed; and mirrored, with left and right swapped in the labels."""
        config, truth = self.config, windows.truth
        luck, zoom, x, y = rng.uniform(-1, 1, 4)
        is_mirrored = abs(luck) < config.mirror and not (truth[..., self.mirrored < 0] > 0).any()
        scale = np.exp(config.zoom * zoom)
        scales = np.array([-scale if is_mirrored else scale, scale] * 2, np.float32)
        shifts = 0.5 + config.zoom / 4 * np.array([x, y, x, y], np.float32) - scales / 2
        sides = [2, 1, 0, 3] if is_mirrored else [0, 1, 2, 3]

        def moved(boxes: Floats) -> Floats:
            return boxes[..., sides] * scales + shifts

        strips = windows.strips._replace(boxes=moved(windows.strips.boxes))
        if (spatial := strips.spatial) is not None:
            parts = moved(spatial[..., :4]), moved(spatial[..., 4:]) - shifts
            strips = strips._replace(spatial=np.concatenate(parts, axis=-1))
        if is_mirrored:
            truth = np.where(self.mirrored < 0, truth, truth[..., self.mirrored])
        return windows._replace(strips=strips, truth=truth)

    def _reframed(self, windows: Windows, rng: np.random.Generator) -> Windows:
        """A still's frame is not known, and a video's objects are often smaller in theirs."""
        strips, (size, shape, x, y) = windows.strips, rng.random(4)
        aspect = strips.aspect[:1] ** shape * (16 / 9) ** (1 - shape)
        stretch = float((strips.aspect[:1] / aspect).sum()) or 1.0
        scale = SMALLEST_VIEW**size**2 * np.array([min(stretch, 1), min(1 / stretch, 1)] * 2)
        boxes = strips.boxes * scale + (1 - scale) * [x, y, x, y]
        strips = strips._replace(boxes=boxes, aspect=np.resize(aspect, strips.aspect.shape))
        return windows._replace(strips=strips)

    def _animated(self, windows: Windows, rng: np.random.Generator) -> Windows:
        """A still shows no motion, so it gets any: none, or one that both objects share.

        Or else one object drifts past the other, and then they are not attached.
        """
        boxes, aspect, count = windows.strips.boxes, windows.strips.aspect, len(windows.seed)
        sides = boxes[:, 0, :, 0, 2:] - boxes[:, 0, :, 0, :2]  # [strip, role, 2]
        to_frame = np.stack([aspect**-0.5, aspect**0.5], axis=-1)[:, None]
        unit = np.sqrt(sides.prod(axis=-1).clip(0)).max(axis=1, initial=0)[:, None, None] * to_frame
        moves, jitters, drifts, angle, speed, jitter = rng.random((6, count, 1, 1))
        shared = (
            USUAL_SPEED * np.exp(rng.normal(size=(count, 1, 1))) * rng.normal(size=(count, 1, 2))
        )
        own = SWAY * jitter * rng.normal(size=(count, 2, 2))
        is_drifting = drifts < DRIFTING_SHARE
        direction = np.concatenate([np.cos(2 * np.pi * angle), np.sin(2 * np.pi * angle) / 2], -1)
        drift = (
            np.interp(speed, (0, 1), DRIFT_SPEEDS) * direction * np.eye(2)[rng.integers(2), :, None]
        )
        is_moving = moves < np.where(is_drifting, 1 - MOVING_SHARE, MOVING_SHARE)
        velocity = unit * (
            is_moving * shared * [1, 0.4] + (jitters < 0.7) * own + is_drifting * drift
        )
        amount = (jitters < 0.7) * np.exp(np.interp(jitter, (0, 1), np.log(JITTERS))) * sides
        change = np.tile(velocity, 2)[:, :, None] * TIME[:, None]
        change += np.tile(amount, 2)[:, :, None] * rng.normal(size=change.shape)
        truth = np.where(is_drifting[..., None] & self.attached, np.int8(0), windows.truth)
        strips = windows.strips._replace(boxes=(boxes + change[:, None]).astype(np.float32))
        return windows._replace(strips=strips, truth=truth)
