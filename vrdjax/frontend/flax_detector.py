"""DETR in Flax, on all of this host's devices."""

from collections.abc import Sequence

import jax
import msgspec
import numpy as np
from flax import nnx
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from jax.typing import DTypeLike
from PIL import Image

from vrdjax.backend import backend, compiler_options, product_dtype
from vrdjax.frontend.detector import Queries, fitted
from vrdjax.io.json_files import Json, read_json
from vrdjax.nn.pretrained import detr, hub


class _Pixels(msgspec.Struct):
    """What we use of a preprocessor_config.json."""

    image_mean: tuple[float, float, float] = (0.485, 0.456, 0.406)
    image_std: tuple[float, float, float] = (0.229, 0.224, 0.225)
    pad_size: Json | None = None


def load(name: str, short_side: int | None) -> "FlaxDetr | None":
    settings = read_json(hub.model_file(name, "config.json"), Json)
    try:
        shape = msgspec.convert(settings, detr.DetrShape, strict=False, str_keys=True)
    except msgspec.ValidationError:
        return None
    return FlaxDetr(name, shape, short_side, product_dtype())


class FlaxDetr:
    def __init__(
        self, name: str, shape: detr.DetrShape, short_side: int | None, dtype: DTypeLike
    ) -> None:
        pixels = read_json(hub.model_file(name, "preprocessor_config.json"), _Pixels)
        mean, deviation = np.array([pixels.image_mean, pixels.image_std], np.float32)
        self.short_side, self.pad_size = short_side, pixels.pad_size
        self.classes: Sequence[str] = [
            shape.id2label.get(k, "N/A") for k in range(len(shape.id2label))
        ]
        self.batch_size = jax.local_device_count() * (1 if backend().shares_memory else 8)
        mesh = Mesh(np.array(jax.local_devices()), ("picture",))
        graph, state = detr.load_detr(name, shape, dtype)
        self._state = jax.device_put(state, NamedSharding(mesh, PartitionSpec()))

        def run(state: nnx.State, pictures: jax.Array) -> tuple[jax.Array, ...]:
            boxes, logits, states = nnx.merge(graph, state)((pictures / 255 - mean) / deviation)
            return boxes, jax.nn.softmax(logits)[..., :-1], states

        by_picture = PartitionSpec("picture")
        sharded = jax.shard_map(
            run,
            mesh=mesh,
            in_specs=(PartitionSpec(), by_picture),
            out_specs=by_picture,
            check_vma=False,
        )
        self._run = jax.jit(sharded, compiler_options=compiler_options())

    def __call__(self, images: Sequence[Image.Image]) -> list[Queries]:
        size, stretch = fitted(images[0].size, self.short_side), np.ones(4, np.float32)
        if self.pad_size:  # it was trained to give boxes in fractions of the padded picture
            padded = np.array([self.pad_size["width"], self.pad_size["height"]])
            content = np.array(images[0].size) * (padded / images[0].size).min()
            stretch = np.tile(padded / content, 2).astype(np.float32)
            size = size if self.short_side else (round(content[0]), round(content[1]))
        pictures = [np.asarray(each.resize(size, Image.Resampling.BILINEAR)) for each in images]
        batch = np.stack(pictures + pictures[-1:] * (self.batch_size - len(pictures)))
        boxes, probabilities, states = jax.device_get(self._run(self._state, batch))
        return [
            Queries(boxes[k] * stretch, probabilities[k], states[k]) for k in range(len(images))
        ]
