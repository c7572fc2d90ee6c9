"""Re-identification of a few people, on a CPU: the ViT stream, on part of DINOv2-small."""

from ml_collections import ConfigDict

from vrdjax.tasks.reid.config import default_config


def get_config() -> ConfigDict:
    config = default_config()
    config.backbone.pretrained = "facebook/dinov2-small"
    config.backbone.layers = 6
    config.backbone.frozen_layers = 2
    config.backbone.rate = 0.1
    config.backbone.delay = 0.1

    config.model.height = 112
    config.model.width = 56
    config.augment.pad = 4

    config.train.steps = 300
    config.train.batch_size = 16
    config.train.learning_rate = 5e-4
    return config
