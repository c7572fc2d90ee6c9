"""The other tasks' networks in PyTorch, as a competent user would write them.

The pretrained ones are those of `transformers`, channels last. Like ours, they have no dropout, and
the text encoder's last layer answers for one token. The peer does less than vrdjax: it has no
augmentation, part branches, pair losses, difference stream or temporal head.
"""

import os
import re
from collections.abc import Callable
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.processes import seconds
from benchmarks.tasks import CLASSES, generated


def pretrained(config: Any, shape: Any) -> nn.Module:
    if hasattr(shape, "depths"):
        model = transformers.AutoModel.from_pretrained(config.pretrained)
        for layer in model.encoder.stages[-1].modules():
            if isinstance(layer, nn.Conv2d) and layer.stride == (2, 2):
                layer.stride = (config.last_stride,) * 2
    else:
        model = transformers.AutoModel.from_pretrained(
            config.pretrained,
            num_hidden_layers=shape.num_hidden_layers,
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
        )
    for name, weight in model.named_parameters():
        layer = re.search(r"(?:layers?|stages)\.(\d+)", name)
        weight.requires_grad = bool(
            config.rate_multiplier(f"layers/{layer[1] if layer else 0}/").factor
        )
    return model.to(memory_format=torch.channels_last)


class Pictures(nn.Module):
    """A backbone and a linear classifier, on a picture or on the mean of a clip's."""

    def __init__(self, task: Any) -> None:
        super().__init__()
        self.backbone = pretrained(task.config.backbone, task.metadata.backbone.shape)
        self.config, self.classifier = task.config, nn.LazyLinear(len(CLASSES))

    def grids(self, pixels: Tensor) -> Tensor:
        """[picture, dim, row, column]"""
        x, kind = pixels.flatten(0, -4).permute(0, 3, 1, 2) / 255, self.backbone.config.model_type
        more = {"interpolate_pos_encoding": True} if kind == "vit" else {}
        found = self.backbone(x, **more).last_hidden_state
        if kind == "resnet":
            return found
        return found[:, 1:].mT.unflatten(2, (x.shape[2] // self.backbone.config.patch_size, -1))

    def forward(self, pixels: Tensor, *_: Tensor) -> Tensor:
        if self.config.task == "action":
            size = self.config.video.size
            pixels = pixels[:, 0, :, self.config.video.frames // 2, :size, :size]
        features = self.grids(pixels).mean((2, 3))
        return self.classifier(features.unflatten(0, (len(pixels), -1)).mean(1))


class ClipBert(Pictures):
    def __init__(self, task: Any) -> None:
        super().__init__(task)
        self.text = pretrained(task.config.text, task.metadata.text)
        self.content, self.classifier = (
            nn.LazyLinear(task.metadata.text.hidden_size),
            nn.LazyLinear(1),
        )

    def forward(
        self, words: Tensor, segments: Tensor, valid: Tensor, clips: Tensor, _: Tensor
    ) -> Tensor:
        self.backbone.eval()
        grids = functional.max_pool2d(self.grids(clips), self.config.video.pool, ceil_mode=True)
        visual = self.content(grids.flatten(2).mT.unflatten(0, clips.shape[:3]).mean(2))
        text = self.text.embeddings(words.flatten(0, 1), segments.flatten(0, 1)).unflatten(
            0, words.shape[:2]
        )
        sizes = *clips.shape[:2], words.shape[1], -1, -1
        x = torch.cat([text[:, None].expand(sizes), visual[:, :, None].expand(sizes)], dim=3)
        return self.classifier(self.summaries(x.flatten(0, 2))).view(sizes[:3]).logsumexp(1)

    def summaries(self, x: Tensor) -> Tensor:
        *layers, last = self.text.encoder.layer
        for layer in layers:
            x = layer(x)
        own = last.attention.self
        parts = own.query(x[:, :1]), own.key(x), own.value(x)
        by_head = (y.unflatten(2, (own.num_attention_heads, -1)).transpose(1, 2) for y in parts)
        mixed = functional.scaled_dot_product_attention(*by_head).flatten(1)
        return last.feed_forward_chunk(last.attention.output(mixed, x[:, 0]))


class GraphBlock(nn.Module):
    """`tasks/skeleton/model.py`'s, on [body, dim, frame, joint]."""

    def __init__(self, inputs: int, dim: int, graphs: int, joints: int) -> None:
        super().__init__()
        self.stride, part = 1 + (dim > inputs), dim // 4
        self.graphs = nn.Parameter(torch.rand(graphs, joints, joints) / joints)
        self.refinement, self.query_key = (
            nn.Parameter(torch.zeros(graphs, 1, 1)),
            nn.Conv1d(inputs, 2 * graphs, 1),
        )
        self.values, self.output, self.mix = (
            nn.Conv2d(k, dim, 1, bias=False) for k in (inputs, dim, dim)
        )
        self.shortcut = nn.Identity() if inputs == dim else nn.Conv2d(inputs, dim, 1, bias=False)
        self.branches = nn.ModuleList(
            nn.Conv2d(part, part, (5, 1), (self.stride, 1), (2 * k, 0), (k, 1), bias=False)
            for k in (1, 2)
        )
        self.branches.extend(nn.MaxPool2d((k, 1), (self.stride, 1), (k // 2, 0)) for k in (3, 1))
        self.spatial_norm, self.temporal_norm = nn.BatchNorm2d(dim), nn.BatchNorm2d(dim)

    def forward(self, x: Tensor) -> Tensor:
        queries, keys = self.query_key(x.mean(2)).chunk(2, dim=1)
        graphs = self.graphs + self.refinement * torch.tanh(queries[..., None] - keys[..., None, :])
        values, shortcut = self.values(x), self.shortcut(x)
        y = (values.reshape(*graphs.shape[:2], -1, x.shape[3]) @ graphs.mT).view(values.shape)
        parts = (
            self.mix((shortcut + self.spatial_norm(self.output(y))).relu()).relu().chunk(4, dim=1)
        )
        y = torch.cat(
            [branch(part) for branch, part in zip(self.branches, parts, strict=True)], dim=1
        )
        return (shortcut[:, :, :: self.stride] + self.temporal_norm(y)).relu()


class Skeletons(nn.Module):
    def __init__(self, task: Any) -> None:
        super().__init__()
        widths, sizes = (
            task.config.model.widths,
            (task.config.model.graphs, task.metadata.graph.joints),
        )
        blocks = (
            GraphBlock(*pair, *sizes) for pair in zip([widths[0], *widths], widths, strict=False)
        )
        self.layers = nn.Sequential(
            nn.BatchNorm2d(3), nn.Conv2d(3, widths[0], 1), nn.ReLU(), *blocks
        )
        self.classifier = nn.Linear(widths[-1], len(CLASSES))

    def forward(self, joints: Tensor, _: Tensor) -> Tensor:
        x = self.layers(joints.flatten(0, 1).permute(0, 3, 1, 2).contiguous())
        peaks = (x.mean(2).amax(2) + x.mean(3).amax(2)) / 2
        return self.classifier(peaks.unflatten(0, joints.shape[:2]).mean(1))


def trial(config: str, batch_size: int | None, compiled: bool) -> Callable[[], list[float]]:
    os.environ["JAX_PLATFORMS"] = "cpu"
    device = "cuda" if torch.cuda.is_available() else "cpu"
    task, batch = generated(config, batch_size)
    model = {"qa": ClipBert, "skeleton": Skeletons}.get(task.config.task, Pictures)(task).to(device)
    inputs = [torch.as_tensor(each, device=device) for each in getattr(batch, "inputs", batch)]
    labels = torch.as_tensor(batch[1], device=device).long()
    precision = torch.autocast(device, torch.bfloat16, enabled=device == "cuda")

    @torch.no_grad()
    def predict() -> None:
        with precision:
            model.eval()(*inputs).cpu()

    predict()  # which gives the lazy layers their sizes
    if compiled:
        model.compile()
    learnt = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(learnt, 1e-5, fused=True)

    def train() -> None:
        with precision:
            loss = functional.cross_entropy(model.train()(*inputs), labels)
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(learnt, task.config.train.clip_norm)
        optimizer.step()
        loss.item()

    return lambda: [len(labels) / seconds(each) for each in (train, predict)]
