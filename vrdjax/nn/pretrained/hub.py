"""A pretrained model's files, from the Hugging Face hub or from a folder."""

import pathlib
import re
from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np
import safetensors.numpy

from vrdjax.errors import InputError
from vrdjax.geometry import Floats
from vrdjax.io.json_files import read_json

Weights = dict[str, Any]


def model_file(model: str, name: str) -> pathlib.Path:
    """Downloaded once, and then read from the hub's cache."""
    folder = pathlib.Path(model).expanduser()
    if folder.is_dir():
        if not (folder / name).is_file():
            raise InputError(f"{model} has no {name}; expected a Hugging Face model's folder")
        return folder / name
    import huggingface_hub

    try:
        return pathlib.Path(huggingface_hub.hf_hub_download(model, name))
    except (OSError, ValueError) as error:
        reason = str(error).strip().splitlines()[0]
        raise InputError(
            f"cannot fetch {name} of {model!r} ({reason}); give a model's name or folder"
        ) from None


def read_weights(model: str, renames: Mapping[str, str], shapes: Weights) -> Weights:
    """The weights that `shapes` names. `renames` are substitutions, in order, to our names."""
    stored: Weights = {}
    for path in _weight_files(model):
        try:
            stored |= safetensors.numpy.load_file(path)
        except (safetensors.SafetensorError, TypeError) as error:
            raise InputError(f"cannot read {path} ({error}); fetch it again") from None
    found: Weights = {}
    for name, array in stored.items():
        for pattern, replacement in renames.items():
            name = re.sub(pattern, replacement, name)
        name = re.sub(r"\.weight$", ".kernel", name).replace(".", "/")
        if name.endswith("kernel") and array.ndim > 1:  # PyTorch has the outputs first
            array = array.transpose(*range(2, array.ndim), 1, 0)
        found[name] = array

    def weight(name: str, shape: tuple[int, ...]) -> Floats:
        roles = ["query", "key"] if "query_key" in name else [""]
        parts = [found.get(name.replace("query_key", role), np.empty(0)) for role in roles]
        if sum(part.size for part in parts) != np.prod(shape):
            raise InputError(f"{model} has no weight of shape {shape} for {name}")
        return np.concatenate(parts, axis=-1, dtype=np.float32).reshape(shape)

    return {name: weight(name, each.shape) for name, each in shapes.items()}


class _Index(msgspec.Struct):
    weight_map: dict[str, str]


def _weight_files(model: str) -> list[pathlib.Path]:
    """One file; or the shards that an index lists."""
    try:
        return [model_file(model, "model.safetensors")]
    except InputError as whole:
        try:
            index = model_file(model, "model.safetensors.index.json")
        except InputError:
            raise whole from None
    shards = {pathlib.PurePath(name).name for name in read_json(index, _Index).weight_map.values()}
    return [model_file(model, name) for name in sorted(shards)]
