import json
import os
import pickle
import tracemalloc

import numpy as np
import pytest

from tests.support import save, track
from tests.test_fuzz import refusals
from vrdjax.errors import InputError
from vrdjax.structures import Tracklet, Video
from vrdjax.tracks.forms import TrackSource, save_tracklets
from vrdjax.tracks.options import TrackOptions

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
SAME_TRACK |= {
    "commented.txt": "# made by a tracker\n# " + CSV.replace("\n2", "\n#1,7,dog,0,0,9,9,1\n2"),
    "savetxt.txt": "# frame id x1 y1 x2 y2 score class\n"
    "0.0e+00 7.000e+00 10.5 20 30 60 0.5 dog\n2.0e+00 7.000e+00 12 20 32 60 1 dog\n",
    "centres.csv": "frame,id,class,cx,cy,w,h,probability\n"
    "0,7.0,dog,20.25,40,19.5,40,0.5\n2,7,dog,22,40,20,40,1\n",
    "image_size.csv": "frame,id,name,class,left,top,width,height,w,h,conf,ignore\n"
    "0,7,Rex,dog,10.5,20,640,360,19.5,40,0.5,0\n2,7,Rex,dog,12,20,640,360,20,40,1,\n"
    "3,7,Rex,dog,12,20,640,360,20,40,1,true\n",
    "sink.json": json.dumps(
        [
            {
                "x_min": x,
                "y_min": 20,
                "x_max": far,
                "y_max": 60,
                "class_id": 16,
                "confidence": score,
            }
            | {"tracker_id": 7, "class_name": "dog", "frame_index": frame}
            for frame, x, far, score in [(0, 10.5, 30, 0.5), (2, 12, 32, 1)]
        ]
    ),
}


def read(path, size=None, **options):
    source = TrackSource(path, TrackOptions(**options))
    return {video: source.tracks(video, size) for video in source}


def assert_is_the_track(tracks, category="dog"):
    (track,) = tracks
    assert (track.id, track.category, track.score) == (7, category, 0.75)
    assert track.frames.tolist() == [0, 2]
    assert track.boxes.tolist() == [[10.5, 20, 30, 60], [12, 20, 32, 60]]


@pytest.mark.parametrize("name", SAME_TRACK)
def test_text_forms(tmp_path, name):
    (tmp_path / name).write_bytes(SAME_TRACK[name].encode())
    assert_is_the_track(read(tmp_path)[name.partition(".")[0]])


def test_a_csv_may_hold_several_videos(tmp_path):
    (tmp_path / "t.csv").write_text("video,frame,id,x1,y1,x2,y2\na,0,1,0,0,5,5\nb,0,1,0,0,9,9\n")
    file = TrackSource(tmp_path / "t.csv", TrackOptions("cat"))
    assert {k: (t.category, t.boxes[0, 2]) for k in file for t in file.tracks(k)} == {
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
        TrackSource(tmp_path / "t.csv").tracks("t")


@pytest.mark.parametrize("suffix", [".txt", ".json"])
def test_what_is_written_reads_back(tmp_path, suffix):
    boxes = np.array([[1, 2, 30.5, 40], [2, 3, 31.5, 41]])
    tracklets = [Tracklet(name, 4, boxes, 0.5, k) for k, name in enumerate(["person", "=a, b"])]
    save_tracklets(tmp_path / f"v{suffix}", [Video("v", 99, 99, 9, tuple(tracklets))])
    for ours, theirs in zip(TrackSource(tmp_path).tracks("v"), tracklets, strict=True):
        assert (ours.category, ours.id, ours.score) == (theirs.category, theirs.id, 0.5)
        assert (ours.frames.tolist(), ours.boxes.tolist()) == ([4, 5], boxes.tolist())


def test_coco_results(tmp_path):
    (tmp_path / "d.json").write_text(
        '[{"image_id": 3, "category_id": 18, "bbox": [1, 2, 10, 20], "score": 0.5}]'
    )
    (found,) = TrackSource(tmp_path / "d.json").detections("d", None, 0)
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
    tracks = TrackSource(tmp_path, TrackOptions(npy_classes=order)).tracks("v")
    assert_is_the_track(tracks, category)
    assert tracks[0].appearance.shape == (2, width) if width else tracks[0].appearance is None


@pytest.mark.parametrize("dtype", [object, float])
def test_the_authors_files_with_rows_of_one_length(tmp_path, dtype):
    np.save(tmp_path / "v.npy", np.array(authors_rows(0)[::2], dtype))
    assert_is_the_track(TrackSource(tmp_path).tracks("v"))


def test_a_hostile_pickle_runs_nothing(tmp_path):
    class Hostile:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    np.save(tmp_path / "v.npy", np.array([Hostile()], object))
    with pytest.raises(InputError, match=r"would call posix\.mkdir"):
        TrackSource(tmp_path / "v.npy").tracks("v")
    assert not (tmp_path / "ran").exists()
    pickle.loads(pickle.dumps(Hostile()))
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["plain.csv", "mot.txt", "v.npy"])
def test_fuzzed(tmp_path, name):
    if name in SAME_TRACK:
        (tmp_path / name).write_text(SAME_TRACK[name])
    else:
        np.save(tmp_path / name, np.array(authors_rows(1), object))
    assert refusals(tmp_path / name, lambda: read(tmp_path / name)) > 100


