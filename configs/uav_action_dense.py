"""The same, sampled densely: 16 runs of 5 frames, whose differences are a second stream."""

from ml_collections import ConfigDict
from vrdjax.configs import uav_action_sparse


def get_config() -> ConfigDict:
    config = uav_action_sparse.get_config()
    config.video.segments = 16
    config.video.frames = 5
    return config
