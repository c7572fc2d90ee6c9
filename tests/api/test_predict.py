"""From a video, with a stand-in for the detector."""

import json
import subprocess
import sys

import numpy as np
import pytest

import vrdjax
from tests.support import annotation, moving_square, run, save, write_video
from vrdjax.errors import InputError
from vrdjax.io.video import VideoFrames
from vrdjax.records.folder import Records
from vrdjax.tasks.relation.data.records import video_from_example


@pytest.fixture
def clip(tmp_path):
    (tmp_path / "videos").mkdir()
    return write_video(
        tmp_path / "videos" / "clip.mp4", [moving_square(k, (128, 64)) for k in range(40)]
    )


def test_one_command_from_video_to_relations(tmp_path, clip, square_detector, capsys):
    out, overlay = tmp_path / "out.json", tmp_path / "out.mp4"
    run("predict", "--model", "vidvrd-boxes", "--video", clip, "--out", out, "--overlay", overlay)
    printed = capsys.readouterr()
    assert "0.0 to    4.0 s  dog #1 " in printed.out
    assert "giraffe (1)" in printed.err
    relations = json.loads(out.read_text())["results"]["clip"]
    assert ["dog", "larger", "ball"] in [each["triplet"] for each in relations[:10]]
    drawn = [np.asarray(image) for _, image in VideoFrames(overlay).frames()]
    assert len(drawn) == 40
    assert np.ptp(drawn[20].astype(int), axis=-1).max() > 100  # colour, in a grey video


def test_no_objects_is_an_empty_result(tmp_path, square_detector):
    dark = write_video(tmp_path / "dark.mp4", [0 * moving_square(0)] * 5)
    assert vrdjax.predict_video(dark, tmp_path / "out.json").relations == []
    assert json.loads((tmp_path / "out.json").read_text())["results"] == {"dark": []}


def test_a_missing_extra_is_named(tmp_path, clip):
    script = (
        "import sys; sys.modules['torch'] = None; from vrdjax.commands import main; exit(main())"
    )
    other = save(tmp_path / "other" / "config.json", {"model_type": "yolos"}).parent
    command = [sys.executable, "-c", script, "track", "--video", clip, "--detector", other]
    command += ["--out", tmp_path / "t.txt"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, "detector extra" in result.stderr) == (2, True)


@pytest.mark.parametrize("suffix", [".txt", ".json"])
def test_the_trackers_output_feeds_predict(tmp_path, clip, square_detector, suffix):
    vrdjax.track(tmp_path / f"clip{suffix}", video=clip)
    relations = vrdjax.load().predict(tmp_path / f"clip{suffix}", size=(128, 64), predicates="left")
    assert ("dog", "left", "sports ball") in {each.triplet for each in relations}


@pytest.mark.parametrize(("annotated", "count"), [(False, 3), (True, 2)])
def test_preparing_from_videos_resumes(tmp_path, clip, square_detector, annotated, count):
    for name in ("clip", "later"):
        save(
            tmp_path / "set" / "train" / f"{name}.json",
            annotation(name) | {"width": 128, "height": 64, "frame_count": 40},
        )
    options = {
        "annotations": tmp_path / "set",
        "videos": clip.parent,
        "annotated_tracks": annotated,
    }
    clip.with_stem("later").write_bytes(b"not yet copied")
    with pytest.raises(InputError, match=r"later\.mp4"):
        vrdjax.prepare("vidvrd", tmp_path / "out", **options)
    first_video = len(square_detector)
    clip.with_stem("later").write_bytes(clip.read_bytes())
    assert vrdjax.prepare("vidvrd", tmp_path / "out", **options) == {"train": 2}
    assert len(square_detector) == 2 * first_video

    records = Records(tmp_path / "out")
    video = video_from_example(records.read(records.addresses("train")[0]))
    assert (len(video.tracklets), video.tracklets[0].category) == (count, "dog")
    assert (video.tracklets[0].appearance == [1, 0, 0, 0]).all()
