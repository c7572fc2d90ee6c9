"""Running a model, or an ensemble, over a stream of items on this host's devices."""

import itertools
import operator
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import jax

from vrdjax.records.folder import Address, Records
from vrdjax.records.loader import bucket_for, prefetch, worker_threads
from vrdjax.training.distributed import by_example, make_mesh, on_every_host, replicated
from vrdjax.training.state import Blueprint
from vrdjax.training.task import Arrays, Item, Prediction, Task, Weights

# A device's share of a batch: at most this many items, and this much of what the buckets count.
CPU_BATCH = 8, 32
ACCELERATOR_BATCH = 32, 1024


class Predictor:
    """One model, compiled for each shape that it meets."""

    def __init__(self, task: Task, weights: Weights, blueprint: Blueprint | None = None) -> None:
        blueprint = blueprint or Blueprint(task)
        self.task, self.mesh = task, make_mesh(jax.local_devices())
        self.infer = jax.jit(lambda weights, batch: task.infer(blueprint(weights), batch))
        self.use(weights)

    def use(self, weights: Weights) -> None:
        self.weights = jax.device_put(weights, replicated(self.mesh))

    def __call__(self, items: Sequence[Item], rows: int, bucket: int) -> list[Arrays]:
        """Each item's outputs, for the task to decode."""
        examples = [self.task.inference_example(item) for item in items]
        batch = self.task.collate(examples + examples[-1:] * (rows - len(items)), bucket)
        outputs = self.infer(self.weights, jax.device_put(batch, by_example(self.mesh)))
        outputs = jax.device_get(outputs)
        return [jax.tree.map(operator.itemgetter(row), outputs) for row in range(len(items))]


def predict(
    members: Sequence[Predictor], items: Iterable[Item], shares: Sequence[float] = ()
) -> Iterator[tuple[Item, Prediction]]:
    """Each item with its prediction, in bounded memory. Order changes, to batch like sizes.

    The members count in proportion to their `shares`, or else equally.
    """
    task, tasks = members[0].task, [member.task for member in members]
    shares = shares or [1] * len(members)
    shares = [each / sum(shares) for each in shares]

    def run(batch: tuple[list[Item], int, int]) -> Iterable[tuple[Any, ...]]:
        return zip(batch[0], *(member(*batch) for member in members), strict=True)

    threads, batches = worker_threads(), like_sized(task, items, jax.default_backend() == "cpu")
    # Decoded one at a time: a whole batch's objects would keep the garbage collector busy.
    for item, *outputs in itertools.chain.from_iterable(prefetch(run, batches, threads, threads)):
        found = [each.decode(item, row) for each, row in zip(tasks, outputs, strict=True)]
        yield item, found[0] if len(found) == 1 else task.merge(found, shares)


def like_sized(
    task: Task, items: Iterable[Item], on_cpu: bool
) -> Iterator[tuple[list[Item], int, int]]:
    """(items, rows, bucket). A bucket keeps one number of rows, and so compiles once."""
    most, budget = CPU_BATCH if on_cpu else ACCELERATOR_BATCH
    devices = jax.local_device_count()
    waiting: dict[int, list[Item]] = defaultdict(list)
    rows: dict[int, int] = {}
    for item in items:
        bucket = bucket_for(task.size(item), task.config.data.buckets)
        waiting[bucket].append(item)
        each = task.config.data.inference_batch or min(max(budget // bucket, 1), most)
        if len(waiting[bucket]) == devices * each:
            rows[bucket] = len(waiting[bucket])
            yield waiting.pop(bucket), rows[bucket], bucket
    for bucket, rest in waiting.items():
        yield rest, rows.get(bucket) or bucket_for(len(rest), [devices]), bucket


def read_items(
    task: Task, records: Records, split: str, annotated: bool, share: slice = slice(None)
) -> Iterator[Item]:
    task.require_fit(records)
    addresses, threads = records.addresses(split)[share], worker_threads()

    def read(address: Address) -> Sequence[Item]:
        return task.pieces(task.parse(records.read(address), annotated))

    return itertools.chain.from_iterable(prefetch(read, addresses, threads, 2 * threads))


def score_split(members: Sequence[Predictor], records: Records, split: str) -> dict[str, Any]:
    """Every host scores its own share of the items, and gets the scores of them all."""
    task = members[0].task

    def tally_share() -> list[Any]:
        tally = task.tallier(records, split)
        share = slice(jax.process_index(), None, jax.process_count())
        items = read_items(task, records, split, annotated=True, share=share)
        return [tally(item, prediction) for item, prediction in predict(members, items)]

    return task.scores([tally for share in on_every_host(tally_share) for tally in share])
