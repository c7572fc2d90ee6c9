"""Re-identification, as the training engine sees it. A picture's prediction is its embedding."""

import base64
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Float, Int, UInt8
from PIL import Image

from vrdjax.errors import InputError, refuse_options
from vrdjax.geometry import Floats
from vrdjax.io.files import PathLike, require_suffix
from vrdjax.io.json_files import Json, convert
from vrdjax.nn import images
from vrdjax.nn.losses import cross_entropy
from vrdjax.nn.pretrained.vit import ViTShape
from vrdjax.progress import progress
from vrdjax.records.examples import Example
from vrdjax.records.folder import Records
from vrdjax.records.frames import Frames, resized
from vrdjax.tasks.reid.config import AugmentConfig, ReidConfig
from vrdjax.tasks.reid.data import PeopleMetadata, Person, Picture, labels_of
from vrdjax.tasks.reid.loss import circle_loss, triplet_loss
from vrdjax.tasks.reid.metrics import retrieval_scores
from vrdjax.tasks.reid.model import ReidModel
from vrdjax.tasks.reid.predictions import Ranking, write_ranking
from vrdjax.tasks.reid.ranking import ranked
from vrdjax.tasks.shared.backbone import (
    BackboneMetadata,
    backbone_weights,
    multiplier_in,
    unused_in_backbone,
    with_backbone,
)
from vrdjax.tasks.shared.transfer import adopted
from vrdjax.training.config import WITHOUT_BUCKETS, Settings, checked
from vrdjax.training.inference import Ensemble, Predictor, Results
from vrdjax.training.state import compute_dtype
from vrdjax.training.task import RateMultiplier, Weights, Written


class ReidMetadata(PeopleMetadata, frozen=True):
    backbone: BackboneMetadata


class Batch(NamedTuple):
    pixels: UInt8[Any, "batch height width 3"]
    identities: Int[Any, " batch"] | None = None
    seeds: Int[Any, " batch"] | None = None


class Outputs(NamedTuple):
    embeddings: Float[Any, "batch dim"]


def make_task(settings: Settings, metadata: Settings, records: Records | None) -> "ReidTask":
    config = checked(settings, ReidConfig)
    metadata = with_backbone(
        metadata, config.backbone, min(config.model.height, config.model.width)
    )
    return ReidTask(config, convert(metadata, ReidMetadata))


def augmented(config: AugmentConfig, picture: Array, seed: Array) -> Array:
    keys = jax.random.split(jax.random.key(seed), 4)
    picture = images.colour_jittered(keys[0], picture, config.colour, config.tint)
    picture = images.mirrored(keys[1], images.shifted(keys[2], picture, config.pad), config.mirror)
    return images.erased(keys[3], picture, config.erase)


