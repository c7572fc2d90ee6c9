"""The frames of a video file or of a folder of images, one at a time, as a player shows them."""

import array
import pathlib
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TypeAlias

import av
import numpy as np
from PIL import Image

from vrdjax import limits
from vrdjax.errors import InputError, located
from vrdjax.geometry import Pixels
from vrdjax.io.files import PathLike
from vrdjax.io.media import counting_order, is_image, read_image
from vrdjax.structures import DEFAULT_FPS, Video

Stored: TypeAlias = av.VideoFrame | pathlib.Path

# FFmpeg's filters for each display matrix, by the signs of its upper left four entries.
ORIENTATIONS = {
    (-1, 0, 0, 1): [("hflip", "")],
    (1, 0, 0, -1): [("vflip", "")],
    (-1, 0, 0, -1): [("hflip", ""), ("vflip", "")],
    (0, 1, -1, 0): [("transpose", "clock")],
    (0, -1, 1, 0): [("transpose", "cclock")],
    (0, 1, 1, 0): [("transpose", "cclock_flip")],
    (0, -1, -1, 0): [("transpose", "clock_flip")],
}


class VideoFrames:
    """Pixels that are not square are made so, unless `stored_pixels`."""

    def __init__(
        self, path: PathLike, fps: float | None = None, stored_pixels: bool = False
    ) -> None:
        self.path = pathlib.Path(path).expanduser()
        self.path.stat()
        self.id = self.path.resolve().name if self.path.is_dir() else self.path.stem
        self.fps, self._given_fps, self._stored_pixels = fps or DEFAULT_FPS, fps, stored_pixels
        self.expected_count: int | None = None
        self._times: Sequence[float] = ()  # known once all the frames have been read
        self.size = 0, 0
        self._pixel_aspect = Fraction(1)
        self._filters: dict[tuple[object, ...], av.filter.Graph] = {}
        first = next(self.frames(), None)
        if first is None:
            raise InputError(f"{self.path} has no frames; expected a video or a folder of images")
        self.size = first[1].size

    def frames(self, every: int = 1) -> Iterator[tuple[int, Image.Image]]:
        """Every `every`-th frame with its number, and the last."""
        pending = None
        for number, frame in enumerate(self.stored()):
            pending = None if number % every == 0 else (number, frame)
            if pending is None:
                yield number, self.shown(frame)
        if pending:
            yield pending[0], self.shown(pending[1])

    def stored(self) -> Iterator[Stored]:
        """Each frame as it is stored, which is cheap. `shown` makes a picture of one."""
        times = array.array("d")
        with located(self.path):
            for time, frame in self._images() if self.path.is_dir() else self._decoded():
                limits.require_at_most(len(times) + 1, limits.FRAMES, "frames")
                if time is None or self._given_fps:
                    time = times[-1] + 1 / self.fps if times else 0
                times.append(time)
                yield frame
        self._times = array.array("d", sorted(times))  # an AVI's B-frames have theirs out of order

    def shown(self, frame: Stored) -> Image.Image:
        if isinstance(frame, pathlib.Path):
            with located(frame):
                image = read_image(frame)
        else:
            image = Image.fromarray(self._filtered(frame, "rgb24"))
        if self.size not in ((0, 0), image.size):
            where = frame if isinstance(frame, pathlib.Path) else self.path
            raise InputError(f"{where}: a frame is {image.size}, and the first is {self.size}")
        return image

    def grey(self, frame: Stored, scale: float) -> Pixels:
        """As `shown`, but smaller, and far cheaper."""
        if isinstance(frame, av.VideoFrame):
            return self._filtered(frame, "gray", scale)
        size = [max(round(side * scale), 1) for side in self.size]
        return np.asarray(
            self.shown(frame).convert("L").resize((size[0], size[1]), Image.Resampling.BOX)
        )

    def count(self) -> int:
        """The number of frames. They are all read, unless they have been."""
        return len(self._times) or sum(1 for _ in self.stored())

    def seconds(self, frame: int) -> float:
        """When a frame begins; for the frame count, when the video ends."""
        last = self.count() - 1
        return self._times[min(frame, last)] - self._times[0] + max(frame - last, 0) / self.fps

    def header(self) -> Video:
        """Its id, size, length and times, with no tracklets."""
        times = array.array("d", map(self.seconds, range(self.count() + 1)))
        return Video(self.id, *self.size, self.count(), fps=self.fps, times=times)

    def as_annotated(self, video: Video) -> "VideoFrames":
        """These frames at the annotation's size, which may count pixels as they are stored."""
        size = video.width, video.height
        frames = self if self.size == size else VideoFrames(self.path, self._given_fps, True)
        if frames.size != size:
            raise InputError(
                f"{self.path} is {self.size[0]}x{self.size[1]}, and its annotation says "
                f"{video.width}x{video.height}; use the video that was annotated"
            )
        if abs((count := frames.count()) - video.frame_count) > limits.SPARE_FRAMES:
            raise InputError(
                f"{self.path} has {count} frames, and its annotation says {video.frame_count}; "
                "use the video that was annotated, at the same frame rate"
            )
        return frames

    def _images(self) -> Iterator[tuple[None, pathlib.Path]]:
        files = sorted(filter(is_image, self.path.iterdir()), key=lambda f: counting_order(f.stem))
        self.expected_count = len(files)
        return ((None, file) for file in files)

    def _decoded(self) -> Iterator[tuple[float | None, av.VideoFrame]]:
        try:
            with _opened(self.path) as container:
                if not container.streams.video:
                    return
                stream, reached = container.streams.video[0], 0.0
                stream.thread_type = "AUTO"
                self.fps = self._given_fps or float(stream.average_rate or DEFAULT_FPS)
                self.expected_count = stream.frames or None
                self._pixel_aspect = Fraction(stream.sample_aspect_ratio or 1)
                for packet in container.demux():
                    if packet.pts is not None and packet.time_base:
                        end = (packet.pts + (packet.duration or 0)) * packet.time_base
                        reached = max(reached, float(end))
                    if packet.stream is stream and packet.is_corrupt:
                        raise InputError(self._damage("a packet is incomplete"))
                    for frame in stream.decode(packet) if packet.stream is stream else ():
                        yield frame.time, frame
                duration = (container.duration or 0) / av.time_base
                if 0 < reached < duration - max(3 / self.fps, 0.02 * duration):
                    raise InputError(self._damage(f"it should last {duration:.1f} s"))
        except av.FFmpegError as error:
            raise InputError(self._damage(error.strerror)) from None

    def _filtered(self, frame: av.VideoFrame, form: str, scale: float = 1) -> Pixels:
        key = form, scale, frame.width, frame.height, frame.format.name
        if key not in self._filters:
            self._filters[key] = self._display_filters(frame, form, scale)
        self._filters[key].vpush(frame)
        return np.array(self._filters[key].vpull().to_ndarray(), np.uint8)

    def _display_filters(self, frame: av.VideoFrame, form: str, scale: float) -> av.filter.Graph:
        width = frame.width if self._stored_pixels else round(frame.width * self._pixel_aspect)
        size = ":".join(str(max(round(side * scale), 1)) for side in (width, frame.height))
        filters = [("scale", size if scale == 1 else f"{size}:flags=area"), ("format", form)]
        if matrix := frame.side_data.get("DISPLAYMATRIX"):
            entries = memoryview(matrix).cast("i")
            a, b, c, d = (round(entries[k] / 2**16) for k in (0, 1, 3, 4))  # fixed point
            filters += ORIENTATIONS.get((a, b, c, d), [])
        graph = av.filter.Graph()
        graph.threads = 1
        source = graph.add_buffer(
            width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1)
        )
        steps = [graph.add(name, arguments or None) for name, arguments in filters]
        graph.link_nodes(source, *steps, graph.add("buffersink")).configure()
        return graph

    def _damage(self, reason: object) -> str:
        return f"the video is cut short or damaged ({reason}); copy or encode it again"


def _opened(path: pathlib.Path) -> av.container.InputContainer:
    local = {"protocol_whitelist": "file"}  # a playlist must not reach the network
    return av.open(f"file:{path}", options=local, metadata_errors="replace")
