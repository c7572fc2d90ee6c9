"""Losses over the pairs in a batch. A picture with no positive or no negative adds nothing."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from vrdjax.nn.transformer import MASKED

Features = Float[Array, "batch dim"]


def unit(x: Array) -> Array:
    return x * jax.lax.rsqrt((x**2).sum(axis=-1, keepdims=True) + 1e-12)


def triplet_loss(features: Features, identities: Int[Array, " batch"]) -> Float[Array, " batch"]:
    """With a soft margin, on the hardest positive and negative (Hermans et al., 2017)."""
    positive, negative = _pairs(identities)
    centred = features - features.mean(axis=0)  # so that the subtraction below keeps its digits
    products = jnp.matmul(centred, centred.T, precision="highest")
    lengths = jnp.diagonal(products)
    distances = jnp.sqrt(jnp.maximum(lengths[:, None] + lengths - 2 * products, 1e-12))
    farthest = jnp.where(positive, distances, MASKED).max(axis=1)
    nearest = jnp.where(negative, distances, -MASKED).min(axis=1)
    return jax.nn.softplus(farthest - nearest)


def circle_loss(
    features: Features, identities: Int[Array, " batch"], margin: float, scale: float
) -> Float[Array, " batch"]:
    """Eq. 4 of Sun et al. (2020), on cosines."""
    positive, negative = _pairs(identities)
    cosines = jnp.matmul(unit(features), unit(features).T, precision="highest")
    fixed = jax.lax.stop_gradient(cosines)
    pull = scale * jax.nn.relu(1 + margin - fixed) * (1 - margin - cosines)
    push = scale * jax.nn.relu(fixed + margin) * (cosines - margin)
    return jax.nn.softplus(
        jax.nn.logsumexp(jnp.where(positive, pull, MASKED), axis=1)
        + jax.nn.logsumexp(jnp.where(negative, push, MASKED), axis=1)
    )


def _pairs(identities: Array) -> tuple[Bool[Array, "batch batch"], Bool[Array, "batch batch"]]:
    is_same = identities[:, None] == identities
    return is_same & ~jnp.eye(len(identities), dtype=bool), ~is_same
