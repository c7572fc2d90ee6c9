import av
import numpy as np
import pytest
from PIL import Image

from tests.support import moving_square, write_video
from vrdjax.errors import InputError
from vrdjax.io.video import VideoFrames
from vrdjax.io.video_writer import encode
from vrdjax.structures import Video

FRAMES = [moving_square(k) for k in range(12)]


def test_rotation_metadata_is_applied(tmp_path):
    video = VideoFrames(write_video(tmp_path / "v.mp4", FRAMES, rotation=90))  # anticlockwise
    assert video.size == (64, 96)
    np.testing.assert_allclose(next(video.frames())[1], np.rot90(FRAMES[0]), atol=30)


def test_a_variable_rate_gives_each_frame_its_own_time(tmp_path):
    video = VideoFrames(write_video(tmp_path / "v.mp4", FRAMES[:4], ticks=[0, 1, 9, 10]))
    assert [number for number, _ in video.frames(every=2)] == [0, 2, 3]
    assert [video.seconds(k) for k in range(4)] == pytest.approx([0, 0.1, 0.9, 1])


def test_a_folder_is_read_in_counting_order(tmp_path):
    for k, pixels in enumerate(FRAMES):
        Image.fromarray(pixels).save(tmp_path / f"frame{k}.PNG")
    (tmp_path / "notes.txt").touch()
    video = VideoFrames(tmp_path, fps=4)
    assert [image.getbbox()[0] for _, image in video.frames()] == list(range(4, 16))
    assert video.seconds(12) == 3


@pytest.mark.parametrize(
    ("name", "options"),
    [("v.mp4", {}), ("v.mp4", {"movflags": "faststart"}), ("v.mkv", {}), ("v.avi", {})],
)
def test_a_truncated_video_is_refused(tmp_path, name, options):
    noise = list(np.random.default_rng(0).integers(0, 255, (30, 64, 96, 3), np.uint8))
    path = write_video(tmp_path / name, noise, options=options)
    assert len(list(VideoFrames(path).frames())) == 30
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=f"{name}: the video is cut short"):
        list(VideoFrames(path).frames())


def pictures(path):
    return [np.asarray(image) for _, image in VideoFrames(path).frames()]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_mirrored_display_matrix_is_applied(tmp_path, rotation):
    path = write_video(tmp_path / "v.mp4", FRAMES[:2], rotation=rotation, mirrored=True)
    expected = np.rot90(FRAMES[0], rotation // 90)[:, ::-1]
    np.testing.assert_allclose(pictures(path)[0], expected, atol=30)


def test_an_avi_with_b_frames_and_a_title_that_is_not_utf8(tmp_path):
    with av.open(str(tmp_path / "v.avi"), "w") as container:
        container.metadata["title"] = "cafe!"
        stream = container.add_stream(
            "libx264", 10, {"bf": "3", "b_strategy": "0"}, width=96, height=64
        )
        for pixels in [*FRAMES, None]:
            container.mux(
                stream.encode(None if pixels is None else av.VideoFrame.from_ndarray(pixels))
            )
    (tmp_path / "v.avi").write_bytes(
        (tmp_path / "v.avi").read_bytes().replace(b"cafe!", b"caf\xe9!")
    )
    video = VideoFrames(tmp_path / "v.avi")
    assert [video.seconds(k) for k in range(13)] == pytest.approx(np.arange(13) / 10)


def test_pixels_that_are_not_square_are_shown_square_unless_annotated_as_stored(tmp_path):
    video = VideoFrames(write_video(tmp_path / "v.mp4", FRAMES, pixel_aspect=2))
    assert video.size == (192, 64)
    assert video.as_annotated(Video("v", 96, 64, 12)).size == (96, 64)
    with pytest.raises(InputError, match="is 192x64, and its annotation says 48x32"):
        video.as_annotated(Video("v", 48, 32, 12))
    with pytest.raises(InputError, match="has 12 frames, and its annotation says 24"):
        video.as_annotated(Video("v", 192, 64, 24))


def test_sixteen_bits_are_scaled_and_not_clipped(tmp_path):
    Image.fromarray(np.full((4, 4), 100 * 257, np.uint16)).save(tmp_path / "1.png")
    assert (pictures(tmp_path)[0] == 100).all()


def test_what_is_written_says_its_colours_and_keeps_them(tmp_path):
    with (tmp_path / "v.mp4").open("wb") as file:
        encode(file, [(0, Image.new("RGB", (64, 64), (20, 200, 60)))], 10)
    with av.open(str(tmp_path / "v.mp4")) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.colorspace, codec.color_primaries, codec.color_range) == (1, 1, 1)  # BT.709
    np.testing.assert_allclose(pictures(tmp_path / "v.mp4")[0][32, 32], (20, 200, 60), atol=4)
