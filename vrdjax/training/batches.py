"""The training batch of each step: a pure function of the seed and the step."""

import functools
import os
from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from vrdjax.errors import InputError, located
from vrdjax.records.folder import Records
from vrdjax.records.loader import BucketedOrder, GroupedOrder, bucket_for
from vrdjax.training.distributed import host_share
from vrdjax.training.task import Arrays, Item, Task


class TrainingBatches:
    def __init__(self, task: Task, records: Records) -> None:
        self.task, self.records, config = task, records, task.config
        self.addresses = records.addresses(config.data.train_split)
        self.examples = [
            (record, part, size)
            for record, address in enumerate(self.addresses)
            for part, size in enumerate(address.entry.sizes)
        ]
        if not self.examples:
            raise InputError(f"{records.path}: {config.data.train_split} has nothing to train on")
        sizes = [size for _, _, size in self.examples]
        buckets = config.data.buckets
        if not config.data.group_by_size:
            buckets = [bucket_for(max(sizes), buckets)]
        self.padded = np.array([bucket_for(size, buckets) for size in sizes])
        self.order: BucketedOrder | GroupedOrder
        batch_size, per_group = config.train.batch_size, config.train.per_group
        if per_group:
            groups = [self.addresses[record].entry.group for record, _, _ in self.examples]
            if batch_size % per_group or len(set(groups)) < 2:
                raise InputError(
                    f"train.per_group ({per_group}) must divide train.batch_size ({batch_size}), "
                    f"and needs two identities or classes; the records have {len({*groups} - {''})}"
                )
            self.order = GroupedOrder(groups, per_group, batch_size, config.seed)
        else:
            self.order = BucketedOrder(self.padded, batch_size, config.seed)

        memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        fits = records.size(config.data.train_split) <= config.data.cache_share * memory
        keep: Callable[[Any], Any] = functools.cache if fits else lambda function: function
        self._item = keep(self._read) if task.augments else self._read
        self._fixed_example = keep(self._example)

    def bucket(self, step: int) -> int:
        return int(self.padded[self.order(step)].max())

    def __call__(self, step: int) -> Arrays:
        """This host's share. `step` counts from 0."""
        indices = list(enumerate(self.order(step).tolist()))
        examples = [
            self._example(index, step, slot) if self.task.augments else self._fixed_example(index)
            for slot, index in indices[host_share(len(indices))]
        ]
        return self.task.collate(examples, self.bucket(step))

    def shapes(self, bucket: int) -> Arrays:
        """Of the global batch."""
        example = self._example(int(np.argmin([size for _, _, size in self.examples])))
        size = self.order.batch_size
        return jax.tree.map(
            lambda x: jax.ShapeDtypeStruct((size, *x.shape[1:]), x.dtype),
            self.task.collate([example], bucket),
        )

    def _read(self, record: int) -> Item:
        return self.task.parse(self.records.read(self.addresses[record]), annotated=True)

    def _example(self, index: int, step: int = 0, slot: int = 0) -> Arrays:
        record, part, _ = self.examples[index]
        item = self._item(record)
        rng = np.random.default_rng([self.task.config.seed, step, slot, 1])
        with located(f"{self.records.path}: {self.addresses[record].entry.id}"):
            return self.task.training_example(item, part, rng)
