"""The inference function, serialized for a runtime that has none of our code."""

from typing import Any

import jax

from vrdjax.training.state import Blueprint
from vrdjax.training.task import Task, Weights

STABLEHLO = "infer.stablehlo"


def serialized_inference(task: Task, blueprint: Blueprint, weights: Weights) -> bytes:
    """With the weights inside, and any batch and bucket size. It takes and gives plain dicts."""
    batch = task.inference_shapes(*jax.export.symbolic_shape("batch, size"))
    leaves, structure = jax.tree.flatten_with_path(batch)
    names = [jax.tree_util.keystr(path[-1:], simple=True) for path, _ in leaves]

    def infer(arrays: dict[str, Any]) -> dict[str, Any]:
        inputs = jax.tree.unflatten(structure, [arrays[name] for name in names])
        outputs: dict[str, Any] = task.infer(blueprint(jax.device_put(weights)), inputs)._asdict()
        return outputs

    shapes = {name: shape for name, (_, shape) in zip(names, leaves, strict=True)}
    exported = jax.export.export(jax.jit(infer), platforms=("cpu", "cuda", "tpu"))(shapes)
    return bytes(exported.serialize())
