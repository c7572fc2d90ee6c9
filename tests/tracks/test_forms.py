import os
import pickle

import numpy as np
import pytest

from tests.test_fuzz import refusals
from vrdjax.errors import InputError
from vrdjax.structures import Tracklet
from vrdjax.tracks.forms import TrackFile, Unstated, read_detections, save_tracklets

CSV = "frame,id,class,x1,y1,x2,y2,score\n0,7,dog,10.5,20,30,60,0.5\n2,7,dog,12,20,32,60,1\n"
SAME_TRACK = {
    "plain.csv": CSV,
    "excel.CSV": "\ufeffExport\r\n\r\n"
    + CSV.replace(",", ";").replace(".", ",").replace("\n", "\r\n;;;;;;;\r\n"),
    "supervision.csv": "x_min,y_min,x_max,y_max,class_id,"
    "confidence,tracker_id,class_name,frame_index\n"
    "12,20,32,60,16,1,7,dog,2\n10.5,20,30,60,16,0.5,7,dog,0\n1,1,5,5,0,0.2,,person,0\n",
    "ultralytics.csv": "name,class,confidence,box,track_id,Frame\n"
    "dog,16,0.5,\"{'x1': 10.5, 'y1': 20, 'x2': 30, 'y2': 60}\",7,0\n"
    "dog,16,1,\"{'x1': 12, 'y1': 20, 'x2': 32, 'y2': 60}\",7,2\n",
    "mot.txt": "1,7,10.5,20,19.5,40,0.5,dog,-1,-1\n3, 7, 12, 20, 20, 40, 1, dog, -1, -1",
    "spaces.txt": "1 7 10.5 20 19.5 40 0.5 dog\n\n3  7  12 20 20 40 1 dog\n",
}


def assert_is_the_track(tracks, category="dog"):
    (track,) = tracks
    assert (track.id, track.category, track.score) == (7, category, 0.75)
    assert track.frames.tolist() == [0, 2]
    assert track.boxes.tolist() == [[10.5, 20, 30, 60], [12, 20, 32, 60]]


@pytest.mark.parametrize("name", SAME_TRACK)
def test_text_forms(tmp_path, name):
    (tmp_path / name).write_bytes(SAME_TRACK[name].encode())
    assert_is_the_track(TrackFile(tmp_path)[name.partition(".")[0]])


def test_a_csv_may_hold_several_videos(tmp_path):
    (tmp_path / "t.csv").write_text("video,frame,id,x1,y1,x2,y2\na,0,1,0,0,5,5\nb,0,1,0,0,9,9\n")
    file = TrackFile(tmp_path / "t.csv", Unstated("cat"))
    assert {k: (t.category, t.boxes[0, 2]) for k, (t,) in file.items()} == {
        "a": ("cat", 5),
        "b": ("cat", 9),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CSV.replace("12,", "twelve,"), "line 3: x1 is 'twelve'"),
        (CSV.replace("12,", "99,"), "line 3: the box is inverted"),
        (CSV.replace("10.5", "10,5"), "line 2 has 9 cells"),
        (CSV.replace("2,7", "0,7"), "track 7: it has two boxes at frame 0"),
        (CSV.replace("class", "kind"), "give --class"),
        ("0,1,5,5,9,9\n", "line 1: frames in this form count from 1"),
        ("1,-1,5,5,9,9\n", "run `vrdjax track`"),
    ],
)
def test_mistakes_in_text(tmp_path, text, message):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=rf"t\.csv: .*{message}"):
        TrackFile(tmp_path / "t.csv")["t"]


@pytest.mark.parametrize("suffix", [".txt", ".json"])
def test_what_is_written_reads_back(tmp_path, suffix):
    boxes = np.array([[1, 2, 30.5, 40], [2, 3, 31.5, 41]])
    tracklets = [Tracklet(name, 4, boxes, 0.5, k) for k, name in enumerate(["person", "=a, b"])]
    save_tracklets(tmp_path / f"v{suffix}", {"v": tracklets})
    for ours, theirs in zip(TrackFile(tmp_path)["v"], tracklets, strict=True):
        assert (ours.category, ours.id, ours.score) == (theirs.category, theirs.id, 0.5)
        assert (ours.frames.tolist(), ours.boxes.tolist()) == ([4, 5], boxes.tolist())


def test_coco_results(tmp_path):
    (tmp_path / "d.json").write_text(
        '[{"image_id": 3, "category_id": 18, "bbox": [1, 2, 10, 20], "score": 0.5}]'
    )
    (found,) = read_detections(tmp_path / "d.json", Unstated())["d"]
    assert (found.frame, found.categories, found.boxes.tolist()) == (2, ["dog"], [[1, 2, 11, 22]])


def authors_rows(width, category=9):
    feature = [0.25] * width
    return [
        [0, 7, 10, 20, 20, 40, np.float32(0.5), category, 11, 20, 19, 40, *feature],
        [1, 7, 0, 0, 5, 5],
        np.array([2, 7, 12, 20, 20, 40, 1, category, 12, 20, 20, 40, *feature]),
        [2, 8, 0, 0, 5, 5, 0.1, 0, 0, 0, 5, 5, *feature],
    ]


@pytest.mark.parametrize(
    ("width", "order", "category"),
    [(0, None, "dog"), (1024, None, "dog"), (1024, "vidor", "cellphone"), (2048, None, "bicycle")],
)
def test_the_authors_files(tmp_path, width, order, category):
    np.save(tmp_path / "v.npy", np.array(authors_rows(width), object))
    tracks = TrackFile(tmp_path, Unstated(npy_classes=order))["v"]
    assert_is_the_track(tracks, category)
    assert tracks[0].appearance.shape == (2, width) if width else tracks[0].appearance is None


@pytest.mark.parametrize("dtype", [object, float])
def test_the_authors_files_with_rows_of_one_length(tmp_path, dtype):
    np.save(tmp_path / "v.npy", np.array(authors_rows(0)[::2], dtype))
    assert_is_the_track(TrackFile(tmp_path)["v"])


def test_a_hostile_pickle_runs_nothing(tmp_path):
    class Hostile:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    np.save(tmp_path / "v.npy", np.array([Hostile()], object))
    with pytest.raises(InputError, match=r"would call posix\.mkdir"):
        TrackFile(tmp_path / "v.npy")["v"]
    assert not (tmp_path / "ran").exists()
    pickle.loads(pickle.dumps(Hostile()))
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["plain.csv", "mot.txt", "v.npy"])
def test_fuzzed(tmp_path, name):
    if name in SAME_TRACK:
        (tmp_path / name).write_text(SAME_TRACK[name])
    else:
        np.save(tmp_path / name, np.array(authors_rows(1), object))
    assert refusals(tmp_path / name, lambda: dict(TrackFile(tmp_path / name))) > 100
