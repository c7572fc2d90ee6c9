import numpy as np

from vrdjax.geometry import merge_spans
from vrdjax.structures import Relation, Tracklet, Video
from vrdjax.tasks.relation.queries.segments import joined, segments_of
from vrdjax.tracks.selection import TrackFilter


def still(name, begin, length, score=1.0):
    return Tracklet(name, begin, np.tile([10.0, 10, 50, 50], (length, 1)), score)


def test_a_long_video_is_judged_in_segments_and_rejoined():
    dog, cat, faint = (
        still("dog", 0, 9000),
        still("cat", 1000, 3000, 0.9),
        still("cat", 1000, 3000, 0.1),
    )
    segments = segments_of(Video("v", 99, 99, 9000, (dog, faint, cat)), TrackFilter(best=2), 200)
    assert {each.video.frame_count for each in segments} == {900}
    found = []
    for each in segments:
        first, *others = each.video.tracklets
        found += each.in_whole(
            Relation(first, "chase", other, *other.span, 0.5) for other in others
        )
    (one,) = joined(found, {each.begin for each in segments})
    assert (one.subject, one.object, one.begin, one.end, one.score) == (dog, cat, 1000, 4000, 0.5)


def test_more_tracklets_than_the_model_takes_leave_no_time_blank():
    pairs = tuple(still(name, 10 * k, 10) for k in range(60) for name in ("dog", "ball"))
    segments = segments_of(Video("v", 99, 99, 600, pairs), TrackFilter(best=50), 200)
    assert max(len(each.video.tracklets) for each in segments) <= 50
    assert merge_spans(t.span for each in segments for t in each.wholes.values()) == [(0, 600)]
