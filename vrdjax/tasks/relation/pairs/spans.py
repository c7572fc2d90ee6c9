"""When a relation holds: the spans most likely to match a true one.

A pair's shared frames are cut into equal cells, each with a chance that the predicate holds there.
Cells are linked as a two-state Markov chain with those chances, which gives the chance of every
possible run. A span's score is the chance of a run that it overlaps by half or more.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from vrdjax.geometry import Floats
from vrdjax.tasks.relation.config import InferenceConfig

SOFTNESS = 0.1  # of the threshold on overlap, because boxes and edges are inexact


def cell_chances(
    logits: Float[Array, "pair cell predicate"], config: InferenceConfig
) -> Float[Array, "pair cell predicate"]:
    """Labels change less than a classifier's output does, so pull it to its mean, and blur it."""
    mean = logits.mean(axis=1, keepdims=True)
    chances = jax.nn.sigmoid(mean + config.locality * (logits - mean))
    place = (np.arange(logits.shape[1]) + 0.5) / logits.shape[1]
    blur = np.exp(-0.5 * ((place[:, None] - place) / config.blur) ** 2)
    return jnp.einsum("ab,pbc->pac", blur / blur.sum(axis=1, keepdims=True), chances)


def run_chances(chances: Float[Array, " cell"], persistence: Float[Array, ""]) -> Array:
    """For each (a, b) of `np.triu_indices(cells + 1, 1)`: true in [a, b), and not just outside.

    With chance `persistence`, neighbours agree as far as they can; else they are independent.
    """
    start, stop = np.triu_indices(len(chances) + 1, k=1)
    chances = chances.clip(1e-6, 1 - 1e-6)
    before, after = chances[:-1], chances[1:]
    both = persistence * jnp.minimum(before, after) + (1 - persistence) * before * after
    begins = jnp.append(chances[0], after - both)
    stays = jnp.append(0, jnp.cumsum(jnp.log(both / before)))
    ends = jnp.append(1 - both / before, 1)
    return begins[start] * jnp.exp(stays[stop - 1] - stays[start]) * ends[stop - 1]


def _matches(cells: int) -> Floats:
    """[span, run]: about 1 where they overlap by half or more."""
    start, stop = np.triu_indices(cells + 1, k=1)
    shared = np.minimum(stop[:, None], stop) - np.maximum(start[:, None], start)
    joint = np.maximum(stop[:, None], stop) - np.minimum(start[:, None], start)
    return np.asarray(1 / (1 + np.exp((0.5 - shared.clip(0) / joint) / SOFTNESS)), np.float32)


def best_spans(
    chances: Float[Array, " cell"], frames: Float[Array, ""], window: int, config: InferenceConfig
) -> tuple[Float[Array, "span 2"], Float[Array, " span"]]:
    """In fractions of the shared frames. Each is scored on the runs that earlier ones miss."""
    cells = len(chances)
    parts = np.transpose(np.triu_indices(cells + 1, k=1)).astype(np.float32) / cells
    runs = run_chances(chances, jnp.exp(-frames / cells / config.persistence))
    runs *= (
        jnp.minimum((parts[:, 1] - parts[:, 0]) * frames / window, 1) ** 2
    )  # brief ones are rare
    matches, chosen, scores = jnp.asarray(_matches(cells)), [], []
    for _ in range(config.spans):
        hits = runs @ matches
        chosen.append(hits.argmax())
        scores.append(hits.max())
        runs *= 1 - matches[chosen[-1]]
    return jnp.asarray(parts)[jnp.stack(chosen)], jnp.stack(scores)
