"""DETR on one frame: ours in Flax, and `transformers`' own in PyTorch and in ONNX Runtime."""

import pathlib
import tempfile
import time
from collections.abc import Callable

import numpy as np
from PIL import Image

from benchmarks.processes import seconds
from vrdjax.frontend.detector import fitted, load_detector
from vrdjax.io.video import VideoFrames

DETR = "facebook/detr-resnet-50"
MEAN, DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)


def trial(kind: str, clip: str) -> Callable[[], float]:
    """Seconds from a decoded frame to its boxes."""
    _, image = next(VideoFrames(clip).frames())
    detect = _detector(kind, image)
    return lambda: seconds(lambda: detect(image), 2)


def every_second_frame(kind: str, clip: str) -> float:
    """Seconds to decode a clip and detect in it, once the network is loaded and warm."""
    _, first = next(VideoFrames(clip).frames())
    detect = _detector(kind, first)
    detect(first)
    start = time.perf_counter()
    for _, image in VideoFrames(clip).frames(2):
        detect(image)
    return time.perf_counter() - start


def _detector(kind: str, example: Image.Image) -> Callable[[Image.Image], object]:
    if kind == "vrdjax":
        from vrdjax import tune_process

        tune_process()
        return lambda image: load_detector(DETR).network([image])

    import torch

    from vrdjax.frontend.torch_detector import TorchDetector

    def pixels(image: Image.Image) -> np.ndarray:
        """Channels last in memory."""
        resized = np.asarray(image.resize(fitted(image.size, None), Image.Resampling.BILINEAR))
        return ((resized / np.float32(255) - MEAN) / DEVIATION)[None].transpose(0, 3, 1, 2)

    peer = TorchDetector(DETR, None)

    class Outputs(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = peer.model

        def forward(self, pictures: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
            outputs = self.model(pictures)
            return outputs.pred_boxes, outputs.logits.softmax(-1)

    network = Outputs().eval()
    if kind == "ONNX Runtime":
        import onnxruntime

        with tempfile.TemporaryDirectory() as folder:
            file = str(pathlib.Path(folder, "detr.onnx"))
            torch.onnx.export(network.cpu(), (torch.tensor(pixels(example)).contiguous(),), file)
            session = onnxruntime.InferenceSession(file)
        return lambda image: session.run(None, {"pictures": pixels(image)})
    if "compiled" in kind:
        network.compile()

    @torch.inference_mode()
    def detect(image: Image.Image) -> object:
        with torch.autocast(peer.device, torch.bfloat16, enabled="bfloat16" in kind):
            return [each.cpu() for each in network(torch.from_numpy(pixels(image)).to(peer.device))]

    return detect
