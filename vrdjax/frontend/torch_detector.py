"""Any other Hugging Face object detector. This is the only module that needs PyTorch."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from PIL import Image

from vrdjax.errors import InputError, refuse_options
from vrdjax.frontend.detector import USUAL_SHORT_SIDE, Queries
from vrdjax.io.json_files import Json

try:
    import torch
    import transformers
except ImportError as error:
    raise InputError(
        f"this detector needs {error.name}, from the detector extra; "
        "in the checkout, run `make extras` or `pip install '.[detector]'`"
    ) from None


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


def load(name: str, short_side: int | None) -> "TorchDetector":
    return TorchDetector(name, short_side)


class TorchDetector:
    def __init__(self, name: str, short_side: int | None) -> None:
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.batch_size = 16 if self.device == "cuda" else 1
        try:
            with _quietly():
                self.model = _load(name).to(self.device, memory_format=torch.channels_last).eval()
                self.processor = transformers.AutoImageProcessor.from_pretrained(name)
        except (OSError, ValueError, ImportError) as error:
            reason = str(error).strip().splitlines()[0]
            raise InputError(f"cannot load the detector {name}: {reason}") from None
        self.is_padded = bool(self.processor.do_pad and self.processor.pad_size)
        self.options: Json = {"do_pad": self.is_padded, "return_tensors": "pt"}
        if dict(self.processor.size).get("shortest_edge") and not self.is_padded:
            side = short_side or USUAL_SHORT_SIDE
            self.options["size"] = {"shortest_edge": side, "longest_edge": 2 * side}
        else:
            refuse_options({"short_side": short_side}, f"to {name}, whose size is fixed")
        labels = self.model.config.id2label
        self.classes: Sequence[str] = [labels.get(k, "N/A") for k in range(max(labels) + 1)]

    @torch.inference_mode()
    def __call__(self, images: Sequence[Image.Image]) -> list[Queries]:
        inputs = self.processor(list(images), **self.options).to(self.device)
        outputs, stretch = self.model(**inputs), np.ones(4, np.float32)
        if self.is_padded:  # it was trained to give boxes in fractions of the padded picture
            unpadded = self.processor(images[0], **self.options | {"do_pad": False})
            sides = np.divide(inputs.pixel_values.shape[-2:], unpadded.pixel_values.shape[-2:])
            stretch *= np.tile(sides[::-1], 2)
        logits = outputs.logits.float()
        has_background = logits.shape[-1] > len(self.classes)
        probabilities = logits.softmax(-1)[..., :-1] if has_background else logits.sigmoid()
        states = outputs.last_hidden_state[:, -logits.shape[1] :]
        boxes, *rest = (
            each.float().cpu().numpy() for each in (outputs.pred_boxes, probabilities, states)
        )
        return list(map(Queries, boxes * stretch, *rest))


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
    options: Json = {"use_safetensors": True, "trust_remote_code": False}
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
