"""A copy of a video with its tracks and current relations drawn on it."""

import itertools
import zlib
from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from vrdjax.io.files import PathLike, new_file
from vrdjax.io.video import VideoFrames
from vrdjax.io.video_writer import encode
from vrdjax.progress import progress
from vrdjax.structures import Relation, Tracklet

SHOWN = 6  # relations at a time


def write_overlay(
    path: PathLike, video: VideoFrames, tracklets: Sequence[Tracklet], relations: Sequence[Relation]
) -> None:
    """`relations` come best first."""
    font = ImageFont.load_default(max(12, min(video.size) // 36))
    track_spans = np.reshape([each.span for each in tracklets], (-1, 2))
    relation_spans = np.reshape([(each.begin, each.end) for each in relations], (-1, 2))

    def at(frame: int, spans: np.ndarray) -> list[int]:
        return np.flatnonzero((spans[:, 0] <= frame) & (frame < spans[:, 1])).tolist()

    def drawn() -> Iterator[tuple[float, Image.Image]]:
        for frame, image in progress(video.frames(), "drawing", video.expected_count):
            canvas = ImageDraw.Draw(image)
            canvas.font = font
            for k in at(frame, track_spans):
                _draw_box(canvas, tracklets[k], frame)
            _draw_relations(canvas, [relations[k] for k in at(frame, relation_spans)], frame)
            yield video.seconds(frame), image

    with new_file(path) as file:
        encode(file, drawn(), video.fps)


def _colour(tracklet: Tracklet) -> tuple[int, ...]:
    return ImageColor.getrgb(f"hsl({zlib.crc32(str(tracklet.id).encode()) % 360}, 90%, 65%)")


def _label(canvas: ImageDraw.ImageDraw, x: float, y: float, text: str, owner: Tracklet) -> float:
    """Returns where the label ends below."""
    left, top, right, bottom = canvas.textbbox((x + 3, y + 2), text)
    canvas.rectangle((left - 3, top - 2, right + 3, bottom + 2), fill=_colour(owner))
    canvas.text((x + 3, y + 2), text, fill="black")
    return bottom + 2


def _draw_box(canvas: ImageDraw.ImageDraw, tracklet: Tracklet, frame: int) -> None:
    box = tracklet.boxes[frame - tracklet.begin].tolist()
    canvas.rectangle(box, outline=_colour(tracklet), width=2)
    _label(canvas, box[0], box[1] - 4, tracklet.name, tracklet)


def _draw_relations(canvas: ImageDraw.ImageDraw, relations: list[Relation], frame: int) -> None:
    best = {each.sentence: each for each in reversed(relations)}
    y = 4.0
    for sentence in itertools.islice(dict.fromkeys(each.sentence for each in relations), SHOWN):
        each = best[sentence]
        ends = [t.boxes[frame - t.begin].reshape(2, 2).mean(0) for t in (each.subject, each.object)]
        canvas.line(np.ravel(ends).tolist(), fill=_colour(each.subject), width=2)
        y = _label(canvas, 6, y, f"{sentence}  {each.score:.2f}", each.subject)
