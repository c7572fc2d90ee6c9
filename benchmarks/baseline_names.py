"""What the PyTorch baseline calls each of our weights."""

from typing import Any

import numpy as np

from vrdjax.tasks.relation.task import RelationTask
from vrdjax.training.task import Weights


def torch_names(task: RelationTask, weights: Weights) -> dict[str, Any]:
    """Our weights, or gradients, as the baseline names and shapes them."""
    state = {
        "queries": weights["decoder/queries"],
        "words": weights["encoder/words"],
        "bias": weights["frequency_bias"],
    }

    def layer(theirs: str, ours: str, *index: int) -> None:
        for suffix, name in [("kernel", "weight"), ("scale", "weight"), ("bias", "bias")]:
            if f"{ours}/{suffix}" in weights:
                state[f"{theirs}.{name}"] = np.asarray(weights[f"{ours}/{suffix}"])[index].T

    def mlp(theirs: str, ours: str, *index: int) -> None:
        layer(f"{theirs}.0", f"{ours}/first", *index)
        layer(f"{theirs}.2", f"{ours}/second", *index)

    def attention(theirs: str, ours: str, k: int) -> None:
        layer(f"{theirs}.out_proj", f"{ours}/output", k)
        for suffix, name in [("kernel", "weight"), ("bias", "bias")]:
            parts = [weights[f"{ours}/{part}/{suffix}"][k].T for part in ("query_key", "value")]
            state[f"{theirs}.in_proj_{name}"] = np.concatenate(parts)

    for name in ("visual", "spatial", "reduce"):
        mlp(name, f"encoder/{name}")
    mlp("classifier", "classifier")
    layer("position", "decoder/position")
    for k in range(task.config.model.encoder_layers):
        attention(f"encoder.{k}.self_attn", "encoder/layers/attention", k)
        layer(f"encoder.{k}.norm1", "encoder/layers/attention_norm", k)
        layer(f"encoder.{k}.linear1", "encoder/layers/feed_forward/first", k)
        layer(f"encoder.{k}.linear2", "encoder/layers/feed_forward/second", k)
        layer(f"encoder.{k}.norm2", "encoder/layers/feed_forward_norm", k)
    for k in range(task.config.model.decoder_layers):
        attention(f"decoder.{k}.attention", "decoder/layers/attention", k)
        mlp(f"decoder.{k}.roi", "decoder/layers/values/mlp", k)
        for name in ("link_query", "link_key"):
            layer(f"decoder.{k}.{name}", f"decoder/layers/{name}", k)
        for name in ("feed_forward", "offsets"):
            mlp(f"decoder.{k}.{name}", f"decoder/layers/{name}", k)
        for role in range(2):
            mlp(f"decoder.{k}.roles.{role}", "decoder/layers/roles", k, role)
        for position, name in enumerate(["attention", "roles", "feed_forward"]):
            layer(f"decoder.{k}.norms.{position}", f"decoder/layers/{name}_norm", k)
    return state
