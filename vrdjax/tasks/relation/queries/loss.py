"""The matching cost and the loss (section 3.4)."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from vrdjax.nn.matching import match
from vrdjax.tasks.relation.config import LossConfig
from vrdjax.tasks.relation.queries.decoder import ROLES
from vrdjax.tasks.relation.queries.model import BACKGROUND, Outputs
from vrdjax.tasks.relation.queries.targets import Targets

DROPPED = "dropped_relations"
EXACT = jax.lax.Precision.HIGHEST


def pair_costs(
    outputs: Outputs, targets: Targets, valid: Bool[Array, " tracklet"], config: LossConfig
) -> tuple[Float[Array, "target query"], Float[Array, "target query"]]:
    """The two terms of eq. 9, for every true relation and query of one video."""
    predicates = jax.nn.one_hot(targets.predicate, outputs.log_probabilities.shape[-1])
    class_cost = -jnp.einsum("gp,qp->gq", predicates, outputs.log_probabilities, precision=EXACT)

    if_linked = -jnp.where(valid, outputs.log_links, 0)
    if_unlinked = -jnp.where(valid, jnp.log1p(-jnp.exp(outputs.log_links) * (1 - 1e-6)), 0)
    if_unlinked *= config.unlinked_weight
    change = jnp.einsum(
        "grt,rqt->gq", targets.links * 1.0, if_linked - if_unlinked, precision=EXACT
    )
    link_cost = (if_unlinked.sum(axis=(0, 2)) + change) / (ROLES * jnp.maximum(valid.sum(), 1))
    return class_cost, link_cost


def span_costs(outputs: Outputs, targets: Targets, query: Int[Array, " target"]) -> Array:
    """The L1 distance from each true span to its query's slot, averaged over layers."""
    return jnp.abs(outputs.slots[:, query] - targets.span).sum(axis=-1).mean(axis=0)


def loss_sums(
    outputs: Outputs, targets: Targets, valid: Bool[Array, "batch tracklet"], config: LossConfig
) -> dict[str, Array]:
    """The terms of eq. 10, each summed over a batch."""
    class_cost, link_cost = jax.vmap(pair_costs, (0, 0, 0, None))(outputs, targets, valid, config)
    cost = config.class_weight * class_cost + config.link_weight * link_cost
    query = match(cost, targets.valid, config.matcher)  # eq. 8
    matched = query[..., None] == jnp.arange(cost.shape[-1])
    is_background = ~matched.any(axis=1) & valid.any(axis=-1, keepdims=True)
    return {
        "class_loss": class_cost.sum(where=matched),
        "link_loss": link_cost.sum(where=matched),
        "background_loss": -outputs.log_probabilities[..., BACKGROUND].sum(where=is_background),
        "span_loss": jax.vmap(span_costs)(outputs, targets, query).sum(where=targets.valid),
        DROPPED: jnp.round(targets.stands_for.sum() - targets.valid.sum()).astype(jnp.int32),
    }


def loss_scales(
    targets: Targets, valid: Bool[Array, "batch tracklet"], config: LossConfig
) -> dict[str, Array]:
    """Each term becomes a mean over the queries that it concerns."""
    matched = targets.valid.sum()
    background = valid.any(axis=-1).sum() * targets.valid.shape[-1] - matched
    matched, background = jnp.maximum(matched, 1), jnp.maximum(background, 1)
    return {
        "class_loss": config.class_weight / matched,
        "link_loss": config.link_weight / matched,
        "background_loss": config.class_weight / background,
        "span_loss": config.span_weight / matched,
    }