def names(path, **options):
    return [
        (each.id, each.category) for tracks in read(path, **options).values() for each in tracks
    ]


def saved(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    challenge = json.dumps({"v": [track("vélo", tid=7)]}, ensure_ascii=False)
    for name, text in [("t.csv", CSV.replace("dog", "vélo")), ("t.json", challenge)]:
        assert names(saved(tmp_path / name, text, encoding)) == [(7, "vélo")]


NUMBERED = "1,1,100,80,60,180,0.9,{},-1\n1,2,220,200,80,60,0.9,{},-1\n"


@pytest.mark.parametrize(
    ("numbers", "file", "text"),
    [
        ((0, 16), "coco80", None),
        ((1, 18), "coco91", None),
        ((0, 1), "mine.txt", "person\r\ndog\r\n\r\n"),
        ((1, 2), "mine.txt", "person\ndog"),
        ((1, 2), "data.yaml", "path: x\nnames: [cat, person, dog]"),
        ((5, 2), "data.yaml", "names:\n  2: dog\n  5: person"),
    ],
)
def test_class_numbers_need_names(tmp_path, numbers, file, text):
    path = saved(tmp_path / "t.txt", NUMBERED.format(*numbers))
    with pytest.raises(InputError, match=r"classes are numbers .* --class-names"):
        read(path)
    given = file if text is None else saved(tmp_path / file, text)
    assert names(path, class_names=given) == [(1, "person"), (2, "dog")]


def test_cvats_labels_beside_the_file_count_from_one(tmp_path):
    saved(tmp_path / "labels.txt", "person\ndog\ncat\n")
    saved(tmp_path / "gt.txt", NUMBERED.format(1, 2))
    assert names(tmp_path) == [(1, "person"), (2, "dog")]


def test_mot_truth_skips_what_is_flagged_and_a_world_position_is_no_class(tmp_path):
    truth = "1,1,100,80,60,180,1,1,1\n1,2,400,150,200,110,0,3,1\n"
    world = "1,1,100,80,60,180,1,4.15,7.3,0\n1,2,400,150,200,110,0,3,1,0\n"
    for text in (truth, world):
        assert names(saved(tmp_path / "gt.txt", text)) == [(1, "person")]


def test_our_mot_text_is_all_numbers(tmp_path):
    tracklets = [Tracklet(name, 0, np.array([[1, 2, 30, 40]]), 0.5, 1) for name in ("dog", "okapi")]
    save_tracklets(tmp_path / "v.txt", [Video("v", 99, 99, 9, tuple(tracklets))])
    assert np.loadtxt(tmp_path / "v.txt", delimiter=",")[:, 7].tolist() == [16, 80]
    with pytest.raises(InputError, match=r"other names|no class 80"):
        read(tmp_path / "v.txt", class_names="coco91")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([(0, "person", 0), (0, "dog", 90), (1, "person", 0)], ["person", "dog"]),
        ([(0, "person", 0), (1, "person", 0), (9, "dog", 90)], ["person", "dog"]),
        ([(0, "car", 0), (1, "car", 1), (2, "truck", 2)], ["car"]),
        ([(0, "car", 0), (1, "truck", 50), (2, "car", 100)], ["car"]),
    ],
)
def test_one_id_in_two_classes_is_two_objects_unless_the_detector_wavers(tmp_path, rows, expected):
    lines = [f"{frame},1,{name},{x},0,{x + 40},40" for frame, name, x in rows]
    path = saved(tmp_path / "t.csv", "\n".join(["frame,id,class,x1,y1,x2,y2", *lines]))
    assert names(path) == [(1, name) for name in expected]


def test_ids_are_the_files_own(tmp_path):
    path = save(tmp_path / "t.json", [track(tid=each) for each in ("5", 7.0, "rex", 0, None)])
    assert [number for number, _ in names(path)] == [5, 7, "rex", 0, 1]
    assert names(saved(tmp_path / "t.csv", CSV.replace(",7,", ",007,"))) == [("007", "dog")]


