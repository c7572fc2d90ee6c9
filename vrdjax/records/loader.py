"""Which examples make up each batch, and loading them ahead of need."""

import functools
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from vrdjax.geometry import Integers

Item = TypeVar("Item")
Result = TypeVar("Result")


def bucket_for(size: int, buckets: Sequence[int]) -> int:
    """The size to pad to: the smallest bucket that fits, or else the largest, doubled to fit."""
    bucket = min((bucket for bucket in buckets if bucket >= size), default=max(buckets))
    while bucket < size:
        bucket *= 2
    return bucket


class BucketedOrder:
    """Batches of examples of like size. Batch k depends on the seed and k alone.

    An epoch holds every example once, and a few twice to fill its last batch.
    """

    def __init__(self, padded: Integers, batch_size: int, seed: int) -> None:
        self.padded, self.batch_size, self.seed = padded, batch_size, seed
        self.steps_per_epoch = -(-len(padded) // batch_size)
        self._epoch = functools.lru_cache(2)(self._plan_epoch)

    def __call__(self, step: int) -> Integers:
        epoch, position = divmod(step, self.steps_per_epoch)
        indices: Integers = self._epoch(epoch)[position]
        return indices

    def _plan_epoch(self, epoch: int) -> Integers:
        rng = np.random.default_rng([self.seed, epoch])
        order = np.resize(rng.permutation(len(self.padded)), self.steps_per_epoch * self.batch_size)
        order = order[np.argsort(self.padded[order], kind="stable")]
        return rng.permutation(order.reshape(-1, self.batch_size))


class GroupedOrder:
    """P x K batches: `per_group` examples of each of several groups, which take turns.

    A group with too few examples repeats some. Batch k depends on the seed and k alone.
    """

    def __init__(self, groups: Sequence[str], per_group: int, batch_size: int, seed: int) -> None:
        _, numbers, counts = np.unique(groups, return_inverse=True, return_counts=True)
        self.members = np.split(np.argsort(numbers, kind="stable"), counts.cumsum()[:-1])
        self.per_group, self.batch_size, self.seed = per_group, batch_size, seed
        self.steps_per_epoch = -(-len(groups) // batch_size)
        self._turns = BucketedOrder(np.ones_like(counts), batch_size // per_group, seed)

    def __call__(self, step: int) -> Integers:
        rng = np.random.default_rng([self.seed, step, 0, 2])
        drawn = (rng.permutation(self.members[group]) for group in self._turns(step))
        return np.concatenate([np.resize(each, self.per_group) for each in drawn])


def prefetch(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int, ahead: int
) -> Iterator[Result]:
    """`map`, computed on threads up to `ahead` items early."""
    pool = ThreadPoolExecutor(threads, thread_name_prefix="prefetch")
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def worker_threads(most: int = 4) -> int:
    """Of the cores that this process may use. Beyond a few, they compete for the interpreter."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, most)
