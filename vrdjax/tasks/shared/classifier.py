"""What action recognition, skeletons and question answering share: choosing one of several."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeAlias, TypeVar

import jax
import jax.numpy as jnp
import msgspec
import numpy as np
from flax import nnx
from jaxtyping import Array, Float, Int, PyTree

from vrdjax.errors import InputError, located, refuse_options
from vrdjax.io.files import PathLike, require_suffix
from vrdjax.io.json_files import Json
from vrdjax.nn.losses import cross_entropy
from vrdjax.progress import progress
from vrdjax.records.examples import Example
from vrdjax.records.folder import Records
from vrdjax.tasks.shared import choices
from vrdjax.tasks.shared.accuracy import Outcome
from vrdjax.tasks.shared.choices import Choice
from vrdjax.tasks.shared.transfer import adopted
from vrdjax.training.config import WITHOUT_BUCKETS, Config, NonNegative, Rate, Section, Settings
from vrdjax.training.inference import Ensemble, Predictor, Results
from vrdjax.training.own_code import imported
from vrdjax.training.task import RateMultiplier, Weights, Written

Content = TypeVar("Content")
Inputs = TypeVar("Inputs")
Made = TypeVar("Made", covariant=True)
Probabilities: TypeAlias = dict[Choice, float]  # of each choice, best first
# Blends each example's inputs with those of the one before it, and gives the share that it keeps.
Mix: TypeAlias = Callable[[Inputs, Int[Array, " batch"]], tuple[Inputs, Float[Array, " batch"]]]


class LossConfig(Section):
    smoothing: Rate = 0.1
    focus: NonNegative = 0.0  # gamma of the focal loss
    function: str = ""  # your own `module:function`, from (logits, labels) to each example's loss


class ClassifierConfig(Config):
    loss: LossConfig = msgspec.field(default_factory=LossConfig)


@dataclass(frozen=True, eq=False)
class Case(Generic[Content]):
    """One clip, sequence or question."""

    id: str
    truth: Choice | None
    kind: str  # which it is scored under
    content: Content


class Recogniser(Protocol[Content, Made]):
    """A task's own part. Its model maps (inputs, seeds) to logits; only training has seeds."""

    kind: str  # the task that its records are for
    noun: str  # for its predictions, as in "the answers to {} questions"

    @property
    def config(self) -> ClassifierConfig: ...

    @property
    def metadata(self) -> msgspec.Struct: ...

    def build_model(self, rngs: nnx.Rngs) -> nnx.Module: ...

    def pretrained(self, random: Weights) -> Weights:
        """Those of the weights that do not start at random."""

    def rate_multiplier(self, name: str) -> RateMultiplier: ...

    def unused_settings(self) -> dict[str, str]: ...

    def require_compatible(self, metadata: Settings) -> None:
        """Raise `InputError` unless the model can take records with these metadata."""

    def cases(self, record: Example) -> list[Case[Content]]:
        """They do not depend on the config, so the members of an ensemble share them."""

    def choices(self, case: Case[Content]) -> Sequence[Choice | None]:
        """What each logit stands for. `None` is never chosen."""

    def inputs(self, case: Case[Content] | None, rng: np.random.Generator | None) -> Made:
        """A named tuple: drawn for training if there is a generator, and blank with no case."""

    def scores(self, outcomes: Iterable[Outcome]) -> Json: ...


class Batch(NamedTuple, Generic[Inputs]):
    inputs: Inputs
    labels: Int[Any, "*batch"]
    seeds: Int[Any, "*batch"]


class Outputs(NamedTuple):
    probabilities: Float[Any, "*batch choice"]


