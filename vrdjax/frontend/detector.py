"""Any Hugging Face object detector. This is the only module that needs PyTorch."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from PIL import Image

from vrdjax.errors import InputError
from vrdjax.geometry import Floats
from vrdjax.structures import Detections

try:
    import torch
    import transformers
except ImportError as error:
    raise InputError(
        f"detecting objects needs {error.name}, from the detector extra; "
        "in the checkout, run `make extras` or `pip install '.[detector]'`"
    ) from None

LEAST_PROBABILITY = 0.01  # of a class that is worth keeping

# From timm's names for a ResNet's weights to those of transformers' own ResNet.
RESNET_NAMES = {
    r"model\.conv1\.": "model.embedder.embedder.convolution.",
    r"model\.bn1\.": "model.embedder.embedder.normalization.",
} | {
    rf"model\.layer{stage + 1}\.(\d+)\.{theirs}\.": (
        rf"model.encoder.stages.{stage}.layers.\1.{ours}."
    )
    for stage in range(4)
    for theirs, ours in [
        *((f"conv{k + 1}", f"layer.{k}.convolution") for k in range(3)),
        *((f"bn{k + 1}", f"layer.{k}.normalization") for k in range(3)),
        (r"downsample\.0", "shortcut.convolution"),
        (r"downsample\.1", "shortcut.normalization"),
    ]
}
RESNET_DEPTHS = {"resnet50": [3, 4, 6, 3], "resnet101": [3, 4, 23, 3]}


class Detector:
    """A box for every query, with class probabilities, and its decoder state as appearance."""

    def __init__(self, name: str, short_side: int) -> None:
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.batch_size = 16 if self.device == "cuda" else 1
        try:
            with _quietly():
                self.model = _load(name).to(self.device, memory_format=torch.channels_last).eval()
                self.processor = transformers.AutoImageProcessor.from_pretrained(name)
        except (OSError, ValueError, ImportError) as error:
            reason = str(error).strip().splitlines()[0]
            raise InputError(f"cannot load the detector {name}: {reason}") from None
        self.options: dict[str, Any] = {"do_pad": False, "return_tensors": "pt"}
        if dict(self.processor.size).get("shortest_edge"):  # others need their own fixed size
            self.options["size"] = {"shortest_edge": short_side, "longest_edge": 2 * short_side}
        labels = self.model.config.id2label
        self.classes = [labels.get(k, "N/A") for k in range(max(labels) + 1)]

    def __call__(self, frames: Iterable[tuple[int, Image.Image]]) -> Iterator[Detections]:
        frames = iter(frames)
        while batch := list(itertools.islice(frames, self.batch_size)):
            numbers, images = zip(*batch, strict=True)
            for number, image, *arrays in zip(numbers, images, *self._run(images), strict=True):
                yield self._detections(number, image.size, *arrays)

    @torch.inference_mode()
    def _run(self, images: Sequence[Image.Image]) -> list[Floats]:
        outputs = self.model(**self.processor(list(images), **self.options).to(self.device))
        logits = outputs.logits.float()
        has_background = logits.shape[-1] > len(self.classes)
        probabilities = logits.softmax(-1)[..., :-1] if has_background else logits.sigmoid()
        states = outputs.last_hidden_state[:, -logits.shape[1] :]
        return [each.float().cpu().numpy() for each in (outputs.pred_boxes, probabilities, states)]

    def _detections(
        self,
        frame: int,
        size: tuple[int, int],
        boxes: Floats,
        probabilities: Floats,
        states: Floats,
    ) -> Detections:
        centre, half = boxes[:, :2], boxes[:, 2:] / 2
        corners = np.hstack([centre - half, centre + half]).clip(0, 1) * np.tile(size, 2)
        likely = [
            {self.classes[k]: float(row[k]) for k in np.flatnonzero(row > LEAST_PROBABILITY)}
            for row in probabilities
        ]
        names = [self.classes[k] for k in probabilities.argmax(axis=1)]
        return Detections(frame, corners, probabilities.max(axis=1), names, states, likely)


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    logging = transformers.logging
    level, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if had_bars:
            logging.enable_progress_bar()


def _load(name: str) -> Any:
    """Safetensors alone. A ResNet backbone is transformers' own, so timm is not needed."""
    settings, _ = transformers.PreTrainedConfig.get_config_dict(name)
    options: dict[str, Any] = {"use_safetensors": True, "trust_remote_code": False}
    depths = RESNET_DEPTHS.get(settings.get("backbone") or "")
    if depths and settings.get("use_timm_backbone", True) and not settings.get("dilation"):
        stages = [2, 3, 4] if settings.get("num_feature_levels", 1) > 1 else [4]
        backbone = {"model_type": "resnet", "depths": depths, "out_indices": stages}
        settings |= {
            "backbone": None,
            "use_timm_backbone": False,
            "backbone_config": backbone,
            "backbone_kwargs": None,
        }
        options |= {
            "config": transformers.AutoConfig.for_model(**settings),
            "key_mapping": RESNET_NAMES,
        }
    model, report = transformers.AutoModelForObjectDetection.from_pretrained(
        name, output_loading_info=True, **options
    )
    if report["missing_keys"]:
        raise ValueError(f"its file lacks weights, such as {min(report['missing_keys'])}")
    return model
