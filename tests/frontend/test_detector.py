from unittest import mock

import numpy as np
import pytest
from PIL import Image

import vrdjax
from tests.support import NETWORKS, moving_square, save
from vrdjax.frontend import flax_detector
from vrdjax.frontend.pipeline import load_detector
from vrdjax.geometry import iou
from vrdjax.io.video import VideoFrames
from vrdjax.tasks.relation.data.annotations import Annotations


@pytest.mark.long
def test_detr_finds_the_seven_aircraft(vidvrd_zip):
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


def test_a_tiny_detr_equals_transformers():
    arrays = list(np.load(NETWORKS / "detr" / "truth.npz").values())
    for pixels, expected in zip(arrays[::2], arrays[1::2], strict=True):
        assert expected.std(axis=0).mean() > 0.002
        np.testing.assert_allclose(
            outputs(NETWORKS / "detr", pixels, "float32"), expected, atol=1e-5
        )


@pytest.mark.long
def test_the_published_detr_equals_transformers(vidvrd_zip):
    """In bfloat16, sure boxes stay within two pixels."""
    transformers = pytest.importorskip("transformers", reason="`make extras` installs it")
    from tests.nn.pretrained.make_samples import detected

    name, frames = (
        vrdjax.FrontEnd.detector,
        vidvrd_zip.parent / "frames" / "ILSVRC2015_val_00007010",
    )
    pixels = np.asarray(next(VideoFrames(frames).frames())[1].resize((852, 480)))
    expected = detected(
        transformers.AutoModelForObjectDetection.from_pretrained(name), pixels, name
    )
    np.testing.assert_allclose(outputs(name, pixels, "float32"), expected, atol=2e-3)
    errors = (outputs(name, pixels, "bfloat16") - expected)[expected[:, 4:].max(axis=1) > 0.9, :4]
    assert np.abs(errors * [852, 480, 852, 480]).max() < 2


def outputs(name, pixels, dtype):
    with mock.patch("vrdjax.frontend.flax_detector.product_dtype", lambda: dtype):
        network = flax_detector.load(str(name), min(pixels.shape[:2]))
    return np.hstack(network([Image.fromarray(pixels)])[0][:2])
