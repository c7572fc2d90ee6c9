import motmetrics
import numpy as np

import vrdjax
from vrdjax.frontend.deepsort import track
from vrdjax.structures import Detections


def seen(frame, xs, looks=None, names=None):
    boxes = np.array([[x, 0, x + 40, 100] for x in xs], float).reshape(-1, 4)
    features = None if looks is None else np.eye(2)[looks]
    return Detections(frame, boxes, np.full(len(xs), 0.9), names or ["dog"] * len(xs), features)


def test_tud_campus_beats_sort(tmp_path, real_data, monkeypatch):
    monkeypatch.setattr(np, "asfarray", lambda x: np.asarray(x, float), raising=False)
    folder = real_data / "mot" / "TUD-Campus"
    vrdjax.track(tmp_path / "out.txt", detections=folder / "det" / "det.txt")
    truth, ours = map(motmetrics.io.loadtxt, (folder / "gt" / "gt.txt", tmp_path / "out.txt"))
    matched = motmetrics.utils.compare_to_groundtruth(truth, ours, "iou", distth=0.5)
    assert (
        motmetrics.metrics.create().compute(matched, metrics=["mota"]).mota[0] > 0.74
    )  # SORT has 0.627


def test_appearance_keeps_identities_that_motion_would_swap():
    def frames(with_looks):
        for k in [*range(10), *range(20, 30)]:  # unseen in between, they change places
            yield seen(k, [100, 110], ([0, 1] if k < 10 else [1, 0]) if with_looks else None)

    ends = [[round(t.boxes[-1, 0]) for t in track(frames(looks))] for looks in (False, True)]
    assert ends == [[100, 110], [110, 100]]


def test_an_expiring_track_leaves_the_others_their_own_data():
    frames = [seen(k, [0, 200], [0, 1], ["cat", "dog"]) for k in range(5)]
    frames += [seen(k, [200], [1]) for k in range(5, 60)]
    cat, dog = track(frames)
    assert (cat.category, cat.span, dog.category, dog.span) == ("cat", (0, 5), "dog", (0, 60))
    assert (dog.appearance == [0, 1]).all()
    np.testing.assert_allclose(dog.boxes[:, 0], 200)


def test_skipped_frames_are_filled_and_a_lone_detection_is_dropped():
    (found,) = track(seen(k, [2 * k, 900] if k == 20 else [2 * k]) for k in range(0, 51, 5))
    np.testing.assert_allclose(found.boxes[:, 0], 2 * np.arange(51), atol=1)


def test_an_object_that_returns_much_later_is_another():
    frames = [seen(k, [50]) for k in [*range(5), *range(500, 505)]]
    assert [each.span for each in track(frames)] == [(0, 5), (500, 505)]
