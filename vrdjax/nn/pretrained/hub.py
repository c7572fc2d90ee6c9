"""A pretrained model's files, from the Hugging Face hub or from a folder."""

import pathlib
import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import jax
import msgspec
import numpy as np
import safetensors.numpy
from flax import nnx

from vrdjax.errors import InputError
from vrdjax.geometry import Floats
from vrdjax.io.json_files import read_json

Weights = dict[str, Any]
Network = TypeVar("Network", bound=nnx.Module)


def model_file(model: str, name: str) -> pathlib.Path:
    """Downloaded once, and then read from the hub's cache."""
    folder = pathlib.Path(model).expanduser()
    if folder.is_dir():
        if not (folder / name).is_file():
            raise InputError(f"{model} has no {name}; expected a Hugging Face model's folder")
        return folder / name
    import huggingface_hub

    try:
        cached = huggingface_hub.try_to_load_from_cache(model, name)
        return pathlib.Path(
            cached if isinstance(cached, str) else huggingface_hub.hf_hub_download(model, name)
        )
    except (OSError, ValueError) as error:
        reason = str(error).strip().splitlines()[0]
        raise InputError(
            f"cannot fetch {name} of {model!r} ({reason}); give a model's name or folder"
        ) from None


def read_weights(
    model: str,
    renames: Mapping[str, str],
    shapes: Weights,
    edit: Callable[[Weights], Weights] = dict,
) -> Weights:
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
    found = edit(found)

    def weight(name: str, like: jax.ShapeDtypeStruct) -> Floats:
        roles = ["query", "key"] if "query_key" in name else [""]
        parts = [found.get(name.replace("query_key", role), np.empty(0)) for role in roles]
        if sum(part.size for part in parts) != np.prod(like.shape):
            raise InputError(f"{model} has no weight of shape {like.shape} for {name}")
        whole = np.concatenate(parts, axis=-1) if len(parts) > 1 else parts[0]
        return np.ascontiguousarray(whole.astype(like.dtype, copy=False)).reshape(like.shape)

    return {name: weight(name, each) for name, each in shapes.items()}


def load(
    model: str,
    build: Callable[[], Network],
    renames: Mapping[str, str],
    edit: Callable[[Weights], Weights] = dict,
) -> tuple[nnx.GraphDef[Network], nnx.State]:
    """A whole network, to be put together by `nnx.merge`."""
    graph, state = nnx.split(jax.eval_shape(build))
    shapes = {"/".join(map(str, path)): each.get_value() for path, each in nnx.to_flat_state(state)}
    weights = read_weights(model, renames, shapes, edit)
    return graph, nnx.map_state(lambda path, _: weights["/".join(map(str, path))], state)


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
