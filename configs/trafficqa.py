"""The winner's ClipBERT on SUTD-TrafficQA or NExT-QA: 4 clips of 2 frames. For GPUs."""

from ml_collections import ConfigDict

from vrdjax.tasks.qa.config import default_config


def get_config() -> ConfigDict:
    config = default_config()
    config.backbone.frozen_layers = 1
    config.augment.colour = 0.1
    config.inference.clips = 16

    config.train.batch_size = 16
    config.train.steps = 35_000
    config.train.checkpoint_every = 3500
    return config
