"""Video relation detection on JAX. Each public name is imported on first use."""

import importlib
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vrdjax.api.model import Model as Model
    from vrdjax.api.model import load as load
    from vrdjax.api.predict import predict as predict
    from vrdjax.api.predict import predict_video as predict_video
    from vrdjax.api.prepare import prepare as prepare
    from vrdjax.api.report import report as report
    from vrdjax.api.track import track as track
    from vrdjax.api.train import export as export
    from vrdjax.api.train import train as train
    from vrdjax.errors import InputError as InputError
    from vrdjax.frontend.pipeline import FrontEnd as FrontEnd
    from vrdjax.structures import Relation as Relation
    from vrdjax.structures import Tracklet as Tracklet
    from vrdjax.structures import Video as Video
    from vrdjax.tasks.relation.evaluate import evaluate as evaluate
    from vrdjax.training.config import load_config as load_config

_HOMES = {
    "FrontEnd": "frontend.pipeline",
    "InputError": "errors",
    "Model": "api.model",
    "Relation": "structures",
    "Tracklet": "structures",
    "Video": "structures",
    "evaluate": "tasks.relation.evaluate",
    "export": "api.train",
    "load": "api.model",
    "load_config": "training.config",
    "predict": "api.predict",
    "predict_video": "api.predict",
    "prepare": "api.prepare",
    "report": "api.report",
    "track": "api.track",
    "train": "api.train",
}
__all__ = list(_HOMES)

# A wheel holds `configs` and `data_prep` inside this package; a checkout holds them beside it.
if not os.path.isdir(os.path.join(__path__[0], "configs")):
    __path__.append(os.path.dirname(__path__[0]))


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
