"""Losses for choosing among classes or options."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from vrdjax.nn.transformer import MASKED


def cross_entropy(
    logits: Float[Array, "batch choice"],
    labels: Int[Array, " batch"],
    smoothing: float = 0.0,
    focus: float = 0.0,
) -> Float[Array, " batch"]:
    """With label smoothing over the choices that are not masked, and focal loss's gamma."""
    logits = logits.astype(jnp.float32)
    is_open = logits > MASKED / 2
    even = is_open / is_open.sum(axis=-1, keepdims=True)
    targets = (1 - smoothing) * jax.nn.one_hot(labels, logits.shape[-1]) + smoothing * even
    log_probabilities = jax.nn.log_softmax(logits)
    if focus:
        targets *= jnp.maximum(-jnp.expm1(log_probabilities), 1e-6) ** focus
    return -(targets * log_probabilities).sum(axis=-1)
