"""From pictures to tracks, with a stand-in for the detector."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

import vrdjax
from tests.support import write_video
from vrdjax.frontend.repair import repaired, without_duplicates
from vrdjax.frontend.sampling import keyframes
from vrdjax.geometry import iou
from vrdjax.io.video import VideoFrames
from vrdjax.structures import Detections, Tracklet


def texture(seed, shape):
    noise = gaussian_filter(np.random.default_rng(seed).normal(size=shape), 2)
    return (128 + 40 * noise / noise.std()).clip(0, 255).astype(np.uint8)


def filmed(path, pictures):
    return VideoFrames(write_video(path, [np.dstack([each] * 3) for each in pictures]))


def knowing(monkeypatch, box_at):
    def detect(frames):
        return (Detections(k, np.array([box_at(k)], float), np.ones(1), ["dog"]) for k, _ in frames)

    monkeypatch.setattr("vrdjax.frontend.pipeline.load_detector", lambda *_: detect)


@pytest.mark.parametrize("pan", [0, 3])
def test_boxes_follow_a_curved_path_between_detections(tmp_path, monkeypatch, pan):
    def box_at(k):
        x, y = 30 + 4 * k, round(60 + 25 * np.sin(k * np.pi / 10))
        return x, y, x + 30, y + 30

    world, pictures = texture(0, (160, 400)), []
    for k in range(31):
        left, top, right, bottom = box_at(k)
        pictures.append(world[:, pan * k : pan * k + 240].copy())
        pictures[-1][top:bottom, left:right] = texture(1, (30, 30)) // 2
    knowing(monkeypatch, box_at)
    (track,) = (
        vrdjax.FrontEnd(every=10).find_tracklets(filmed(tmp_path / "v.mp4", pictures)).tracklets
    )
    assert iou(track.boxes, np.array([box_at(k) for k in range(31)])).min() > 0.8


def test_a_cut_ends_every_track(tmp_path, monkeypatch):
    video = filmed(tmp_path / "v.mp4", [texture(int(k >= 17), (96, 128)) for k in range(40)])
    knowing(monkeypatch, lambda _: (10, 10, 50, 50))
    assert [each.span for each in vrdjax.FrontEnd().find_tracklets(video).tracklets] == [
        (0, 17),
        (17, 40),
    ]


def test_detections_go_by_the_second_and_to_where_the_picture_changes(tmp_path):
    world = texture(0, (96, 400))
    moving = filmed(tmp_path / "a.mp4", [world[:, 2 * k : 2 * k + 128] for k in range(101)])
    still = filmed(tmp_path / "b.mp4", [world[:, :128]] * 101)
    assert [each.number for each in keyframes(moving, 2)] == list(range(0, 101, 5))
    assert [each.number for each in keyframes(still, 2)] == list(range(0, 101, 25))


def test_duplicates_go_and_pieces_join():
    boxes = np.array([[0, 0, 50, 50], [2, 2, 50, 50], [0, 0, 50, 30]], float)
    kept = without_duplicates(Detections(0, boxes, np.array([0.8, 0.9, 0.7]), ["dog"] * 3))
    assert kept.scores.tolist() == [0.9, 0.7]
    path = boxes[0] + np.arange(60)[:, None] * [3, 0, 3, 0]
    pieces = [
        Tracklet("dog", 0, path[:20]),
        Tracklet("dog", 35, path[35:]),
        Tracklet("cat", 25, path[25:]),
    ]
    dog, cat = repaired(pieces, 30)
    np.testing.assert_allclose(dog.boxes, path)
    assert cat.span == (25, 60)
    assert len(repaired(pieces, 30, cuts=[25])) == 3


def test_a_part_of_an_object_is_no_second_object_but_a_child_before_an_adult_is():
    def person(box, frames):
        return Tracklet("person", 0, np.tile(np.array(box, float), (frames, 1)))

    adult = person([100, 0, 200, 300], 60)
    assert len(repaired([adult, person([102, 3, 198, 120], 20)], 30)) == 1
    assert len(repaired([adult, person([120, 150, 180, 300], 20)], 30)) == 2
