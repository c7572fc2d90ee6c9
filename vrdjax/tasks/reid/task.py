"""Re-identification, as the training engine sees it. A picture's prediction is its embedding."""

import base64
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Float, Int, UInt8
from PIL import Image

from vrdjax.errors import InputError
from vrdjax.geometry import Floats
from vrdjax.io.files import PathLike
from vrdjax.io.json_files import convert
from vrdjax.nn import images
from vrdjax.nn.losses import cross_entropy
from vrdjax.records.examples import Example
from vrdjax.records.folder import Records
from vrdjax.records.frames import Frames, resized
from vrdjax.tasks.reid.config import AugmentConfig, ReidConfig
from vrdjax.tasks.reid.data import PeopleFacts, Person, Picture, labels_of
from vrdjax.tasks.reid.loss import circle_loss, triplet_loss
from vrdjax.tasks.reid.metrics import retrieval_scores
from vrdjax.tasks.reid.model import ReidModel
from vrdjax.tasks.reid.predictions import Ranking, write_ranking
from vrdjax.tasks.reid.ranking import ranked
from vrdjax.tasks.shared.backbone import BackboneFacts, backbone_weights, pace_in, with_backbone
from vrdjax.tasks.shared.transfer import adopted
from vrdjax.training.config import checked
from vrdjax.training.state import compute_dtype
from vrdjax.training.task import Pace, Weights


class ReidFacts(PeopleFacts, frozen=True):
    backbone: BackboneFacts


class Batch(NamedTuple):
    pixels: UInt8[Any, "batch height width 3"]
    identities: Int[Any, " batch"] | None = None
    seeds: Int[Any, " batch"] | None = None


class Outputs(NamedTuple):
    embeddings: Float[Any, "batch dim"]


def make_task(settings: Mapping[str, Any], facts: Mapping[str, Any]) -> "ReidTask":
    config = checked(settings, ReidConfig)
    facts = with_backbone(facts, config.backbone, min(config.model.height, config.model.width))
    return ReidTask(config, convert(facts, ReidFacts))


def augmented(config: AugmentConfig, picture: Array, seed: Array) -> Array:
    keys = jax.random.split(jax.random.key(seed), 4)
    picture = images.colour_jittered(keys[0], picture, config.colour, config.tint)
    picture = images.mirrored(keys[1], images.shifted(keys[2], picture, config.pad), config.mirror)
    return images.erased(keys[3], picture, config.erase)


class ReidTask:
    augments, counters = True, ()

    def __init__(self, config: ReidConfig, facts: ReidFacts) -> None:
        self.config, self.facts = config, facts
        self.numbers = {identity: k for k, identity in enumerate(facts.identities)}

    def build_model(self, rngs: nnx.Rngs) -> nnx.Module:
        count, dtype = len(self.facts.identities), compute_dtype(self.config)
        return ReidModel(self.config, self.facts.backbone, count, dtype=dtype, rngs=rngs)

    def initial_weights(self, random: Weights, records: Records) -> Weights:
        """The parts' layer starts as a copy of the backbone's last."""
        weights = random | backbone_weights(self.config.backbone, self.facts.backbone, random)
        last = f"backbone/layers/{getattr(self.facts.backbone.shape, 'num_hidden_layers', 0) - 1}/"
        return {name: np.array(weights[name.replace("part_layer/", last)]) for name in weights}

    def adopt(self, weights: Weights, source: "ReidTask", source_weights: Weights) -> Weights:
        """Another data set gives the same numbers to other people, so names alone do not match."""
        ours = self.facts.identities
        return adopted(
            weights, ours, source_weights, ours if source.facts.identities == ours else ()
        )

    def pace(self, name: str) -> Pace:
        backbone = self.config.backbone
        if name.startswith("part_layer/") and backbone.rate:
            return Pace(backbone.rate, backbone.delay)
        return pace_in(name, backbone=backbone)

    def require_fit(self, records: Records) -> None:
        """Any pictures fit."""

    def parse(self, record: Example, annotated: bool) -> Picture:
        return Picture(record["id"].decode(), Frames(**record["picture"]))

    def training_example(self, item: Picture, part: int, rng: np.random.Generator) -> Batch:
        number = self.numbers.get(Person.of(item.id).identity)
        if number is None:
            raise InputError("its identity is not among those to train on")
        seed = rng.integers(2**31, dtype=np.int32)
        return Batch(self.inference_example(item).pixels, np.int32(number), seed)

    def pieces(self, item: Picture) -> list[Picture]:
        return [item]

    def inference_example(self, item: Picture) -> Batch:
        image = item.image if isinstance(item.image, Image.Image) else item.image.image(0)
        return Batch(resized([image], self.config.model.width, self.config.model.height)[0])

    def size(self, item: Picture) -> int:
        return 1

    def collate(self, examples: Sequence[Batch], bucket: int) -> Batch:
        batch: Batch = jax.tree.map(lambda *arrays: np.stack(arrays), *examples)
        return batch

    def loss_sums(self, model: ReidModel, batch: Any) -> dict[str, Array]:
        config, identities = self.config.loss, batch.identities
        augment = jax.vmap(functools.partial(augmented, self.config.augment))
        features, necked = model(augment(batch.pixels / 255, batch.seeds), training=True)

        def summed(loss: Callable[..., Array], x: Array, *settings: float) -> Array:
            by_branch = jax.vmap(lambda each: loss(each, identities, *settings).sum(), in_axes=1)
            return (by_branch(x) * model.shares()).sum()

        return {
            "identity": summed(cross_entropy, model.classifier(necked), config.smoothing),
            "triplet": summed(triplet_loss, features),
            "circle": summed(circle_loss, necked, config.circle_margin, config.circle_scale),
        }

    def loss_scales(self, batch: Batch) -> dict[str, Array]:
        return {
            name: jnp.float32(getattr(self.config.loss, f"{name}_weight") / len(batch.pixels))
            for name in ("identity", "triplet", "circle")
        }

    def infer(self, model: ReidModel, batch: Batch) -> Outputs:
        return Outputs(model.embeddings(batch.pixels / 255))

    def inference_shapes(self, batch: Any, bucket: Any) -> Batch:
        model = self.config.model
        return Batch(jax.ShapeDtypeStruct((batch, model.height, model.width, 3), np.uint8))

    def decode(self, item: Picture, outputs: Outputs) -> Floats:
        return np.array(outputs.embeddings)

    def merge(self, predictions: Sequence[Floats], shares: Sequence[float]) -> Floats:
        """The squared distances between these are the weighted sum of the members'."""
        return np.concatenate(
            [share**0.5 * each for each, share in zip(predictions, shares, strict=True)]
        )

    def write_predictions(self, out: PathLike, results: Iterable[tuple[Picture, Floats]]) -> int:
        embedded = ((picture.id, embedding) for picture, embedding in results)
        *groups, distances = ranked(embedded, self.config.inference)
        query, gallery = ([person.name for person in group] for group in groups)
        write_ranking(out, Ranking(query, gallery, distances))
        return len(query)

    def tallier(self, records: Records, split: str) -> Callable[[Picture, Floats], Any]:
        return lambda picture, embedding: (picture.id, base64.b64encode(embedding.data).decode())

    def scores(self, tallies: Sequence[Any]) -> dict[str, Any]:
        embedded = (
            (name, np.frombuffer(base64.b64decode(text), np.float32)) for name, text in tallies
        )
        query, gallery, distances = ranked(embedded, self.config.inference)
        return retrieval_scores(distances, labels_of(query), labels_of(gallery))
