"""Images to an H.264 video."""

from collections.abc import Iterable
from fractions import Fraction
from typing import IO

import av
from PIL import Image

TICK = Fraction(1, 90_000)
BT709, LIMITED_RANGE = 1, 1  # in FFmpeg's enumerations


def encode(file: IO[bytes], frames: Iterable[tuple[float, Image.Image]], fps: float) -> None:
    """Each image comes with its time in seconds, so a variable rate is kept."""
    with av.open(file, "w", format="mp4") as container:
        rate, last = Fraction(fps).limit_denominator(1001), -1
        stream = container.add_stream(
            "libx264", rate, {"preset": "veryfast", "crf": "25", "g": "30"}
        )
        stream.pix_fmt, stream.time_base = "yuv420p", TICK
        codec = stream.codec_context
        codec.time_base, codec.color_range = TICK, LIMITED_RANGE
        codec.colorspace = codec.color_primaries = codec.color_trc = BT709
        converter = av.video.reformatter.VideoReformatter()
        for seconds, image in frames:
            if last < 0:  # the format needs even sides
                stream.width, stream.height = (side + side % 2 for side in image.size)
            frame = converter.reformat(
                av.VideoFrame.from_image(image),
                stream.width,
                stream.height,
                "yuv420p",
                dst_colorspace=BT709,
                dst_color_range=LIMITED_RANGE,
            )
            frame.pts = last = max(round(seconds / TICK), last + 1)
            frame.time_base = TICK
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
