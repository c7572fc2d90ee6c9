"""VidOR, or any labels in its layout that cover the whole of each video."""

from vrdjax.data_prep.annotated import DataSet

from vrdjax.geometry import Span
from vrdjax.structures import Video
from vrdjax.tracks.selection import TrackFilter

TRACK_FILTER = TrackFilter(min_detections=15, min_score=0.4, best=180)


def labelled(video: Video) -> list[Span]:
    return [(0, video.frame_count)]


prepare = DataSet("vidor", TRACK_FILTER, labelled).prepare
