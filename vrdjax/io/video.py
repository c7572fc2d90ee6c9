"""The frames of a video file or of a folder of images, upright and one at a time."""

import array
import pathlib
import re
from collections.abc import Iterator

import av
import numpy as np
from PIL import Image

from vrdjax import limits
from vrdjax.errors import InputError, located
from vrdjax.io.files import PathLike
from vrdjax.io.media import is_image, read_image
from vrdjax.structures import DEFAULT_FPS


class VideoFrames:
    """`size` is known at once, and `times`, each frame's in seconds, as the frames are read."""

    def __init__(self, path: PathLike, fps: float | None = None) -> None:
        self.path = pathlib.Path(path).expanduser()
        self.path.stat()
        self.id = self.path.resolve().name if self.path.is_dir() else self.path.stem
        self.fps, self._given_fps = fps or DEFAULT_FPS, fps
        self.expected_count: int | None = None
        self.times = array.array("d")
        self.size = 0, 0
        first = next(self.frames(), None)
        if first is None:
            raise InputError(f"{self.path} has no frames; expected a video or a folder of images")
        self.size = first[1].size

    def frames(self, every: int = 1) -> Iterator[tuple[int, Image.Image]]:
        """Every `every`-th frame with its number, and the last."""
        self.times = array.array("d")
        pending = None
        with located(self.path):
            for time, frame in self._images() if self.path.is_dir() else self._decoded():
                number = len(self.times)
                limits.require_at_most(number + 1, limits.FRAMES, "frames")
                self.times.append(number / self.fps if time is None or self._given_fps else time)
                pending = None if number % every == 0 else (number, frame)
                if pending is None:
                    yield number, self._upright(frame)
            if pending:
                yield pending[0], self._upright(pending[1])

    def seconds(self, frame: int) -> float:
        """When a frame begins; for the frame count, when the video ends."""
        last = len(self.times) - 1
        return self.times[min(frame, last)] + max(frame - last, 0) / self.fps

    def _images(self) -> Iterator[tuple[None, pathlib.Path]]:
        def in_counting_order(file: pathlib.Path) -> list[int | str]:
            return [int(x) if x.isdecimal() else x for x in re.split(r"(\d+)", file.stem.lower())]

        files = sorted(filter(is_image, self.path.iterdir()), key=in_counting_order)
        self.expected_count = len(files)
        return ((None, file) for file in files)

    def _decoded(self) -> Iterator[tuple[float | None, av.VideoFrame]]:
        try:
            local = {"protocol_whitelist": "file"}  # a playlist must not reach the network
            with av.open(f"file:{self.path}", options=local) as container:
                if not container.streams.video:
                    return
                stream, start, reached = container.streams.video[0], None, 0.0
                stream.thread_type = "AUTO"
                self.fps = self._given_fps or float(stream.average_rate or DEFAULT_FPS)
                self.expected_count = stream.frames or None
                for packet in container.demux():
                    if packet.pts is not None and packet.time_base:
                        end = (packet.pts + (packet.duration or 0)) * packet.time_base
                        reached = max(reached, float(end))
                    if packet.stream is stream and packet.is_corrupt:
                        raise InputError(self._damage("a packet is incomplete"))
                    for frame in stream.decode(packet) if packet.stream is stream else ():
                        start = frame.time if start is None else start
                        yield None if frame.time is None else frame.time - start, frame
                duration = (container.duration or 0) / av.time_base
                if 0 < reached < duration - max(3 / self.fps, 0.02 * duration):
                    raise InputError(self._damage(f"it should last {duration:.1f} s"))
        except av.FFmpegError as error:
            raise InputError(self._damage(error.strerror)) from None

    def _damage(self, reason: object) -> str:
        return (
            f"the video is cut short or damaged after {len(self.times)} frames ({reason}); "
            "copy or encode it again"
        )

    def _upright(self, frame: av.VideoFrame | pathlib.Path) -> Image.Image:
        if isinstance(frame, pathlib.Path):
            with located(frame.name):
                image = read_image(frame)
        else:
            pixels = frame.to_ndarray(format="rgb24")
            image = Image.fromarray(np.rot90(pixels, round(frame.rotation / 90)))
        if self.size not in ((0, 0), image.size):
            raise InputError(f"frame {len(self.times) - 1} is {image.size}, not {self.size}")
        return image
