"""Video relation detection on JAX. Each public name is imported on first use."""

import importlib
import importlib.util
import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vrdjax.api.evaluate import evaluate as evaluate
    from vrdjax.api.footage import predict_folder as predict_folder
    from vrdjax.api.footage import predict_video as predict_video
    from vrdjax.api.model import Model as Model
    from vrdjax.api.model import load as load
    from vrdjax.api.predict import predict as predict
    from vrdjax.api.prepare import prepare as prepare
    from vrdjax.api.report import report as report
    from vrdjax.api.track import track as track
    from vrdjax.api.train import export as export
    from vrdjax.api.train import train as train
    from vrdjax.errors import InputError as InputError
    from vrdjax.frontend.deepsort import TrackerSettings as TrackerSettings
    from vrdjax.frontend.pipeline import FrontEnd as FrontEnd
    from vrdjax.structures import Relation as Relation
    from vrdjax.structures import Tracklet as Tracklet
    from vrdjax.structures import Video as Video
    from vrdjax.tasks.relation.data.table import rows as rows
    from vrdjax.training.config import load_config as load_config
    from vrdjax.training.tuning import tune_process as tune_process

__version__ = "0.2.0"

_HOMES = {
    "FrontEnd": "frontend.pipeline",
    "InputError": "errors",
    "Model": "api.model",
    "Relation": "structures",
    "TrackerSettings": "frontend.deepsort",
    "Tracklet": "structures",
    "Video": "structures",
    "evaluate": "api.evaluate",
    "export": "api.train",
    "load": "api.model",
    "load_config": "training.config",
    "predict": "api.predict",
    "predict_folder": "api.footage",
    "predict_video": "api.footage",
    "prepare": "api.prepare",
    "report": "api.report",
    "rows": "tasks.relation.data.table",
    "track": "api.track",
    "train": "api.train",
    "tune_process": "training.tuning",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


# A wheel holds `configs` and `data_prep` inside this package; a checkout holds them beside it.
for _name in ("configs", "data_prep"):
    _file = os.path.join(os.path.dirname(__path__[0]), _name, "__init__.py")
    if not os.path.isdir(os.path.join(__path__[0], _name)):
        _spec = importlib.util.spec_from_file_location(f"{__name__}.{_name}", _file)
        assert _spec
        sys.modules[_spec.name] = globals()[_name] = importlib.util.module_from_spec(_spec)
