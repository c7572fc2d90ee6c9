"""Actions in a few short clips, on a CPU: a frozen backbone, and a small difference stream."""

from ml_collections import ConfigDict

from vrdjax.tasks.action.config import default_config


def get_config() -> ConfigDict:
    config = default_config()
    config.backbone.pretrained = "facebook/dinov2-small"
    config.backbone.layers = 6
    config.backbone.rate = 0.0

    config.video.segments = 6
    config.video.frames = 5
    config.video.size = 70

    config.model.dim = 128
    config.model.heads = 4
    config.model.layers = 1
    config.model.motion_widths = (32, 64, 128)
    config.model.dropout = 0.2

    config.augment.crop = 0.8
    config.inference.clips = 3

    config.train.steps = 400
    config.train.batch_size = 8
    config.train.learning_rate = 1e-3
    return config
