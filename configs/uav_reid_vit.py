"""The winner's ViT stream on UAV-Human, with its re-ranking. For GPUs."""

from ml_collections import ConfigDict

from vrdjax.tasks.reid.config import default_config


def get_config() -> ConfigDict:
    config = default_config()
    config.backbone.rate = 0.1
    config.train.steps = 20_000
    config.backbone.delay = 0.05  # 1,000 steps
    config.train.checkpoint_every = 2000

    config.inference.rerank = True
    config.inference.k1 = 4
    config.inference.k2 = 4
    config.inference.original = 0.45
    return config
