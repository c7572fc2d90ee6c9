"""What action recognition, skeletons and question answering share: choosing one of several."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Float, Int

from vrdjax.errors import InputError, located
from vrdjax.io.files import PathLike
from vrdjax.nn.losses import cross_entropy
from vrdjax.records.examples import Example
from vrdjax.records.folder import Records
from vrdjax.tasks.shared.accuracy import accuracy_scores
from vrdjax.tasks.shared.choices import Choice, write_choices
from vrdjax.tasks.shared.transfer import adopted
from vrdjax.training.config import NonNegative, Rate, Section
from vrdjax.training.task import Arrays, Pace, Weights

Chances = dict[Choice, float]  # each choice's probability, best first

# Blends each example's inputs with those of the one before it, and gives the share that it keeps.
Mix = Callable[[Arrays, Int[Array, " batch"]], tuple[Arrays, Float[Array, " batch"]]]


class LossConfig(Section):
    smoothing: Rate = 0.1
    focus: NonNegative = 0.0  # gamma of the focal loss


class Case(NamedTuple):
    """One clip, sequence or question."""

    id: str
    truth: Choice | None
    kind: str  # which it is scored under
    content: Any


class Recogniser(Protocol):
    """A task's own part. Its model maps (inputs, seeds) to logits; only training has seeds."""

    @property
    def config(self) -> Any: ...

    @property
    def facts(self) -> Any: ...

    def build_model(self, rngs: nnx.Rngs) -> nnx.Module: ...

    def pretrained(self, random: Weights) -> Weights:
        """Those of the weights that do not start at random."""

    def pace(self, name: str) -> Pace: ...

    def require_fit(self, facts: Mapping[str, Any]) -> None:
        """Raise `InputError` unless the model can take records with these facts."""

    def cases(self, record: Example) -> list[Case]:
        """They do not depend on the config, so the members of an ensemble share them."""

    def choices(self, case: Case) -> Sequence[Choice | None]:
        """What each logit stands for. `None` is never chosen."""

    def inputs(self, case: Case | None, rng: np.random.Generator | None) -> Arrays:
        """A named tuple: drawn for training if there is a generator, and blank with no case."""


class Batch(NamedTuple):
    inputs: Arrays
    labels: Int[Any, " batch"]
    seeds: Int[Any, " batch"]


class Outputs(NamedTuple):
    probabilities: Float[Any, "batch choice"]


class Classifier:
    """A `Recogniser`, as the training engine sees it."""

    augments, counters = True, ()

    def __init__(self, recogniser: Recogniser, mix: Mix | None = None) -> None:
        self.mix = mix
        self.recogniser, self.config, self.facts = recogniser, recogniser.config, recogniser.facts
        self.build_model, self.pace = recogniser.build_model, recogniser.pace

    def initial_weights(self, random: Weights, records: Records) -> Weights:
        return random | self.recogniser.pretrained(random)

    def adopt(self, weights: Weights, source: "Classifier", source_weights: Weights) -> Weights:
        ours, theirs = (getattr(each.facts, "classes", ()) for each in (self, source))
        return adopted(weights, ours, source_weights, theirs)

    def require_fit(self, records: Records) -> None:
        with located(records.path):
            self.recogniser.require_fit(records.facts)

    def parse(self, record: Example, annotated: bool) -> list[Case]:
        return self.recogniser.cases(record)

    def training_example(self, item: list[Case], part: int, rng: np.random.Generator) -> Batch:
        case = item[part]
        if case.truth is None:
            raise InputError("it has no label to train on")
        label = np.int32(self.recogniser.choices(case).index(case.truth))
        return Batch(self.recogniser.inputs(case, rng), label, rng.integers(2**31, dtype=np.int32))

    def pieces(self, item: list[Case]) -> list[Case]:
        return item

    def inference_example(self, item: Case) -> Arrays:
        return self.recogniser.inputs(item, None)

    def size(self, item: Case) -> int:
        return 1

    def collate(self, examples: Sequence[Arrays], bucket: int) -> Arrays:
        return jax.tree.map(lambda *arrays: np.stack(arrays), *examples)

    def loss_sums(self, model: Any, batch: Batch) -> dict[str, Array]:
        smoothing, focus = self.config.loss.smoothing, self.config.loss.focus
        if self.mix:
            inputs, shares = self.mix(batch.inputs, batch.seeds)
            logits = model(inputs, batch.seeds)
            own = cross_entropy(logits, batch.labels, smoothing, focus)
            other = cross_entropy(logits, jnp.roll(batch.labels, 1), smoothing, focus)
            losses = shares * own + (1 - shares) * other
        else:
            logits = model(batch.inputs, batch.seeds)
            losses = cross_entropy(logits, batch.labels, smoothing, focus)
        accuracy = 100 * (logits.argmax(-1) == batch.labels).sum() / self.config.train.batch_size
        return {"cross_entropy": losses.sum(), "accuracy": accuracy}

    def loss_scales(self, batch: Batch) -> dict[str, Array]:
        return {"cross_entropy": jnp.float32(1 / len(batch.labels))}

    def infer(self, model: Any, batch: Arrays) -> Outputs:
        return Outputs(jax.nn.softmax(model(batch, None).astype(jnp.float32)))

    def inference_shapes(self, batch: Any, bucket: Any) -> Arrays:
        blank = self.recogniser.inputs(None, None)
        return jax.tree.map(lambda x: jax.ShapeDtypeStruct((batch, *x.shape), x.dtype), blank)

    def decode(self, item: Case, outputs: Outputs) -> Chances:
        pairs = zip(self.recogniser.choices(item), outputs.probabilities.tolist(), strict=False)
        return _best_first({choice: chance for choice, chance in pairs if choice is not None})

    def merge(self, predictions: Sequence[Chances], shares: Sequence[float]) -> Chances:
        total: Chances = {}
        for chances, share in zip(predictions, shares, strict=True):
            for choice, chance in chances.items():
                total[choice] = total.get(choice, 0.0) + share * chance
        return _best_first(total)

    def write_predictions(self, out: PathLike, results: Iterable[tuple[Case, Chances]]) -> int:
        return write_choices(out, ((case.id, chances) for case, chances in results))

    def tallier(self, records: Records, split: str) -> Callable[[Case, Chances], Any]:
        def tally(case: Case, chances: Chances) -> tuple[str, bool] | None:
            return None if case.truth is None else (case.kind, next(iter(chances)) == case.truth)

        return tally

    def scores(self, tallies: Sequence[Any]) -> dict[str, Any]:
        return accuracy_scores(filter(None, tallies))


def _best_first(chances: Chances) -> Chances:
    return dict(sorted(chances.items(), key=lambda pair: -pair[1]))
