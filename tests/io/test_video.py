import numpy as np
import pytest
from PIL import Image

from tests.support import moving_square, write_video
from vrdjax.errors import InputError
from vrdjax.io.video import VideoFrames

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
