"""The ways in which people run the command on their videos."""

import csv

import pytest

import vrdjax
from tests.support import annotation, moving_square, run, save, write_video


@pytest.fixture
def videos(tmp_path, monkeypatch, square_detector):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("vrdjax.api.footage.load_detector", lambda *_: None)
    for name in ("a.mp4", "b.mp4", "later/a.mp4"):
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        write_video(tmp_path / "in" / name, [moving_square(k) for k in range(30)])
    return tmp_path / "in"


def table(path, *titles):
    with open(path) as file:
        return [tuple(row[title] for title in titles) for row in csv.DictReader(file)]


def test_a_folder_goes_on_past_a_damaged_file_and_resumes(videos, square_detector, capsys):
    good = (videos / "b.mp4").read_bytes()
    (videos / "b.mp4").write_bytes(good[:900])
    command = "predict", "--video", videos, "--threshold", 0.01, "--out", "r.csv"
    run(*command, status=2)
    assert "b.mp4" in capsys.readouterr().err
    assert set(table("r.csv", "video")) == {("a.mp4",), ("later/a.mp4",)}
    for_two = len(square_detector)
    (videos / "b.mp4").write_bytes(good)
    run(*command, "--overlay", "drawn", "--report", "r.html", "--tracks-out", "t.json")
    assert len(square_detector) == for_two * 3 // 2
    assert (
        len(set(table("r.csv", "video")))
        == len(list(videos.parent.glob("drawn/**/*.mp4.mp4"))) + 1
        == 3
    )
    assert not list(videos.parent.glob("*.tracklets"))


@pytest.mark.parametrize(
    ("saved", "more"),
    [
        ("t.json", []),
        ("t.csv", ["--video", "in/b.mp4", "--overlay", "o.mp4"]),
        ("t.txt", ["--video", "in/b.mp4"]),
    ],
)
def test_saved_tracks_give_the_same_relations_with_no_detection(
    videos, square_detector, saved, more
):
    run(
        "predict",
        "--video",
        "in/b.mp4",
        "--threshold",
        0.0,
        "--out",
        "a.csv",
        "--tracks-out",
        saved,
    )
    square_detector.clear()
    run(
        "predict",
        "--tracklets",
        saved,
        "--threshold",
        0.0,
        "--out",
        "b.csv",
        "--report",
        "b.html",
        *more,
    )
    titles = "subject_id", "subject", "predicate", "object_id", "begin_s", "end_s"
    assert sorted(table("a.csv", *titles)) == sorted(table("b.csv", *titles)) != []
    assert not square_detector


def test_hosts_share_the_videos_of_a_data_set(videos, square_detector):
    for name in "ab":
        small = annotation(name, 30) | {"width": 96, "height": 64}
        for boxes in small["trajectories"]:
            boxes[1]["bbox"] |= {"xmin": 70, "xmax": 80}
        save(videos.parent / "set" / "train" / f"{name}.json", small)
    options = {"annotations": "set", "videos": videos, "num_processes": 2}
    assert vrdjax.prepare("vidor", "records", process_id=1, **options) == {}
    for_one = len(square_detector)
    assert vrdjax.prepare("vidor", "records", process_id=0, **options) == {"train": 2}
    assert len(square_detector) == 2 * for_one > 0
