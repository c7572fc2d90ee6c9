"""What the engine asks of a task, split by who asks.

An `Item` is one decoded record, such as a video. A `Batch` is a tree of arrays, for one example or
for several stacked. A `Tally` is one item's part in the scores.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self, TypeAlias, TypeVar

import msgspec
import numpy as np
from flax import nnx
from jaxtyping import Array, PyTree

from vrdjax.io.files import PathLike
from vrdjax.io.json_files import Json
from vrdjax.records.examples import Example
from vrdjax.records.folder import Records
from vrdjax.training.config import Config

if TYPE_CHECKING:
    from vrdjax.training.inference import Ensemble, Predictor

Weights: TypeAlias = dict[str, Any]  # arrays by name, such as "encoder/reduce/first/kernel"

Item = TypeVar("Item")
Batch = TypeVar("Batch")
Tally = TypeVar("Tally")
Module = TypeVar("Module", bound=nnx.Module)
Read = TypeVar("Read", covariant=True)
Built = TypeVar("Built", bound=nnx.Module, covariant=True)
Given = TypeVar("Given", contravariant=True)


class RateMultiplier(NamedTuple):
    """How a weight's learning rate differs from the schedule's."""

    factor: float = 1.0  # at 0, the weight has no gradient at all
    delay: float = 0.0  # the share of the steps for which it is held still at first


class Buildable(Protocol[Built]):
    """For the state and the export. The config and the metadata are all it takes to remake it."""

    @property
    def config(self) -> Config: ...

    @property
    def metadata(self) -> msgspec.Struct:
        """What the model took from its data, such as a vocabulary."""

    def build_model(self, rngs: nnx.Rngs) -> Built: ...

    def rate_multiplier(self, name: str) -> RateMultiplier: ...

    def unused_settings(self) -> Mapping[str, str]:
        """The settings, or sections, that do nothing beside the others; and for each, why."""


class Readable(Protocol[Read]):
    """For whatever reads records."""

    @property
    def kind(self) -> str:
        """The task that its records are for, such as "relation"."""

    def require_compatible(self, records: Records) -> None:
        """Raise `InputError` unless the model can take these records."""

    def parse(self, record: Example, annotated: bool) -> Read: ...


class Trainable(Buildable[Module], Readable[Item], Protocol[Module, Item, Batch]):
    """For the batches and the step."""

    @property
    def augments(self) -> bool:
        """Whether `training_example` uses its generator."""

    @property
    def counters(self) -> Sequence[str]:
        """The names in `loss_sums` that are no loss, but counts to total over the run."""

    def initial_weights(self, random: Weights, records: Records) -> Weights:
        """`random`, with whatever starts from the data put in."""

    def adopt(self, weights: Weights, source: Self, source_weights: Weights) -> Weights:
        """`weights`, with all that fits taken from another model of this task."""

    def training_example(self, item: Item, part: int, rng: np.random.Generator) -> Batch: ...

    def collate(self, examples: Sequence[Batch], bucket: int) -> Batch: ...

    def loss_sums(self, model: Module, batch: Batch) -> Mapping[str, Array]:
        """Each term, summed over the batch."""

    def loss_scales(self, batch: Batch) -> Mapping[str, Array]:
        """Each term's factor, from the whole batch, so that means survive computing it in parts."""


class Written(NamedTuple):
    items: int
    contents: str  # in words, such as "the answers to 9 questions"
    highlights: Sequence[str] = ()  # lines to show a person


class Pipeline(Protocol[Given]):
    """From items to predictions."""

    def predict(self, items: Iterable[Given]) -> Iterator[tuple[Any, Any]]:
        """Each item, or each part such as a video's questions, with its prediction."""

    def write(self, out: PathLike, items: Iterable[Given]) -> Written:
        """Predict into a file, whose suffix gives its form."""


class Predictive(Buildable[Module], Readable[Item], Protocol[Module, Item, Tally]):
    """For prediction and scores."""

    def infer(self, model: Module, batch: PyTree) -> PyTree:
        """On the device. It gives a named tuple of arrays."""

    def inference_shapes(self, batch: int, bucket: int) -> PyTree:
        """What `infer` takes, for sizes that may be symbolic."""

    def pipeline(self, ensemble: "Ensemble[Self]", options: Json) -> Pipeline[Item]:
        """`options` are the caller's, such as a threshold."""

    def tallies(
        self, predictor: "Predictor[Self]", items: Iterable[Item], records: Records, split: str
    ) -> Iterable[Tally]:
        """In a form that JSON can carry between hosts."""

    def scores(self, tallies: Sequence[Tally]) -> Json:
        """The first is the headline, for which higher is better."""

    def tuned(self, predictor: "Predictor[Self]", items: Iterable[Item]) -> Self:
        """With whatever it chooses on the validation split, such as a threshold."""


class Task(
    Trainable[Module, Item, Batch],
    Predictive[Module, Item, Tally],
    Protocol[Module, Item, Batch, Tally],
):
    """A model with its data, loss and score."""


AnyTask: TypeAlias = Task[Any, Any, Any, Any]  # one that is known only by its name in a config