def test_a_video_may_be_named_with_a_hash_and_unused_columns_are_named(tmp_path, capsys):
    text = (
        "clip,frame,id,class,x1,y1,x2,y2,speed\n# a note\n#1,0,1,dog,0,0,5,5,2\nb,0,1,dog,0,0,5,5,2"
    )
    assert list(read(saved(tmp_path / "t.csv", text))) == ["#1", "b"]
    assert "did not use the columns speed" in capsys.readouterr().err


def test_boxes_are_checked_against_the_size(tmp_path):
    path = saved(tmp_path / "t.csv", CSV)
    assert read(path, size=(25, 50))["t"]  # they cross the edge
    with pytest.raises(InputError, match="reach x = 32 and y = 60, far outside the size 10x20"):
        read(path, size=(10, 20))


def test_scores_must_be_probabilities(tmp_path):
    path = saved(tmp_path / "t.csv", CSV.replace(",0.5\n", ",50\n").replace(",1\n", ",100\n"))
    with pytest.raises(InputError, match=r"from 50 to 100.*--scores percent"):
        read(path)
    assert_is_the_track(read(path, scores="percent")["t"])


def test_ultralytics_folder_of_labels(tmp_path):
    for frame, x, width, score in [(1, 20.25, 19.5, 0.5), (3, 22, 20, 1)]:
        row = f"16 {x / 128} 0.625 {width / 128} 0.625 {score} 7\n"
        saved(tmp_path / "labels" / f"park_{frame}.txt", row)
    assert_is_the_track(read(tmp_path, (128, 64), class_names="coco80")["park"])
    with pytest.raises(InputError, match="give --size"):
        read(tmp_path, class_names="coco80")


def test_cvats_xml(tmp_path):
    boxes = "".join(
        f'<box frame="{k}" outside="{int(k == 3)}" xtl="1.5" ytl="2" xbr="30" ybr="40"/>'
        for k in (1, 2, 3)
    )
    meta = (
        "<original_size><width>64</width><height>48</height></original_size><source>a.mp4</source>"
    )
    text = (
        f'<annotations><meta>{meta}</meta><track id="4" label="dog">{boxes}</track></annotations>'
    )
    ((found,),) = read(saved(tmp_path / "annotations.xml", text), (64, 48)).values()
    assert (found.id, found.frames.tolist(), found.boxes[0].tolist()) == (
        4,
        [1, 2],
        [1.5, 2, 30, 40],
    )
    with pytest.raises(InputError, match="video a: it is for pictures of 64x48"):
        read(tmp_path, (128, 96))


def test_coco_results_with_named_images_and_the_80_classes(tmp_path):
    box = {"category_id": 0, "bbox": [1, 2, 10, 20]}
    path = save(tmp_path / "d.json", [box | {"image_id": f"shot_{k:03}"} for k in (1, 10)])
    with pytest.raises(InputError, match="has no class 0; give --class-names coco80"):
        TrackSource(path)
    found = TrackSource(path, TrackOptions(class_names="coco80")).detections("d", None, 0)
    assert [(each.frame, each.categories) for each in found] == [(0, ["person"]), (9, ["person"])]


def test_the_authors_files_by_their_released_names_and_folders(tmp_path):
    rows = np.array([*authors_rows(0), [3, 7, 0, 0, 5, 5, 0, -1, 0, 0, 0, 0]], object)
    for name in ("train_part01/0000_2401075277", "val/ILSVRC2015_train_00884000_myFaster18"):
        (tmp_path / name).parent.mkdir()
        np.save(tmp_path / f"{name}.npy", rows)
    found = read(tmp_path)
    assert list(found) == ["2401075277", "ILSVRC2015_train_00884000"]
    assert_is_the_track(found["2401075277"])


def test_a_huge_cell_costs_its_own_length(tmp_path):
    rows = "".join(f"{k},1,dog,0,0,5,5,1\n" for k in range(3, 20_000))
    path = saved(tmp_path / "t.csv", CSV.replace("dog", "d" * 100_000, 1) + rows)
    tracemalloc.start()
    with pytest.raises(InputError, match="100,000 characters"):
        read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6


@pytest.mark.parametrize("cell", ["\N{MINUS SIGN}1", "(1)", "1-"])
def test_a_spreadsheets_negative_number_is_no_class(tmp_path, cell):
    (tmp_path / "v.txt").write_text(f"1,7,10,20,19,40,0.5,{cell},-1,-1\n", "utf-8")
    with pytest.raises(InputError, match="plain number"):
        TrackSource(tmp_path / "v.txt")
