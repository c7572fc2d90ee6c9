"""ResNet (He et al., 2016), optionally with IBN-a's instance normalisation (Pan et al., 2018)."""

import functools
from collections.abc import Callable
from typing import Literal

import jax
import jax.numpy as jnp
import msgspec
import numpy as np
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array, Float

from vrdjax.nn.convolution import Convolution, Features, NextFeatures, convolved, max_pool
from vrdjax.nn.normalisation import EPSILON, BatchNorm
from vrdjax.nn.pretrained.hub import Weights

RENAMES = {
    r"^resnet\.": "",
    r"^embedder\.embedder": "stem",
    r"^encoder\.stages\.(\d+)\.layers": r"layers.\1",
    r"\.layer\.": ".units.",
    r"normalization": "norm",
    r"norm\.weight": "norm.scale",
    r"running_mean": "mean",
    r"running_var": "variance",
}


class ResNetShape(msgspec.Struct, frozen=True, tag_field="model_type", tag="resnet"):
    """What we use of its config.json."""

    depths: tuple[int, ...] = (3, 4, 6, 3)
    hidden_sizes: tuple[int, ...] = (256, 512, 1024, 2048)
    embedding_size: int = 64
    layer_type: Literal["basic", "bottleneck"] = "bottleneck"
    downsample_in_first_stage: bool = False
    downsample_in_bottleneck: bool = False
    hidden_act: Literal["relu"] = "relu"


class Unit(nnx.Module):
    """A convolution and its normalisation."""

    def __init__(
        self,
        inputs: int,
        dim: int,
        size: int,
        stride: int = 1,
        ibn: bool = False,
        *,
        dtype: DTypeLike,
        rngs: nnx.Rngs,
    ) -> None:
        self.convolution = Convolution(inputs, dim, size, stride, dtype=dtype, rngs=rngs)
        self.norm = BatchNorm(dim, by_instance=dim // 2 * ibn)

    def __call__(self, x: Features, training: bool) -> NextFeatures:
        return self.norm(self.convolution(x), training)


class FoldedUnit(nnx.Module):
    """A `Unit` that will not learn, with its normalisation folded into its weights by `folded`."""

    def __init__(
        self,
        inputs: int,
        dim: int,
        size: int,
        stride: int = 1,
        *_: bool,
        dtype: DTypeLike,
        rngs: nnx.Rngs,
    ) -> None:
        self.stride = stride
        self.kernel = nnx.Param(jnp.zeros((size, size, inputs, dim), dtype))
        self.bias = nnx.Param(jnp.zeros(dim))

    def __call__(self, x: Features, training: bool) -> NextFeatures:
        return convolved(x, self.kernel[...], self.stride, "float32") + self.bias


def folded(weights: Weights) -> Weights:
    result = dict(weights)
    for unit in (k.removesuffix("norm/variance") for k in weights if k.endswith("norm/variance")):
        scale, bias, mean, variance = (
            weights[f"{unit}norm/{name}"].astype(np.float32)
            for name in ("scale", "bias", "mean", "variance")
        )
        factor = scale / np.sqrt(variance + EPSILON)
        result[f"{unit}kernel"] = weights[f"{unit}convolution/kernel"] * factor
        result[f"{unit}bias"] = bias - mean * factor
    return result


class Block(nnx.Module):
    def __init__(
        self,
        shape: ResNetShape,
        inputs: int,
        dim: int,
        stride: int,
        ibn: bool,
        unit: Callable[..., Unit | FoldedUnit],
        dtype: DTypeLike,
    ) -> None:
        if shape.layer_type == "basic":
            units = [unit(inputs, dim, 3, stride, ibn), unit(dim, dim, 3)]
        else:
            first, second = (stride, 1) if shape.downsample_in_bottleneck else (1, stride)
            thin = dim // 4
            units = [
                unit(inputs, thin, 1, first, ibn),
                unit(thin, thin, 3, second),
                unit(thin, dim, 1),
            ]
        self.units, self.dtype = nnx.List(units), dtype
        self.shortcut = unit(inputs, dim, 1, stride) if inputs != dim or stride > 1 else None

    def __call__(self, x: Features, training: bool) -> NextFeatures:
        y = self.units[0](x, training)
        for unit in list(self.units)[1:]:
            y = unit(jax.nn.relu(y), training)
        y += x if self.shortcut is None else self.shortcut(x, training)
        return jax.nn.relu(y).astype(self.dtype)


class ResNet(nnx.Module):
    """Its `layers` are the stages. The first `fixed` keep their statistics while it trains."""

    def __init__(
        self,
        shape: ResNetShape,
        *,
        last_stride: int = 2,
        ibn: bool = False,
        fixed: int = 0,
        is_folded: bool = False,
        dtype: DTypeLike,
        rngs: nnx.Rngs,
    ) -> None:
        unit, last = (
            functools.partial(FoldedUnit if is_folded else Unit, dtype=dtype, rngs=rngs),
            len(shape.depths) - 1,
        )
        self.dim, self.fixed = shape.hidden_sizes[last], fixed
        self.stem, self.layers = unit(3, shape.embedding_size, 7, 2), nnx.List[nnx.List[Block]]()
        inputs = shape.embedding_size
        strides = [1 + shape.downsample_in_first_stage, *[2] * (last - 1), last_stride]
        for stage, depth in enumerate(shape.depths):
            dim, has_ibn = shape.hidden_sizes[stage], ibn and stage < last
            sizes = [(inputs, dim, strides[stage])] + [(dim, dim, 1)] * (depth - 1)
            self.layers.append(
                nnx.List([Block(shape, *size, has_ibn, unit, dtype) for size in sizes])
            )
            inputs = dim

    def __call__(
        self, images: Float[Array, "batch height width 3"], training: bool = False
    ) -> NextFeatures:
        x = max_pool(jax.nn.relu(self.stem(images, training and not self.fixed)), 3, 2)
        for stage, blocks in enumerate(self.layers):
            for block in blocks:
                x = block(x, training and stage >= self.fixed)
        return x
