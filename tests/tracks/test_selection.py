import pytest

from tests.support import save, track
from vrdjax.errors import InputError
from vrdjax.tasks.relation.data.assignment import assign
from vrdjax.tracks.forms import TrackSource
from vrdjax.tracks.selection import TrackFilter, filled


def read(tmp_path, *entries):
    return TrackSource(save(tmp_path / "clip.json", entries)).tracks("clip")


def test_frame_keys_may_be_padded_and_unordered(tmp_path):
    entry = track() | {"trajectory": {"010": [3, 3, 9, 9], "002": [1, 1, 5, 5]}, "extra": None}
    (found,) = read(tmp_path, entry)
    assert (found.frames.tolist(), found.boxes[:, 0].tolist()) == ([2, 10], [1, 3])


@pytest.mark.parametrize(
    ("trajectory", "message"),
    [
        ({"first": [1, 1, 5, 5]}, "frame numbers"),
        ({"-1": [1, 1, 5, 5]}, "frame numbers"),
        ({"1": [1, 1, 5, 5], "01": [1, 1, 5, 5]}, "two boxes at frame 1"),
        ({"1": [0.1, 0.1, 0.5, 0.5]}, "between 0 and 1"),
    ],
)
def test_mistakes(tmp_path, trajectory, message):
    with pytest.raises(InputError, match=f"video clip: entry 1: .*{message}"):
        read(tmp_path, track(), track(trajectory=trajectory))


def test_the_filter_keeps_the_best_of_the_long_and_sure(tmp_path):
    scores = [0.5, 0.3, 0.9, 0.6]
    tracks = read(tmp_path, *(track(score=s) for s in scores), track(frames=[0, 9], score=1))
    assert [each.score for each in TrackFilter(3, 0.4, 2)(tracks)] == [0.9, 0.6]


def test_huge_gaps_are_refused_before_they_are_filled(tmp_path):
    sparse = track(trajectory={"0": [1, 1, 5, 5], "999999": [1, 1, 5, 5]})
    with pytest.raises(InputError, match="boxes is over the limit"):
        filled(read(tmp_path, *[sparse] * 200), 30, max_gap=1e9)


def test_assignment_by_viou_falls_back_on_the_best_overlap(tmp_path):
    objects = filled(read(tmp_path, track(x=0), track(x=100), track(x=200)), 30)
    near = [track("cat", 1), track(x=2), track(x=12), track(x=115), track(x=118)]
    stretch = assign(objects, filled(read(tmp_path, *near), 30), (0, 6))
    assert stretch.assigned == ((0, 0), (0, 1), (1, 3))


@pytest.mark.parametrize(("fps", "spans"), [(30, [(0, 52), (200, 202)]), (100, [(0, 202)])])
def test_a_long_gap_ends_a_tracklet_and_the_id_is_kept(tmp_path, fps, spans):
    found = filled(read(tmp_path, track(frames=[0, 1, 50, 51, 200, 201], tid="rex")), fps)
    assert [(each.id, each.span) for each in found] == [("rex", span) for span in spans]
