"""A head and a loss of one's own. Nothing in vrdjax knows of them but the config beside this file.

The head keeps the pair head's windows, decoding and files, and brings its own network.
"""

import jax
import jax.numpy as jnp
from flax import nnx

from vrdjax.tasks.relation.pairs.features import FEATURE_DIM, pair_features
from vrdjax.tasks.relation.pairs.head import PairHead


class GatedNetwork(nnx.Module):
    """The two classes decide which of the geometry's features matter."""

    def __init__(self, classes, predicates, width, rngs):
        self.geometry = nnx.Linear(FEATURE_DIM, width, rngs=rngs)
        self.gate = nnx.Linear(2 * classes, width, rngs=rngs)
        self.output = nnx.Linear(width, predicates, rngs=rngs)

    def __call__(self, strip, seed=None):
        """[step, role, predicate] logits: with each of the two tracklets as the subject in turn."""

        def logits(boxes, classes):
            features = jax.vmap(pair_features, (0, None))(boxes, strip.aspect)
            gate = jax.nn.sigmoid(self.gate(classes.ravel()))
            return self.output(jax.nn.relu(self.geometry(features)) * gate)

        forward = logits(strip.boxes, strip.classes)
        backward = logits(strip.boxes[:, ::-1], strip.classes[::-1])
        return jnp.stack([forward, backward], axis=1)


class GatedHead(PairHead):
    def build_model(self, dtype, rngs):
        vocabulary, width = self.metadata.vocabulary, self.config.model.options["width"]
        return GatedNetwork(len(vocabulary.classes), len(vocabulary.predicates), width, rngs)


def focal_loss(logits, truth):
    """One for each logit."""
    log_right = jax.nn.log_sigmoid(jnp.where(truth > 0, logits, -logits))
    return -((1 - jnp.exp(log_right)) ** 2) * log_right
