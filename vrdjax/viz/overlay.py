"""A copy of a video with its tracks and current relations drawn on it."""

import functools
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from vrdjax.geometry import Floats
from vrdjax.io.files import PathLike, new_file
from vrdjax.io.video import VideoFrames
from vrdjax.io.video_writer import encode
from vrdjax.progress import progress
from vrdjax.structures import Relation, Tracklet

Point: TypeAlias = Sequence[float] | Floats
Colour: TypeAlias = tuple[int, ...]

FADED = 90  # the opacity, of 255, of an object that takes no part
WORDS = 2  # predicates on one arrow
COVERED = 0.15  # of the picture, by labels, at most
ALONG = 0.5, 0.3, 0.7, 0.1, 0.9  # of an arrow: where its label may go, best first


def write_overlay(
    path: PathLike, video: VideoFrames, tracklets: Sequence[Tracklet], relations: Sequence[Relation]
) -> None:
    """`relations` come best first."""
    track_spans = np.reshape([each.span for each in tracklets], (-1, 2))
    relation_spans = np.reshape([(each.begin, each.end) for each in relations], (-1, 2))

    def at(frame: int, spans: np.ndarray) -> list[int]:
        return np.flatnonzero((spans[:, 0] <= frame) & (frame < spans[:, 1])).tolist()

    def drawn() -> Iterator[tuple[float, Image.Image]]:
        for frame, image in progress(video.frames(), "drawing", video.expected_count):
            seen = [tracklets[k] for k in at(frame, track_spans)]
            Picture(image).draw(frame, seen, [relations[k] for k in at(frame, relation_spans)])
            yield video.seconds(frame), image

    with new_file(path) as file:
        encode(file, drawn(), video.fps)


def hue(name: str) -> int:
    """Of an object, in degrees, here and in the report."""
    return zlib.crc32(name.encode()) % 360


class Picture:
    """One frame. A label that finds no free place in it is left out, and counted."""

    def __init__(self, image: Image.Image) -> None:
        self.image, self.canvas = image, ImageDraw.Draw(image, "RGBA")
        self.font_size = max(11, min(image.size) // 40)
        self.line = max(2, self.font_size // 8)
        self.labels: list[tuple[int, int, int, int]] = []

    def draw(
        self, frame: int, tracklets: Sequence[Tracklet], relations: Sequence[Relation]
    ) -> None:
        boxes = {each: each.boxes[frame - each.begin] for each in tracklets}
        pairs: dict[tuple[Tracklet, Tracklet], list[Relation]] = {}
        for each in relations:
            pairs.setdefault((each.subject, each.object), []).append(each)
        active = dict.fromkeys(each for pair in pairs for each in pair)
        for track, box in boxes.items():
            opacity, width = (255, self.line) if track in active else (FADED, 1)
            self.canvas.rectangle(box.tolist(), outline=_colour(track, opacity), width=width)
        arrows = {
            pair: self._arrow(boxes[pair[0]], boxes[pair[1]], _colour(pair[0])) for pair in pairs
        }
        corner = [(0, self.image.height)]
        self._place(_tag(f"+{len(relations)}0 more", self.font_size, (0,) * 4), corner)  # kept free
        unsaid, named = len(relations), set[Tracklet]()
        for pair, own in pairs.items():
            start, tip = arrows[pair]
            words = ", ".join(f"{each.predicate} {each.score:.2f}" for each in own[:WORDS])
            is_long = np.linalg.norm(tip - start) > 8 * self.font_size
            places = [
                start + share * (tip - start) + (0, row * self.font_size)
                for row in ((0, -1.5, 1.5) if is_long else (-1.5, 1.5, 0))
                for share in ALONG
            ]
            unsaid -= len(own[:WORDS]) * self._label(words, _colour(pair[0], 230), places)
            for track in (each for each in pair if each not in named):
                self._name(track, boxes[track], 200)
            named.update(pair)
        for track in (each for each in boxes if each not in active):
            self._name(track, boxes[track], FADED)
        if unsaid:
            tag = _tag(f"+{unsaid} more", self.font_size, (255, 255, 255, 230))
            self.image.paste(tag, (0, self.image.height - tag.height), tag)

    def _arrow(self, subject: Floats, target: Floats, colour: Colour) -> tuple[Floats, Floats]:
        start, tip = (box.reshape(2, 2).mean(axis=0) for box in (subject, target))
        back = (start - tip) / max(float(np.linalg.norm(start - tip)), 1e-6) * 5 * self.line
        side = back[::-1] * (0.5, -0.5)
        self.canvas.line([*start, *(tip + back)], fill=colour, width=self.line)
        self.canvas.polygon([*tip, *(tip + back + side), *(tip + back - side)], fill=colour)
        return start, tip

    def _name(self, track: Tracklet, box: Floats, opacity: int) -> None:
        middle, half = (box[0] + box[2]) / 2, 0.7 * self.font_size
        rows = box[1] - half, box[3] + half, box[1] + half, box[3] - half
        self._label(track.name, _colour(track, opacity), [(middle, y) for y in rows])

    def _label(self, text: str, colour: Colour, centres: Iterable[Point]) -> bool:
        tag = _tag(text[: int(1.6 * self.image.width / self.font_size)], self.font_size, colour)
        if corner := self._place(tag, centres):
            self.image.paste(tag, corner, tag)
        return corner is not None

    def _place(self, tag: Image.Image, centres: Iterable[Point]) -> tuple[int, int] | None:
        (width, height), taken = self.image.size, self.labels
        used = sum((c - a) * (d - b) for a, b, c, d in taken)
        if tag.width > width or used > COVERED * width * height:
            return None
        for x, y in centres:
            left = int(max(min(x - tag.width / 2, width - tag.width), 0))
            top = int(max(min(y - tag.height / 2, height - tag.height), 0))
            right, bottom = left + tag.width, top + tag.height
            if not any(left < c and a < right and top < d and b < bottom for a, b, c, d in taken):
                taken.append((left, top, right, bottom))
                return left, top
        return None


def _colour(tracklet: Tracklet, opacity: int = 255) -> Colour:
    return *ImageColor.getrgb(f"hsl({hue(tracklet.name)}, 90%, 68%)"), opacity


@functools.lru_cache(1024)
def _tag(text: str, size: int, colour: Colour) -> Image.Image:
    font, text = ImageFont.load_default(size), " ".join(text.split())
    tag = Image.new("RGBA", (round(font.getlength(text)) + 6, round(1.3 * size)), colour)
    ImageDraw.Draw(tag).text((3, 0), text, (0, 0, 0, min(2 * colour[3], 255)), font)
    return tag