class Classifier(Generic[Content, Inputs]):
    """A `Recogniser`, as the training engine sees it."""

    augments, counters = True, ()

    def __init__(
        self, recogniser: Recogniser[Content, Inputs], mix: Mix[Inputs] | None = None
    ) -> None:
        self.recogniser, self.mix, self.kind = recogniser, mix, recogniser.kind
        self.config, self.metadata = recogniser.config, recogniser.metadata
        self.build_model, self.rate_multiplier = recogniser.build_model, recogniser.rate_multiplier

    def unused_settings(self) -> dict[str, str]:
        own = dict.fromkeys(("loss.smoothing", "loss.focus"), "with loss.function")
        unused = WITHOUT_BUCKETS | self.recogniser.unused_settings()
        return unused | own if self.config.loss.function else unused

    def initial_weights(self, random: Weights, records: Records) -> Weights:
        return random | self.recogniser.pretrained(random)

    def adopt(self, weights: Weights, source: Self, source_weights: Weights) -> Weights:
        ours, theirs = (getattr(each.metadata, "classes", ()) for each in (self, source))
        return adopted(weights, ours, source_weights, theirs)

    def require_compatible(self, records: Records) -> None:
        with located(records.path):
            self.recogniser.require_compatible(records.metadata)

    def parse(self, record: Example, annotated: bool) -> list[Case[Content]]:
        return self.recogniser.cases(record)

    def training_example(
        self, item: list[Case[Content]], part: int, rng: np.random.Generator
    ) -> Batch[Inputs]:
        case = item[part]
        if case.truth is None:
            raise InputError("it has no label to train on")
        label = np.array(self.recogniser.choices(case).index(case.truth), np.int32)
        inputs = self.recogniser.inputs(case, rng)
        return Batch(inputs, label, np.array(rng.integers(2**31, dtype=np.int32)))

    def inference_example(self, item: Case[Content]) -> Inputs:
        return self.recogniser.inputs(item, None)

    def size(self, item: Case[Content]) -> int:
        return 1

    def collate(self, examples: Sequence[PyTree], bucket: int) -> PyTree:
        return jax.tree.map(lambda *arrays: np.stack(arrays), *examples)

    def loss_sums(self, model: PyTree, batch: Batch[Inputs]) -> dict[str, Array]:
        labels, seeds = jnp.asarray(batch.labels), jnp.asarray(batch.seeds)
        if self.mix:
            inputs, shares = self.mix(batch.inputs, seeds)
            logits = model(inputs, seeds)
            own, other = self._loss(logits, labels), self._loss(logits, jnp.roll(labels, 1))
            losses = shares * own + (1 - shares) * other
        else:
            logits = model(batch.inputs, seeds)
            losses = self._loss(logits, labels)
        accuracy = 100 * (logits.argmax(-1) == labels).sum() / self.config.train.batch_size
        return {"cross_entropy": losses.sum(), "accuracy": accuracy}

    def loss_scales(self, batch: Batch[Inputs]) -> dict[str, Array]:
        return {"cross_entropy": jnp.float32(1 / len(batch.labels))}

    def infer(self, model: PyTree, batch: Inputs) -> Outputs:
        return Outputs(jax.nn.softmax(model(batch, None).astype(jnp.float32)))

    def inference_shapes(self, batch: int, bucket: int) -> PyTree:
        blank = self.recogniser.inputs(None, None)
        return jax.tree.map(lambda x: jax.ShapeDtypeStruct((batch, *x.shape), x.dtype), blank)

    def pipeline(self, ensemble: Ensemble[Self], options: Json) -> "Choosing[Content, Inputs]":
        refuse_options(options, f"with a model for the task {self.kind}")
        return Choosing(ensemble)

    def tallies(
        self,
        predictor: Predictor[Self],
        items: Iterable[list[Case[Content]]],
        records: Records,
        split: str,
    ) -> Iterator[Outcome]:
        for case, probabilities in Choosing(Ensemble([predictor])).predict(items):
            if case.truth is not None:
                yield case.kind, next(iter(probabilities)) == case.truth

    def scores(self, tallies: Sequence[Outcome]) -> Json:
        return self.recogniser.scores(tallies)

    def tuned(self, predictor: Predictor[Self], items: Iterable[list[Case[Content]]]) -> Self:
        return self

    def _loss(self, logits: Array, labels: Array) -> Array:
        config = self.config.loss
        if config.function:
            return jnp.asarray(imported(config.function)(logits, labels))
        return cross_entropy(logits, labels, config.smoothing, config.focus)


class Choosing(Generic[Content, Inputs]):
    """The weighted mean of the members' probabilities."""

    def __init__(self, ensemble: Ensemble[Classifier[Content, Inputs]]) -> None:
        self.ensemble = ensemble

    def predict(
        self, items: Iterable[list[Case[Content]]]
    ) -> Results[Case[Content], Probabilities]:
        return self.ensemble.predict(
            itertools.chain.from_iterable(items), self._by_one, weighted_mean
        )

    def write(self, out: PathLike, items: Iterable[list[Case[Content]]]) -> Written:
        require_suffix(out, *choices.SUFFIXES)
        results = progress(self.predict(items), "predicting")
        count = choices.write_choices(out, ((case.id, found) for case, found in results))
        return Written(count, self.ensemble.members[0].task.recogniser.noun.format(count))

    def _by_one(
        self, predictor: Predictor[Classifier[Content, Inputs]], cases: Iterable[Case[Content]]
    ) -> Results[Case[Content], Probabilities]:
        task = predictor.task
        for case, outputs in predictor.in_batches(cases, task):
            pairs = zip(task.recogniser.choices(case), outputs.probabilities.tolist(), strict=False)
            yield case, _best_first({name: each for name, each in pairs if name is not None})


def weighted_mean(members: Sequence[Probabilities], shares: Sequence[float]) -> Probabilities:
    total: Probabilities = {}
    for probabilities, share in zip(members, shares, strict=True):
        for choice, probability in probabilities.items():
            total[choice] = total.get(choice, 0.0) + share * probability
    return _best_first(total)


def _best_first(probabilities: Mapping[Choice, float]) -> Probabilities:
    return dict(sorted(probabilities.items(), key=lambda pair: -pair[1]))
