"""What the engine asks of a task."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from flax import nnx
from jaxtyping import Array

from vrdjax.io.files import PathLike
from vrdjax.records.examples import Example
from vrdjax.records.folder import Records

Weights: TypeAlias = dict[str, Any]  # arrays by name, such as "encoder/reduce/first/kernel"
Item: TypeAlias = Any  # one decoded record, such as a video
Arrays: TypeAlias = Any  # a tree of arrays: for one example, or stacked into a batch
Prediction: TypeAlias = Any


class Pace(NamedTuple):
    """How a weight learns."""

    rate: float = 1.0  # a factor on the learning rate; at 0, the weight has no gradient at all
    delay: float = 0.0  # the share of the steps for which it is held still at first


class Task(Protocol):
    """A model with its data, loss and score. Its config and facts are all it takes to remake it."""

    @property
    def config(self) -> Any:
        """A `training.config.Config`, with the task's own sections added."""

    @property
    def facts(self) -> Any:
        """What the model took from its data, such as a vocabulary. It can be written as JSON."""

    # The model

    def build_model(self, rngs: nnx.Rngs) -> nnx.Module: ...

    def initial_weights(self, random: Weights, records: Records) -> Weights:
        """`random`, with whatever starts from the data put in."""

    def adopt(self, weights: Weights, source: Any, source_weights: Weights) -> Weights:
        """`weights`, with all that fits taken from another model of this task."""

    def pace(self, name: str) -> Pace: ...

    # Batches, on the host

    def require_fit(self, records: Records) -> None:
        """Raise `InputError` unless the model can take these records."""

    def parse(self, record: Example, annotated: bool) -> Item: ...

    @property
    def augments(self) -> bool:
        """Whether `training_example` uses its generator."""

    def training_example(self, item: Item, part: int, rng: np.random.Generator) -> Arrays: ...

    def pieces(self, item: Item) -> Sequence[Item]:
        """The items to predict on: the item itself, or parts such as a video's questions."""

    def inference_example(self, item: Item) -> Arrays: ...

    def size(self, item: Item) -> int:
        """What the buckets count."""

    def collate(self, examples: Sequence[Arrays], bucket: int) -> Arrays: ...

    # The loss, on the device

    @property
    def counters(self) -> Sequence[str]:
        """The names in `loss_sums` that are no loss, but counts to total over the run."""

    def loss_sums(self, model: Any, batch: Arrays) -> Mapping[str, Array]:
        """Each term, summed over the batch."""

    def loss_scales(self, batch: Arrays) -> Mapping[str, Array]:
        """Each term's factor, from the whole batch, so that means survive computing it in parts."""

    # Prediction and scores

    def infer(self, model: Any, batch: Arrays) -> Arrays: ...

    def inference_shapes(self, batch: Any, bucket: Any) -> Arrays:
        """What `infer` takes, for sizes that may be symbolic."""

    def decode(self, item: Item, outputs: Arrays) -> Prediction:
        """On the host, from one item's row of `infer`."""

    def merge(self, predictions: Sequence[Prediction], shares: Sequence[float]) -> Prediction:
        """An ensemble's prediction, from its members'. Their shares sum to 1."""

    def write_predictions(self, out: PathLike, results: Iterable[tuple[Item, Prediction]]) -> int:
        """Returns how many there were."""

    def tallier(self, records: Records, split: str) -> Callable[[Item, Prediction], Any]:
        """A function giving one item's part in the scores, in a form that JSON can carry."""

    def scores(self, tallies: Sequence[Any]) -> dict[str, Any]:
        """The first is the headline, for which higher is better."""
