"""ImageNet-VidVRD, or any labels in its layout that cover only parts of each video."""

from vrdjax.data_prep.annotated import DataSet

from vrdjax.geometry import Span, merge_spans
from vrdjax.structures import Video
from vrdjax.tracks.selection import TrackFilter

TRACK_FILTER = TrackFilter(min_detections=5, best=50)


def labelled(video: Video) -> list[Span]:
    """Frames with no relation at all were not labelled: they are unknown, not negative."""
    return merge_spans((each.begin, each.end) for each in video.relations)


prepare = DataSet("vidvrd", TRACK_FILTER, labelled).prepare
