"""Pictures as records hold them: compressed, and decoded only when they are drawn."""

import io
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PIL import Image

from vrdjax.geometry import Integers, Pixels, evenly_spaced
from vrdjax.io.media import read_image
from vrdjax.records.examples import Schema
from vrdjax.records.folder import tfds

if TYPE_CHECKING:
    from vrdjax.io.video import VideoFrames


JPEG_QUALITY = 92


class Frames(NamedTuple):
    files: Pixels  # image files, end to end
    ends: Integers
    size: Integers  # the source's width and height

    @classmethod
    def of(cls, files: Sequence[bytes], size: tuple[int, int] = (0, 0)) -> "Frames":
        ends = np.cumsum([len(each) for each in files], dtype=np.int64)
        return cls(np.frombuffer(b"".join(files), np.uint8), ends, np.array(size, np.int64))

    def image(self, number: int) -> Image.Image:
        start = self.ends[number - 1] if number else 0
        return read_image(io.BytesIO(self.files[start : self.ends[number]].data))

    def pixels(self, numbers: Integers, width: int, height: int) -> Pixels:
        """Of shape `numbers.shape + (height, width, 3)`."""
        distinct, places = np.unique(numbers, return_inverse=True)
        decoded: Pixels = resized(map(self.image, distinct), width, height)[places]
        return decoded


def resized(images: Iterable[Image.Image], width: int, height: int) -> Pixels:
    return np.stack(
        [np.asarray(each.resize((width, height), Image.Resampling.BILINEAR)) for each in images]
    )


def shrunk(size: Sequence[int], short_side: float) -> tuple[int, int]:
    """A width and height, made smaller if need be."""
    scale = min(1, short_side / min(size))
    return round(size[0] * scale), round(size[1] * scale)


def compressed(image: Image.Image, short_side: int) -> bytes:
    file = io.BytesIO()
    small = image.resize(shrunk(image.size, short_side), Image.Resampling.BILINEAR, reducing_gap=2)
    small.save(file, "JPEG", quality=JPEG_QUALITY)
    return file.getvalue()


def frame_features() -> dict[str, Schema]:
    tensor = tfds().features.Tensor
    return {
        "files": tensor(shape=(None,), dtype=np.uint8, encoding="bytes"),
        "ends": tensor(shape=(None,), dtype=np.int64, encoding="bytes"),
        "size": tensor(shape=(2,), dtype=np.int64),
    }


def segment_starts(
    length: int, clips: int, segments: int, span: int, rng: np.random.Generator | None
) -> Integers:
    """[clip, segment]: where to take `span` frames, in each of equal parts of a video.

    The place in each part is random; or, with no generator, evenly spaced from clip to clip.
    """
    within = rng.random((clips, segments)) if rng else (np.arange(clips)[:, None] + 0.5) / clips
    part = max(length - span + 1, 1) / segments
    starts: Integers = ((np.arange(segments) + within) * part).astype(int)
    return starts


def stored_frames(video: "VideoFrames", short_side: int, most: int | None = None) -> Frames:
    """All of a video's frames, or at most so many, evenly spaced."""
    every = max((video.expected_count or 0) // most, 1) if most else 1
    files = [compressed(image, short_side) for _, image in video.frames(every)]
    kept = evenly_spaced(len(files), min(most or len(files), len(files)))
    return Frames.of([files[number] for number in kept], video.size)
