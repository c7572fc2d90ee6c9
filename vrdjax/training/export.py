"""A model on its own: weights, config, vocabulary and scores in one folder, with no pickle."""

import os
from collections.abc import Mapping

import msgspec
import numpy as np
import safetensors.numpy

from vrdjax.errors import InputError
from vrdjax.io.files import PathLike, new_folder
from vrdjax.io.json_files import Json
from vrdjax.records.manifest import read_manifest, verified_files, write_manifest
from vrdjax.training.state import AbstractModel
from vrdjax.training.task import (
    Buildable,
    Module,
    Weights,
)

WEIGHTS = "weights.safetensors"


class ExportInfo(msgspec.Struct):
    step: int
    scores: Json
    config: Json
    metadata: Json = msgspec.field(name="facts")


def write_export(
    path: PathLike,
    task: Buildable[Module],
    weights: Weights,
    step: int,
    scores: Json,
    extras: Mapping[str, bytes] | None = None,
) -> None:
    config = msgspec.to_builtins(task.config)
    config["data"]["dir"] = config["train"]["init_from"] = ""  # a shared model names no paths
    for section in config.values():
        source = section.get("pretrained", "") if isinstance(section, dict) else ""
        if os.path.isdir(os.path.expanduser(source)):
            section["pretrained"] = os.path.basename(os.path.abspath(source))
    arrays = {name: np.asarray(array, order="C") for name, array in weights.items()}
    with new_folder(path) as draft:
        for name, data in {WEIGHTS: safetensors.numpy.save(arrays), **(extras or {})}.items():
            (draft / name).write_bytes(data)
        info = ExportInfo(step, scores, config, msgspec.to_builtins(task.metadata))
        write_manifest(draft, "export", info)


def read_export(path: PathLike) -> tuple[ExportInfo, Weights]:
    info = read_manifest(path, "export", ExportInfo)
    for name, data in verified_files(path, "export"):
        if name == WEIGHTS:
            return info, dict(safetensors.numpy.load(data))
    raise InputError(f"{path}: its manifest lists no {WEIGHTS}")


def require_shapes(weights: Weights, abstract: AbstractModel[Module]) -> None:
    for name in sorted(weights.keys() | abstract.shapes.keys()):
        found, needed = (getattr(w.get(name), "shape", None) for w in (weights, abstract.shapes))
        if found != needed:
            raise InputError(f"the weight {name} has shape {found}, and the config needs {needed}")
