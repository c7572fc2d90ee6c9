"""Running a model, or an ensemble, over a stream of items on this host's devices."""

import itertools
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, Protocol, TypeAlias, TypeVar

import jax
from jaxtyping import PyTree

from vrdjax.backend import backend, compiler_options
from vrdjax.io.json_files import Json
from vrdjax.records.folder import Address, Records
from vrdjax.records.loader import bucket_for, prefetch, worker_threads
from vrdjax.training.config import DataConfig
from vrdjax.training.distributed import by_example, make_mesh, on_every_host, replicated
from vrdjax.training.state import AbstractModel
from vrdjax.training.task import Batch, Item, Module, Predictive, Readable, Tally, Weights

Prediction = TypeVar("Prediction")
Model = TypeVar("Model", bound=Predictive[Any, Any, Any], covariant=True)
Given = TypeVar("Given", contravariant=True)
Results: TypeAlias = Iterator[tuple[Item, Prediction]]


class Batching(Protocol[Given, Batch]):
    """For a model that takes each item whole."""

    def size(self, item: Given) -> int:
        """What the buckets count."""

    def inference_example(self, item: Given) -> Batch: ...

    def collate(self, examples: Sequence[Batch], bucket: int) -> Batch: ...


class Predictor(Generic[Model]):
    """One model on the devices, compiled for each shape that it meets."""

    def __init__(
        self, task: Model, weights: Weights, abstract: AbstractModel[Module] | None = None
    ) -> None:
        built = abstract or AbstractModel(task)
        self.task, self.mesh = task, make_mesh(jax.local_devices())
        self._infer = jax.jit(
            lambda weights, batch: task.infer(built(weights), batch),
            compiler_options=compiler_options(),
        )
        self.use(weights)

    def use(self, weights: Weights) -> None:
        self.weights = jax.device_put(weights, replicated(self.mesh))

    def __call__(self, batch: PyTree) -> PyTree:
        """The task's `infer`, for a batch whose first axis is a multiple of the devices."""
        outputs = self._infer(self.weights, jax.device_put(batch, by_example(self.mesh)))
        return jax.device_get(outputs)

    def in_batches(
        self, items: Iterable[Item], batching: Batching[Item, Batch]
    ) -> Results[Item, PyTree]:
        """Each item with its row of outputs, in bounded memory, and in an order of like sizes."""

        def run(batch: tuple[list[Item], int, int]) -> list[tuple[Item, PyTree]]:
            items, rows, bucket = batch
            examples = [batching.inference_example(item) for item in items]
            outputs = self(batching.collate(examples + examples[-1:] * (rows - len(items)), bucket))
            return [(x, jax.tree.map(operator.itemgetter(k), outputs)) for k, x in enumerate(items)]

        threads, batches = worker_threads(), like_sized(items, batching.size, self.task.config.data)
        return itertools.chain.from_iterable(prefetch(run, batches, threads, threads))


class Ensemble(Generic[Model]):
    """Its members count in proportion to their `shares`, or else equally."""

    def __init__(self, members: Sequence[Predictor[Model]], shares: Sequence[float] = ()) -> None:
        shares = shares or [1] * len(members)
        self.members, self.shares = members, [each / sum(shares) for each in shares]

    def predict(
        self,
        items: Iterable[Item],
        by_one: Callable[[Predictor[Model], Iterable[Item]], Results[Item, Prediction]],
        merge: Callable[[Sequence[Prediction], Sequence[float]], Prediction],
    ) -> Results[Item, Prediction]:
        """Each member may answer in its own order."""
        if len(self.members) == 1:
            yield from by_one(self.members[0], items)
            return
        waiting: dict[int, dict[int, Prediction]] = defaultdict(dict)
        streams = map(by_one, self.members, itertools.tee(items, len(self.members)))
        for results in zip(*streams, strict=True):
            for member, (item, prediction) in enumerate(results):
                waiting[id(item)][member] = prediction
                if len(waiting[id(item)]) == len(results):
                    found = waiting.pop(id(item))
                    yield item, merge([found[k] for k in sorted(found)], self.shares)


def like_sized(
    items: Iterable[Item], size: Callable[[Item], int], config: DataConfig
) -> Iterator[tuple[list[Item], int, int]]:
    """(items, rows, bucket). A bucket keeps one number of rows, and so compiles once."""
    most, budget = backend().inference_items, backend().inference_budget
    devices = jax.local_device_count()
    waiting: dict[int, list[Item]] = defaultdict(list)
    rows: dict[int, int] = {}
    for item in items:
        bucket = bucket_for(size(item), config.buckets)
        waiting[bucket].append(item)
        each = config.inference_batch or min(max(budget // bucket, 1), most)
        if len(waiting[bucket]) == devices * each:
            rows[bucket] = len(waiting[bucket])
            yield waiting.pop(bucket), rows[bucket], bucket
    for bucket, rest in waiting.items():
        yield rest, rows.get(bucket) or bucket_for(len(rest), [devices]), bucket


def read_items(
    task: Readable[Item], records: Records, split: str, annotated: bool, share: slice = slice(None)
) -> Iterator[Item]:
    records.require_task(task.kind)
    task.require_compatible(records)
    addresses, threads = records.addresses(split)[share], worker_threads()

    def read(address: Address) -> Item:
        return task.parse(records.read(address), annotated)

    return prefetch(read, addresses, threads, 2 * threads)


def score_split(
    predictor: Predictor[Predictive[Module, Item, Tally]], records: Records, split: str
) -> Json:
    """Every host scores its own share of the items, and gets the scores of them all."""
    task = predictor.task

    def tally_share() -> list[Tally]:
        share = slice(jax.process_index(), None, jax.process_count())
        items = read_items(task, records, split, annotated=True, share=share)
        return list(task.tallies(predictor, items, records, split))

    return task.scores([tally for share in on_every_host(tally_share) for tally in share])
