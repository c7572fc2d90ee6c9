import pytest

import vrdjax
from vrdjax.data.annotations import Annotations
from vrdjax.frontend.pipeline import load_detector
from vrdjax.frontend.video import VideoFrames
from vrdjax.geometry import iou


@pytest.mark.long
def test_detr_finds_the_seven_aircraft(vidvrd_zip):
    pytest.importorskip("transformers", reason="`make extras` installs the detector")
    video, source = (
        VideoFrames(vidvrd_zip.parent / "frames" / "ILSVRC2015_val_00007010"),
        Annotations(vidvrd_zip),
    )
    found = next(load_detector(vrdjax.FrontEnd.detector, 480)(video.frames()))
    for each in source.video(source.names_by_id("test")[video.id]).objects:
        best = (found.scores * (iou(found.boxes, each.boxes[0]) > 0.5)).argmax()
        assert found.probabilities[best]["airplane"] > 0.9
    assert found.appearance.shape == (100, 256)
