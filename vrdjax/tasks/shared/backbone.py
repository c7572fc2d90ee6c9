"""A task's pretrained networks: their settings, how they start, and how fast they learn."""

import re
from collections.abc import Mapping
from typing import Any, Literal

import msgspec
import numpy as np
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array, Float

from vrdjax.errors import InputError, located
from vrdjax.io.json_files import read_json
from vrdjax.nn.pretrained import hub, resnet, vit
from vrdjax.training.config import Fraction, Natural, NonNegative, Section, Settings
from vrdjax.training.task import RateMultiplier, Weights

SHAPES = {"vit": vit.ViTShape, "dinov2": vit.DinoShape, "resnet": resnet.ResNetShape}


class PretrainedConfig(Section):
    pretrained: str = ""  # a Hugging Face name, or a folder
    layers: Natural = 0  # keep only so many layers, or stages of a ResNet; 0 keeps all
    rate: NonNegative = 1.0  # a factor on the learning rate; 0 freezes it
    frozen_layers: Natural = 0  # so many, and all that is outside the layers, never learn
    delay: Fraction = 0.0  # the share of the steps for which it is frozen at first

    def rate_multiplier(self, name: str) -> RateMultiplier:
        """`name` is a weight's, within the network."""
        layer = re.match(r"layers/(\d+)/", name)
        return RateMultiplier(
            self.rate * ((int(layer[1]) if layer else 0) >= self.frozen_layers), self.delay
        )

    def unused(self, section: str) -> dict[str, str]:
        held = () if self.rate else (f"{section}.frozen_layers", f"{section}.delay")
        return dict.fromkeys(held, f"when {section}.rate is 0")


class BackboneConfig(PretrainedConfig):
    last_stride: Literal[1, 2] = 2  # of a ResNet; 1 doubles the resolution of its features
    ibn: bool = False  # in a ResNet, normalise half of some channels for each picture alone


class Pixels(msgspec.Struct, frozen=True):
    """What we use of a preprocessor_config.json."""

    image_mean: tuple[float, float, float]
    image_std: tuple[float, float, float]


class BackboneMetadata(msgspec.Struct, frozen=True):
    """An export keeps these, so that it loads without the hub."""

    shape: vit.ViTShape | vit.DinoShape | resnet.ResNetShape
    pixels: Pixels

    def standardised(self, pictures: Float[Array, "... 3"]) -> Float[Array, "... 3"]:
        mean, deviation = np.array(msgspec.structs.astuple(self.pixels), np.float32)
        return (pictures - mean) / deviation


class _Config(msgspec.Struct):
    model_type: str = ""


def read_shape(config: PretrainedConfig, shapes: Mapping[str, type]) -> Any:
    """Its config.json, as one of these types, with only the layers that are kept."""
    path = hub.model_file(config.pretrained, "config.json")
    kind = read_json(path, _Config).model_type
    if kind not in shapes:
        raise InputError(f"{config.pretrained} is a {kind!r} model; use one of {', '.join(shapes)}")
    shape: Any = read_json(path, shapes[kind])
    count = len(shape.depths) if kind == "resnet" else shape.num_hidden_layers
    if config.layers > count:
        raise InputError(f"{config.pretrained} has {count} layers, not {config.layers}")
    if kind == "resnet":
        return msgspec.structs.replace(shape, depths=shape.depths[: config.layers or count])
    return msgspec.structs.replace(shape, num_hidden_layers=config.layers or count)


def with_backbone(metadata: Settings, config: BackboneConfig, side: int) -> Settings:
    """A trained model's metadata have their backbone already. `side` is the pictures' shorter."""
    if "backbone" in metadata:
        return metadata
    with located("config.backbone"):
        shape = read_shape(config, SHAPES)
        if side < getattr(shape, "patch_size", 1):
            raise InputError(f"its patches are {shape.patch_size} pixels, and the pictures {side}")
        pixels = read_json(hub.model_file(config.pretrained, "preprocessor_config.json"), Pixels)
    return {**metadata, "backbone": msgspec.to_builtins(BackboneMetadata(shape, pixels))}


def build_backbone(
    config: BackboneConfig, metadata: BackboneMetadata, *, dtype: DTypeLike, rngs: nnx.Rngs
) -> vit.ViT | resnet.ResNet:
    if isinstance(metadata.shape, vit.ViTShape):
        return vit.ViT(metadata.shape, dtype=dtype, rngs=rngs)
    fixed = config.frozen_layers if config.rate else len(metadata.shape.depths)
    return resnet.ResNet(
        metadata.shape,
        last_stride=config.last_stride,
        ibn=config.ibn,
        fixed=fixed,
        dtype=dtype,
        rngs=rngs,
    )


def backbone_weights(
    config: BackboneConfig, metadata: BackboneMetadata, random: Weights
) -> Weights:
    """For the part of a model that is named `backbone`."""
    is_vit = isinstance(metadata.shape, vit.ViTShape)
    return pretrained_weights(
        config, vit.RENAMES if is_vit else resnet.RENAMES, "backbone/", random
    )


def pretrained_weights(
    config: PretrainedConfig, renames: Mapping[str, str], prefix: str, random: Weights
) -> Weights:
    shapes = {k.removeprefix(prefix): array for k, array in random.items() if k.startswith(prefix)}
    loaded = hub.read_weights(config.pretrained, renames, shapes)
    return {prefix + name: array for name, array in loaded.items()}


def multiplier_in(name: str, **networks: PretrainedConfig) -> RateMultiplier:
    """Of a weight in a model whose pretrained parts have these names."""
    part, _, rest = name.partition("/")
    return networks[part].rate_multiplier(rest) if part in networks else RateMultiplier()


def unused_in_backbone(config: BackboneConfig, metadata: BackboneMetadata) -> dict[str, str]:
    is_vit = isinstance(metadata.shape, vit.ViTShape)
    for_resnets = ("backbone.last_stride", "backbone.ibn") if is_vit else ()
    return config.unused("backbone") | dict.fromkeys(for_resnets, "unless the backbone is a ResNet")
