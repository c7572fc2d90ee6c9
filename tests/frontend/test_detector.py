import pytest
from PIL import Image

import vrdjax
from tests.support import moving_square, save
from vrdjax.frontend.pipeline import load_detector
from vrdjax.geometry import iou
from vrdjax.io.video import VideoFrames
from vrdjax.tasks.relation.data.annotations import Annotations


@pytest.mark.long
def test_detr_finds_the_seven_aircraft(vidvrd_zip):
    pytest.importorskip("transformers", reason="`make extras` installs the detector")
    video, source = (
        VideoFrames(vidvrd_zip.parent / "frames" / "ILSVRC2015_val_00007010"),
        Annotations(vidvrd_zip),
    )
    found = next(load_detector(vrdjax.FrontEnd.detector, 480)(video.frames()))
    for each in source.video(source.files_by_id("test")[video.id]).objects:
        best = (found.scores * (iou(found.boxes, each.boxes[0]) > 0.5)).argmax()
        assert found.probabilities[best]["airplane"] > 0.9
    assert found.appearance.shape == (100, 256)


@pytest.mark.parametrize("family", ["Yolos", "ConditionalDetr"])
def test_other_families_of_detector_run(tmp_path, family):
    """With random weights. One has a background class, and the other has sigmoids."""
    transformers = pytest.importorskip("transformers", reason="`make extras` installs the detector")
    backbone = {
        "model_type": "resnet",
        "depths": [1] * 4,
        "hidden_sizes": [8] * 4,
        "out_indices": [4],
    }
    settings = {
        "Yolos": {"hidden_size": 24, "num_hidden_layers": 1, "intermediate_size": 8},
        "ConditionalDetr": {"backbone_config": backbone, "encoder_layers": 1, "decoder_layers": 1},
    }[family]
    config = getattr(transformers, f"{family}Config")(id2label={0: "dog", 1: "cat"}, **settings)
    transformers.AutoModelForObjectDetection.from_config(config).save_pretrained(tmp_path)
    save(tmp_path / "preprocessor_config.json", {"image_processor_type": f"{family}ImageProcessor"})

    (found,) = load_detector(str(tmp_path), 64)([(7, Image.fromarray(moving_square(0)))])
    assert found.frame == 7
    assert len(found.boxes) == len(found.appearance) == len(found.scores) >= 100
    assert set(found.categories) <= {"dog", "cat"}
    assert 1 < found.boxes[:, 2].max() <= 96
