"""What the relation task asks of a head: the part that turns tracklets into relations."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array, PyTree

from vrdjax.structures import Relation, Stretch, Video
from vrdjax.training.inference import Predictor
from vrdjax.training.task import AnyTask

Module = TypeVar("Module", bound=nnx.Module)
Batch = TypeVar("Batch")


class Request(NamedTuple):
    threshold: float  # the least probability of an event
    predicates: frozenset[str]
    ranks: bool  # whether the challenge's ranking is wanted too
    least_ranked: float = 0.0  # the least probability of a guess in that ranking


class Found(NamedTuple):
    """A video's relations, each list best first."""

    events: list[Relation]  # one for each thing that happens, scored by its probability
    ranking: list[Relation]  # the guesses that score best in the challenge


class Head(Protocol[Module, Batch]):
    """Made as `Head(config, metadata)`. `Batch` is a tree of arrays, for one example or several."""

    @property
    def counters(self) -> Sequence[str]:
        """The names in `loss_sums` that are counts, and no loss."""

    @property
    def augments(self) -> bool:
        """Whether `training_example` uses its generator."""

    @property
    def ranks_by_default(self) -> bool:
        """Whether Python callers get the ranking, and not the events, unless they ask."""

    def unused_settings(self) -> Mapping[str, str]:
        """The settings, or sections, that do nothing with this head; and for each, why."""

    def build_model(self, dtype: DTypeLike, rngs: nnx.Rngs) -> Module: ...

    def training_example(
        self, video: Video, stretch: Stretch, rng: np.random.Generator
    ) -> Batch: ...

    def collate(self, examples: Sequence[Batch], bucket: int) -> Batch:
        """`bucket` is at least the number of tracklets in any of them."""

    def loss_sums(self, model: Module, batch: Batch) -> Mapping[str, Array]:
        """Each term, summed over the batch."""

    def loss_scales(self, batch: Batch) -> Mapping[str, Array]:
        """Each term's factor."""

    def infer(self, model: Module, batch: Batch) -> PyTree:
        """On the device. It gives a named tuple of arrays."""

    def inference_shapes(self, batch: int, bucket: int) -> PyTree:
        """What `infer` takes, for sizes that may be symbolic."""

    def find(
        self, predictor: Predictor[AnyTask], videos: Iterable[Video], request: Request
    ) -> Iterator[tuple[Video, Found]]:
        """Each video with its relations, in any order. `predictor(batch)` runs `infer`."""
