"""The settings that every task has, and how a config file and its overrides become settings."""

import ast
import difflib
import pathlib
import runpy
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from ml_collections import ConfigDict

import vrdjax
from vrdjax.errors import InputError
from vrdjax.io.files import PathLike

Positive = Annotated[int, msgspec.Meta(gt=0)]
Natural = Annotated[int, msgspec.Meta(ge=0)]
NonNegative = Annotated[float, msgspec.Meta(ge=0)]
AboveZero = Annotated[float, msgspec.Meta(gt=0)]
Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]
Rate = Annotated[float, msgspec.Meta(ge=0, lt=1)]


class Section(msgspec.Struct, forbid_unknown_fields=True):
    """A group of settings, checked for type and range when a config is read."""


class DataConfig(Section):
    dir: str = ""
    train_split: str = "train"
    validation_split: str = "validation"  # scored during training, if the records have it
    test_split: str = "test"  # scored at the end; failing that, the validation split is
    buckets: Annotated[tuple[Positive, ...], msgspec.Meta(min_length=1)] = (1,)
    group_by_size: bool = True  # else training batches are mixed, and all padded alike
    cache_share: Fraction = 0.5  # of host memory; training data that fits stays decoded there
    inference_batch: Natural = 0  # items on a device at once in prediction; 0 goes by the bucket


class TrainConfig(Section):
    steps: Positive = 1000
    batch_size: Positive = 4  # over all devices
    accumulate: Positive = 1  # parts to compute the batch in
    per_group: Natural = 0  # examples of each identity or class in a batch; 0 draws them freely
    learning_rate: NonNegative = 5e-5
    schedule: Literal["constant", "cosine"] = "constant"
    warmup: Fraction = 0.0  # of the steps
    weight_decay: NonNegative = 0.0
    clip_norm: NonNegative = 5.0  # 0 is no clipping
    init_from: str = ""  # an export to fine-tune
    log_every: Positive = 50
    evaluate_every: Natural = 1000  # 0 is never
    checkpoint_every: Positive = 1000
    keep_checkpoints: Positive = 3  # the latest; the best is kept too


class Config(Section):
    task: str = ""
    seed: Annotated[int, msgspec.Meta(ge=0, lt=2**31)] = 0
    dtype: Literal["auto", "float32", "bfloat16"] = "auto"  # auto: bfloat16 unless on a CPU
    data: DataConfig = msgspec.field(default_factory=DataConfig)
    train: TrainConfig = msgspec.field(default_factory=TrainConfig)


TaskConfig = TypeVar("TaskConfig", bound=Config)


def editable(config: Config) -> ConfigDict:
    """For a config file to change. It accepts no new keys."""
    return ConfigDict(msgspec.to_builtins(config)).lock()


def checked(settings: Mapping[str, Any], schema: type[TaskConfig]) -> TaskConfig:
    try:
        return msgspec.convert(settings, schema)
    except msgspec.ValidationError as error:
        raise InputError(f"config: {error}".replace("$", "config")) from None


def load_config(source: PathLike, overrides: Mapping[str, Any] | None = None) -> ConfigDict:
    """A config file, or a packaged config by name, with overrides such as {"train.steps": 10}."""
    path = _find(source)
    try:
        config: ConfigDict = runpy.run_path(str(path))["get_config"]()
    except (AttributeError, ImportError, KeyError, NameError, SyntaxError, TypeError) as error:
        problem = f"{type(error).__name__}: {' '.join(str(error).split())}"
        raise InputError(f"{path} must define a working get_config(); {problem}") from None
    return overridden(config, overrides or {})


def overridden(config: ConfigDict, overrides: Mapping[str, Any]) -> ConfigDict:
    config = ConfigDict(config.to_dict()).lock()
    known = dict(flattened(config.to_dict()))
    for key, value in overrides.items():
        if key not in known:
            guesses = difflib.get_close_matches(key, known, n=1)
            hint = f"did you mean {guesses[0]}?" if guesses else f"choose from {', '.join(known)}"
            raise InputError(f"the config has no setting {key}; {hint}")
        try:
            config.update_from_flattened_dict({key: _like(known[key], value)})
        except (TypeError, ValueError, SyntaxError):
            kind = type(known[key]).__name__
            raise InputError(f"config.{key} must be of type {kind}, not {value!r}") from None
    return config


def flattened(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _like(current: Any, value: Any) -> Any:
    """Read command-line text as the setting's own type."""
    if isinstance(current, str):
        return str(value)
    if isinstance(value, str):
        value = ast.literal_eval(value.capitalize() if isinstance(current, bool) else value)
    if isinstance(current, tuple | list):
        return type(current)(value if isinstance(value, tuple | list) else [value])
    return value


def _find(source: PathLike) -> pathlib.Path:
    path = pathlib.Path(source)
    if path.is_file():
        return path
    packaged = {
        file.stem: file
        for folder in vrdjax.__path__
        for file in pathlib.Path(folder, "configs").glob("[!_]*.py")
    }
    if path.stem in packaged and str(path.parent) in (".", "configs"):
        return packaged[path.stem]
    raise InputError(f"no config {source}; give a file, or one of {', '.join(sorted(packaged))}")
