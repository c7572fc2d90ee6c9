"""Improving a ranking from the neighbours of its pictures, without a full square matrix."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy import sparse

from vrdjax.geometry import Floats, Integers

# Some rows of the squared distances among all the pictures: the queries, then the gallery.
SquaredDistances = Callable[[slice], Floats]

BLOCK = 1 << 22  # distances that are held at once


def between_unit_vectors(embeddings: Floats) -> SquaredDistances:
    return lambda rows: np.maximum(2 - 2 * (embeddings[rows] @ embeddings.T), 0)


def expanded(embeddings: Floats, neighbours: int, power: float = 3.0) -> Floats:
    """Query expansion: each unit vector becomes a weighted mean of itself and its nearest."""
    nearest, distances, _ = _nearest(between_unit_vectors(embeddings), len(embeddings), neighbours)
    means = _matrix(nearest, (1 - distances / 2).clip(0) ** power) @ embeddings
    result: Floats = means / np.linalg.norm(means, axis=1, keepdims=True).clip(1e-12)
    return result


def pooled(distances: Floats, groups: Sequence[str]) -> Floats:
    """Multi-shot queries: each row becomes the mean of its group's."""
    _, numbers, counts = np.unique(groups, return_inverse=True, return_counts=True)
    shares = (1 / counts[numbers]).astype(distances.dtype)
    means: Floats = sparse.csr_array((shares, (numbers, np.arange(len(numbers))))) @ distances
    return means[numbers]


def reranked(
    squared: SquaredDistances,
    queries: int,
    total: int,
    k1: int = 20,
    k2: int = 6,
    original: float = 0.3,
) -> Floats:
    """[query, gallery] by k-reciprocal encoding (Zhong et al., 2017). `original` is lambda."""
    nearest, _, farthest = _nearest(squared, total, max(k1 + 1, k2))
    close, closer = (_reciprocal(nearest[:, : k + 1]) for k in (k1, round(k1 / 2)))
    shared = (close @ closer).multiply(close).tocsr()
    shared.data = (3 * shared.data > 2 * closer.sum(axis=1)[shared.indices]).astype(np.float32)
    encoding = (close + shared @ closer).tocsr()  # Eq. 4

    result = np.empty((queries, total - queries), np.float32)
    for rows in _blocks(total, total):
        block, starts = squared(rows), encoding.indptr[rows.start : rows.stop + 1]
        owners, cells = np.repeat(np.arange(len(block)), np.diff(starts)), slice(*starts[[0, -1]])
        apart = block[owners, encoding.indices[cells]] / farthest[rows][owners]
        encoding.data[cells] = np.exp(-apart)  # Eq. 7
        count = len(result[rows])
        result[rows] = original * block[:count, queries:] / farthest[rows][:count, None]
    encoding = sparse.diags_array(1 / encoding.sum(axis=1).clip(1e-12)) @ encoding
    if k2 > 1:
        encoding = _matrix(nearest[:, :k2]) @ encoding / k2  # Eq. 11

    holders = encoding[queries:].T.tocsr()
    for rows in _blocks(queries, total):
        overlap = _summed_minima(encoding[rows], holders)
        result[rows] += (1 - original) * (1 - overlap / (2 - overlap))  # Eqs. 10 and 12
    return result


def _blocks(rows: int, columns: int) -> Iterator[slice]:
    step = max(BLOCK // columns, 1)
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def _nearest(squared: SquaredDistances, total: int, count: int) -> tuple[Integers, Floats, Floats]:
    """Each picture's nearest, in order, and their distances; and its greatest distance."""
    parts, count = [], min(count, total)
    for rows in _blocks(total, total):
        block = squared(rows)
        columns = np.argpartition(block, count - 1)[:, :count]
        distances = np.take_along_axis(block, columns, axis=1)
        order = np.lexsort((columns, distances))
        ordered = (np.take_along_axis(each, order, axis=1) for each in (columns, distances))
        parts.append((*ordered, block.max(axis=1).clip(1e-12)))
    nearest, distances, farthest = map(np.concatenate, zip(*parts, strict=True))
    return nearest, distances, farthest


def _matrix(columns: Integers, values: Floats | None = None) -> sparse.csr_array:
    """A square one, with ones or `values` in these columns of each row."""
    data = np.ones(columns.size, np.float32) if values is None else values.flatten()
    starts = np.arange(len(columns) + 1) * columns.shape[1]
    return sparse.csr_array((data, columns.flatten(), starts), shape=(len(columns),) * 2)


def _reciprocal(nearest: Integers) -> sparse.csr_array:
    """Eq. 3: the pairs that are each among the other's nearest."""
    matrix = _matrix(nearest)
    return matrix.multiply(matrix.T).tocsr()


def _summed_minima(rows: sparse.csr_array, holders: sparse.csr_array) -> Floats:
    """A matrix product, with minima in place of products."""
    pairs = holders[rows.indices]
    np.minimum(pairs.data, np.repeat(rows.data, np.diff(pairs.indptr)), out=pairs.data)
    owners = sparse.csr_array(
        (np.ones_like(rows.data), np.arange(rows.nnz), rows.indptr), shape=(rows.shape[0], rows.nnz)
    )
    sums: Floats = (owners @ pairs).toarray()
    return sums