class ReidTask:
    kind, augments, counters = "reid", True, ()

    def __init__(self, config: ReidConfig, metadata: ReidMetadata) -> None:
        self.config, self.metadata = config, metadata
        self.numbers = {identity: k for k, identity in enumerate(metadata.identities)}

    def build_model(self, rngs: nnx.Rngs) -> nnx.Module:
        count, dtype = len(self.metadata.identities), compute_dtype(self.config)
        return ReidModel(self.config, self.metadata.backbone, count, dtype=dtype, rngs=rngs)

    def initial_weights(self, random: Weights, records: Records) -> Weights:
        """The parts' layer starts as a copy of the backbone's last."""
        weights = random | backbone_weights(self.config.backbone, self.metadata.backbone, random)
        last = (
            f"backbone/layers/{getattr(self.metadata.backbone.shape, 'num_hidden_layers', 0) - 1}/"
        )
        return {name: np.array(weights[name.replace("part_layer/", last)]) for name in weights}

    def adopt(self, weights: Weights, source: Self, source_weights: Weights) -> Weights:
        """Another data set gives the same numbers to other people, so names alone do not match."""
        ours = self.metadata.identities
        return adopted(
            weights, ours, source_weights, ours if source.metadata.identities == ours else ()
        )

    def rate_multiplier(self, name: str) -> RateMultiplier:
        backbone = self.config.backbone
        if name.startswith("part_layer/") and backbone.rate:
            return RateMultiplier(backbone.rate, backbone.delay)
        return multiplier_in(name, backbone=backbone)

    def unused_settings(self) -> dict[str, str]:
        config, backbone = self.config, self.metadata.backbone
        unused = WITHOUT_BUCKETS | unused_in_backbone(config.backbone, backbone)
        if not isinstance(backbone.shape, ViTShape):
            unused["model.parts"] = "unless the backbone is a ViT"
        for is_off, reason, names in [
            (not config.loss.identity_weight, "loss.identity_weight", "loss.smoothing"),
            (
                not config.loss.circle_weight,
                "loss.circle_weight",
                "loss.circle_margin loss.circle_scale",
            ),
            (
                not config.inference.rerank,
                "inference.rerank",
                "inference.k1 inference.k2 inference.original",
            ),
        ]:
            unused |= dict.fromkeys(names.split() if is_off else (), f"without {reason}")
        return unused

    def require_compatible(self, records: Records) -> None:
        """Any pictures fit."""

    def parse(self, record: Example, annotated: bool) -> Picture:
        return Picture(record["id"].decode(), Frames(**record["picture"]))

    def training_example(self, item: Picture, part: int, rng: np.random.Generator) -> Batch:
        number = self.numbers.get(Person.of(item.id).identity)
        if number is None:
            raise InputError("its identity is not among those to train on")
        seed = rng.integers(2**31, dtype=np.int32)
        return Batch(self.inference_example(item).pixels, np.int32(number), seed)

    def inference_example(self, item: Picture) -> Batch:
        image = item.image if isinstance(item.image, Image.Image) else item.image.image(0)
        return Batch(resized([image], self.config.model.width, self.config.model.height)[0])

    def size(self, item: Picture) -> int:
        return 1

    def collate(self, examples: Sequence[Batch], bucket: int) -> Batch:
        batch: Batch = jax.tree.map(lambda *arrays: np.stack(arrays), *examples)
        return batch

    def loss_sums(self, model: ReidModel, batch: Batch) -> dict[str, Array]:
        config, identities = self.config.loss, jnp.asarray(batch.identities)
        augment = jax.vmap(functools.partial(augmented, self.config.augment))
        features, necked = model(
            augment(batch.pixels / 255, jnp.asarray(batch.seeds)), training=True
        )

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

    def inference_shapes(self, batch: int, bucket: int) -> Batch:
        model = self.config.model
        return Batch(jax.ShapeDtypeStruct((batch, model.height, model.width, 3), np.uint8))

    def pipeline(self, ensemble: Ensemble[Self], options: Json) -> "Embedding":
        refuse_options(options, "with a model for the task reid")
        return Embedding(ensemble)

    def tallies(
        self, predictor: Predictor[Self], items: Iterable[Picture], records: Records, split: str
    ) -> Iterator[tuple[str, str]]:
        for picture, embedding in Embedding(Ensemble([predictor])).predict(items):
            yield picture.id, base64.b64encode(embedding.data).decode()

    def tuned(self, predictor: Predictor[Self], items: Iterable[Picture]) -> Self:
        return self

    def scores(self, tallies: Sequence[tuple[str, str]]) -> Json:
        embedded = (
            (name, np.frombuffer(base64.b64decode(text), np.float32)) for name, text in tallies
        )
        query, gallery, distances = ranked(embedded, self.config.inference)
        return retrieval_scores(distances, labels_of(query), labels_of(gallery))


class Embedding:
    """An ensemble's squared distances are the weighted sum of its members'."""

    def __init__(self, ensemble: Ensemble[ReidTask]) -> None:
        self.ensemble = ensemble

    def predict(self, items: Iterable[Picture]) -> Results[Picture, Floats]:
        def by_one(
            member: Predictor[ReidTask], pictures: Iterable[Picture]
        ) -> Results[Picture, Floats]:
            for picture, outputs in member.in_batches(pictures, member.task):
                yield picture, np.array(outputs.embeddings)

        def joined(embeddings: Sequence[Floats], shares: Sequence[float]) -> Floats:
            return np.concatenate([x * k**0.5 for x, k in zip(embeddings, shares, strict=True)])

        return self.ensemble.predict(items, by_one, joined)

    def write(self, out: PathLike, items: Iterable[Picture]) -> Written:
        require_suffix(out, ".json", ".npz")
        embedded = (
            (p.id, embedding) for p, embedding in progress(self.predict(items), "embedding")
        )
        *groups, distances = ranked(embedded, self.ensemble.members[0].task.config.inference)
        query, gallery = ([person.name for person in group] for group in groups)
        write_ranking(out, Ranking(query, gallery, distances))
        return Written(len(query), f"the rankings of {len(query)} queries")
