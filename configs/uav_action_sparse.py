"""UAV-Human's fisheye videos as the winners sampled them sparsely: 24 frames. For GPUs."""

from ml_collections import ConfigDict

from vrdjax.tasks.action.config import default_config


def get_config() -> ConfigDict:
    config = default_config()
    config.video.centre = 0.8
    config.backbone.rate = 0.3
    config.backbone.delay = 0.02

    config.inference.clips = 2
    config.inference.crops = 3

    config.train.batch_size = 16
    config.train.steps = 50_000
    config.train.checkpoint_every = 2000
    return config
