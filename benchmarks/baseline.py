"""The paper's equations in plain, batched PyTorch: the peer for speed, and a check of our model.

It departs from the paper where `configs/vidor.py` does, and loads vrdjax's weights.
"""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from scipy.optimize import linear_sum_assignment
from torch import Tensor, nn

from vrdjax.tasks.relation.config import LossConfig, ModelConfig


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def window_maxima(features: Tensor, bins: int) -> Tensor:
    """[batch, tracklet, length x start, dim]: the maximum of every window that a bin can be."""
    points = features.shape[2]
    padded = F.pad(features, (0, 0, 0, points), value=-1e4)
    maxima = [features]
    for length in range(2, min(-(-points // bins) + 1, points) + 1):
        maxima.append(torch.maximum(maxima[-1], padded[:, :, length - 1 : length - 1 + points]))
    return torch.cat(maxima, dim=2)


def roi_pool(maxima: Tensor, spans: Tensor, slots: Tensor, points: int, bins: int) -> Tensor:
    """Eq. 2: [batch, tracklet, query, bin x dim]."""
    begin, length = spans[:, :, None, :1], (spans[..., 1] - spans[..., 0])[:, :, None, None]
    region = ((slots[:, None] - begin) / length.clamp(min=1e-9)).clamp(0, 1) * points
    start, stop = (region[..., :1] + 1e-3).floor().long(), (region[..., 1:] - 1e-3).ceil().long()
    number = torch.arange(bins, device=spans.device)
    first = start + number * (stop - start) // bins
    last = start + ((number + 1) * (stop - start) + bins - 1) // bins
    index = ((last - first - 1) * points + first).clamp(0, maxima.shape[2] - 1)
    pooled = maxima.gather(2, index.flatten(2)[..., None].expand(-1, -1, -1, maxima.shape[-1]))
    overlaps = region[..., 1:] - region[..., :1] >= 2e-3
    return pooled.reshape(*index.shape[:3], -1) * overlaps


class DecoderLayer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        dim, hidden, self.config = config.dim, config.hidden_dim, config
        self.attention = nn.MultiheadAttention(dim, config.heads, batch_first=True)
        self.link_query = nn.Linear(dim, 2 * dim, bias=False)
        self.link_key = nn.Linear(dim, 2 * dim, bias=False)
        self.roi = mlp(config.roi_bins * dim, hidden, dim)
        self.roles = nn.ModuleList(mlp(dim, hidden, dim) for _ in range(2))
        self.feed_forward, self.offsets = mlp(dim, hidden, dim), mlp(dim, hidden, 2)
        self.norms = nn.ModuleList(nn.LayerNorm(dim, eps=1e-6) for _ in range(3))

    def forward(
        self, x: Tensor, position: Tensor, slots: Tensor, maxima: Tensor, context: Tensor,
        spans: Tensor, valid: Tensor,
    ) -> tuple[Tensor, Tensor]:  # fmt: skip
        attended, _ = self.attention(x + position, x + position, x, need_weights=False)
        x = self.norms[0](x + attended)
        values = self.roi(roi_pool(maxima, spans, slots, self.config.points, self.config.roi_bins))
        queries = self.link_query(x + position).unflatten(-1, (2, -1))
        keys = self.link_key(context).unflatten(-1, (2, -1))
        scores = torch.einsum("bqrd,btrd->brqt", queries, keys) / x.shape[-1] ** 0.5
        links = scores.masked_fill(~valid[:, None, None], -1e9).softmax(-1) * scores.softmax(1)
        mixed = torch.einsum("brqt,btqd->rbqd", links, values)
        x = self.norms[1](x + self.roles[0](mixed[0]) + self.roles[1](mixed[1]))
        return self.norms[2](x + self.feed_forward(x)), links


class Baseline(nn.Module):
    def __init__(
        self, config: ModelConfig, classes: int, predicates: int, appearance_dim: int
    ) -> None:
        super().__init__()
        dim, hidden, self.config = config.dim, config.hidden_dim, config
        self.visual, self.spatial = mlp(appearance_dim, hidden, dim // 2), mlp(8, hidden, dim // 2)
        self.reduce = mlp(config.encoder_bins * dim, hidden, dim)
        self.encoder = nn.ModuleList(
            nn.TransformerEncoderLayer(
                dim, config.heads, hidden, dropout=0, layer_norm_eps=1e-6, batch_first=True
            )
            for _ in range(config.encoder_layers)
        )
        self.decoder = nn.ModuleList(DecoderLayer(config) for _ in range(config.decoder_layers))
        self.position = nn.Linear(2, dim, bias=False)
        self.classifier = mlp(dim + 2 * config.word_dim, hidden, predicates + 1)
        self.queries = nn.Parameter(torch.zeros(config.queries, dim))
        self.words = nn.Parameter(torch.zeros(classes, config.word_dim))
        self.bias = nn.Parameter(torch.zeros(classes, classes, predicates + 1))
        steps = [
            torch.arange(1, n + 1) / n for n in (config.anchor_centres, config.anchor_durations)
        ]
        self.anchors = nn.Buffer(torch.cartesian_prod(*steps), persistent=False)

    def slots(self, offsets: Tensor) -> Tensor:
        centre = self.anchors[:, 0] + offsets[..., 0] * self.anchors[:, 1]
        duration = self.anchors[:, 1] * offsets[..., 1].clamp(-4, 4).exp()
        return torch.stack([centre - duration / 2, centre + duration / 2], -1)

    def forward(self, tracklets: Any) -> tuple[Tensor, Tensor, Tensor]:
        """Log-probabilities of the predicates, A~, and each layer's slots."""
        features = torch.cat(
            [self.visual(tracklets.appearance.float()), self.spatial(tracklets.spatial)], -1
        )
        pooled = F.adaptive_max_pool1d(features.flatten(0, 1).mT, self.config.encoder_bins)
        context = self.reduce(pooled.mT.reshape(*features.shape[:2], -1))
        for layer in self.encoder:
            context = layer(context, src_key_padding_mask=~tracklets.valid)

        maxima, position = (
            window_maxima(features, self.config.roi_bins),
            self.position(self.anchors),
        )
        x = self.queries.repeat(len(features), 1, 1)
        slots = [self.slots(x.new_zeros(*x.shape[:2], 2))]
        for layer in self.decoder:
            fixed = maxima, context, tracklets.span, tracklets.valid
            x, links = layer(x, position, slots[-1].detach(), *fixed)
            slots.append(self.slots(layer.offsets(x)))

        subject, target = links.argmax(-1).unbind(1)
        video = torch.arange(len(x), device=x.device)[:, None]
        classeme, category = tracklets.probabilities @ self.words, tracklets.category.long()
        logits = self.classifier(
            torch.cat([x, classeme[video, subject], classeme[video, target]], -1)
        )
        logits = logits + self.bias[category[video, subject], category[video, target]]
        return logits.log_softmax(-1), links, torch.stack(slots[1:], 1)


def loss(outputs: tuple[Tensor, ...], targets: Any, valid: Tensor, config: LossConfig) -> Tensor:
    """Eq. 8 to 10."""
    log_probabilities, links, slots = outputs
    truth, mask = targets.links.float(), valid[:, None, None]
    predicate = targets.predicate.long()[:, None].expand(-1, links.shape[2], -1)
    class_cost = -log_probabilities.gather(2, predicate).mT
    on = -links.clamp(min=1e-30).log() * mask
    off = -torch.log1p(-links * (1 - 1e-6)) * mask * config.unlinked_weight
    link_cost = torch.einsum("bgrt,brqt->bgq", truth, on)
    link_cost = link_cost + torch.einsum("bgrt,brqt->bgq", 1 - truth, off)
    link_cost = link_cost / (2 * valid.sum(-1))[:, None, None]
    cost = config.class_weight * class_cost + config.link_weight * link_cost

    counts, costs = targets.valid.sum(-1).tolist(), cost.detach().cpu().numpy()
    pairs = [linear_sum_assignment(each[:count]) for each, count in zip(costs, counts, strict=True)]
    matches = np.concatenate([[np.full(len(g), b), g, q] for b, (g, q) in enumerate(pairs)], 1)
    video, target, query = torch.from_numpy(matches).to(cost.device)

    background = torch.ones_like(log_probabilities[..., -1])
    background[video, query] = 0
    background_loss = -(log_probabilities[..., -1] * background).sum() / background.sum()
    span_loss = (slots[video, :, query] - targets.span[video, target, None]).abs().sum(-1).mean()
    matched_loss = cost[video, target, query].mean()
    return matched_loss + config.class_weight * background_loss + config.span_weight * span_loss


def top_triplets(outputs: tuple[Tensor, ...], tracklets: Any) -> list[list[tuple[Any, float]]]:
    """For each video, the 200 best distinct ((subject, predicate, object), score)."""
    probability, predicate = outputs[0][..., :-1].exp().topk(min(10, outputs[0].shape[-1] - 1))
    subject, target = outputs[1].argmax(-1).unbind(1)
    video = torch.arange(len(subject), device=subject.device)[:, None]
    pair_score = tracklets.score[video, subject] + tracklets.score[video, target]
    first, second = tracklets.span[video, subject], tracklets.span[video, target]
    overlap = first[..., 0].maximum(second[..., 0]) < first[..., 1].minimum(second[..., 1])
    score = (probability + pair_score[..., None]) / 3 * (overlap & (subject != target))[..., None]
    triplet = torch.stack(
        torch.broadcast_tensors(subject[..., None], predicate, target[..., None]), -1
    )

    results = []
    for scores, triplets in zip(
        score.flatten(1).cpu().numpy(), triplet.flatten(1, 2).cpu().numpy(), strict=True
    ):
        order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]
        codes = np.ravel_multi_index(triplets[order].T, (1024,) * 3)
        best = order[np.sort(np.unique(codes, return_index=True)[1])[:200]]
        results.append(
            list(zip(map(tuple, triplets[best].tolist()), scores[best].tolist(), strict=True))
        )
    return results
