"""A 3 x 3 convolution with a quarter of the products: F(4 x 4, 3 x 3) of Lavin and Gray (2016).

The sums cancel, so it needs float32.
"""

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

TILE = 4  # outputs along a side, from 6 inputs
POINTS = np.array([0, 1, -1, 2, -2])  # at which polynomials are evaluated, besides infinity


def _evaluation(terms: int) -> np.ndarray:
    """[point, term]"""
    return np.vstack([np.vander(POINTS, terms, increasing=True), np.eye(terms)[-1]])


def _on_both_axes(matrix: np.ndarray) -> np.ndarray:
    return np.kron(matrix, matrix).astype(np.float32)


OF_KERNEL = _on_both_axes(_evaluation(3))
OF_INPUT = _on_both_axes(np.linalg.inv(_evaluation(TILE + 2)).T)
TO_OUTPUT = _on_both_axes(_evaluation(TILE).T)


def winograd(
    x: Float[Array, "batch row column dim"], kernel: Float[Array, "3 3 dim outputs"]
) -> Float[Array, "batch row column outputs"]:
    batch, height, width, dim = x.shape
    rows, columns = -(-height // TILE), -(-width // TILE)
    below, beside = TILE * rows + 3 - height, TILE * columns + 3 - width
    padded = jnp.pad(x, ((0, 0), (1, below), (1, beside), (0, 0)))
    padded = padded.reshape(batch, rows + 1, TILE, columns + 1, TILE, dim)
    places = [divmod(k, TILE) for k in range(TILE + 2)]  # the last two lie in the next tile
    tiles = jnp.stack(
        [padded[:, a : a + rows, i, b : b + columns, j] for a, i in places for b, j in places]
    )
    inputs = _transformed(OF_INPUT, tiles).reshape(len(tiles), -1, dim)
    products = inputs @ _transformed(OF_KERNEL, kernel.reshape(9, dim, -1))
    y = _transformed(TO_OUTPUT, products).reshape(TILE, TILE, batch, rows, columns, -1)
    y = y.transpose(2, 3, 0, 4, 1, 5).reshape(batch, TILE * rows, TILE * columns, -1)
    return y[:, :height, :width]


def _transformed(matrix: np.ndarray, x: Array) -> Array:
    """Along the first axis."""
    return (matrix @ x.reshape(len(x), -1)).reshape(len(matrix), *x.shape[1:])
