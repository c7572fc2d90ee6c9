"""The training batch of each step: a pure function of the seed and the step."""

import functools
from collections.abc import Sequence
from typing import Generic

import jax
import numpy as np

from vrdjax.errors import InputError, located
from vrdjax.io.process import memory_limit
from vrdjax.records.folder import Records
from vrdjax.records.loader import BucketedOrder, GroupedOrder, bucket_for
from vrdjax.training.distributed import host_share, processes_on_this_machine
from vrdjax.training.task import (
    Batch,
    Item,
    Module,
    Trainable,
)


class TrainingBatches(Generic[Module, Item, Batch]):
    def __init__(self, task: Trainable[Module, Item, Batch], records: Records) -> None:
        self.task, self.records, config = task, records, task.config
        self.addresses = records.addresses(config.data.train_split)
        repeats = [
            config.data.repeats.get(each.metadata.get("source", ""), 1) for each in records.parts
        ]
        self.examples = [
            (record, part, size)
            for record, address in enumerate(self.addresses)
            for part, size in enumerate(address.entry.sizes)
            for _ in range(repeats[address.part])
        ]
        if not self.examples:
            raise InputError(f"{records.path}: {config.data.train_split} has nothing to train on")
        sizes = [size for _, _, size in self.examples]
        buckets: Sequence[int] = config.data.buckets
        if "data.buckets" in task.unused_settings():
            buckets = [max(*sizes, 1)]
        elif not config.data.group_by_size:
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

        memory = memory_limit() / processes_on_this_machine()
        fits = records.size(config.data.train_split) <= config.data.cache_share * memory
        self._item = functools.cache(self._read) if fits and task.augments else self._read
        self._fixed_example = functools.cache(self._example) if fits else self._example

    def bucket(self, step: int) -> int:
        return int(self.padded[self.order(step)].max())

    def __call__(self, step: int) -> Batch:
        """This host's share. `step` counts from 0."""
        indices = list(enumerate(self.order(step).tolist()))
        examples = [
            self._example(index, step, slot) if self.task.augments else self._fixed_example(index)
            for slot, index in indices[host_share(len(indices))]
        ]
        return self.task.collate(examples, self.bucket(step))

    def shapes(self, bucket: int) -> Batch:
        """Of the global batch."""
        example = self._example(int(np.argmin([size for _, _, size in self.examples])))
        size = self.order.batch_size
        shapes: Batch = jax.tree.map(
            lambda x: jax.ShapeDtypeStruct((size, *x.shape[1:]), x.dtype),
            self.task.collate([example], bucket),
        )
        return shapes

    def _read(self, record: int) -> Item:
        return self.task.parse(self.records.read(self.addresses[record]), annotated=True)

    def _example(self, index: int, step: int = 0, slot: int = 0) -> Batch:
        record, part, _ = self.examples[index]
        item = self._item(record)
        rng = np.random.default_rng([self.task.config.seed, step, slot, 1])
        with located(f"{self.records.path}: {self.addresses[record].entry.id}"):
            return self.task.training_example(item, part, rng)
