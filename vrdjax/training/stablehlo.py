"""The inference function, serialized for a runtime that has none of our code."""

from typing import cast

import jax

from vrdjax.training.state import AbstractModel
from vrdjax.training.task import Item, Module, Predictive, Tally, Weights

STABLEHLO = "infer.stablehlo"


def serialized_inference(
    task: Predictive[Module, Item, Tally], abstract: AbstractModel[Module], weights: Weights
) -> bytes:
    """With the weights inside, and any batch and bucket size. It takes and gives plain dicts."""
    sizes = cast(tuple[int, int], jax.export.symbolic_shape("batch, size"))
    batch = task.inference_shapes(*sizes)
    leaves, structure = jax.tree.flatten_with_path(batch)
    names = [jax.tree_util.keystr(path[-1:], simple=True) for path, _ in leaves]

    def infer(arrays: dict[str, jax.Array]) -> dict[str, jax.Array]:
        inputs = jax.tree.unflatten(structure, [arrays[name] for name in names])
        outputs: dict[str, jax.Array] = task.infer(
            abstract(jax.device_put(weights)), inputs
        )._asdict()
        return outputs

    shapes = {name: shape for name, (_, shape) in zip(names, leaves, strict=True)}
    exported = jax.export.export(jax.jit(infer), platforms=("cpu", "cuda", "tpu"))(shapes)
    return bytes(exported.serialize())
