"""The settings that every task has, and how a config file and its overrides become settings."""

import ast
import difflib
import importlib
import os
import pathlib
import runpy
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Annotated, Any, Literal, TypeAlias, TypeVar

import msgspec
from ml_collections import ConfigDict

from vrdjax.errors import InputError
from vrdjax.io.arguments import checked_arguments
from vrdjax.io.files import PathLike
from vrdjax.training.own_code import importing_from

Settings: TypeAlias = Mapping[str, Any]  # nested as a config is, or flat, as overrides are
Positive = Annotated[int, msgspec.Meta(gt=0)]
Natural = Annotated[int, msgspec.Meta(ge=0)]
NonNegative = Annotated[float, msgspec.Meta(ge=0)]
AboveZero = Annotated[float, msgspec.Meta(gt=0)]
Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]
Rate = Annotated[float, msgspec.Meta(ge=0, lt=1)]

WITHOUT_BUCKETS = dict.fromkeys(
    ("data.buckets", "data.group_by_size"), "here: all items are one size"
)


class Section(msgspec.Struct, forbid_unknown_fields=True):
    """A group of settings, checked for type and range when a config is read."""


class DataConfig(Section):
    dir: str = ""  # of records; or several, with commas between
    # How often an epoch holds each record of a source, by the name that `prepare` was given
    repeats: dict[str, Positive] = {}
    train_split: str = "train"
    validation_split: str = "validation"  # scored during training; failing that, "validation"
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
    task: str = ""  # a packaged one, or the `module:function` that makes your own
    seed: Annotated[int, msgspec.Meta(ge=0, lt=2**31)] = 0
    dtype: Literal["auto", "float32", "bfloat16"] = "auto"  # auto: bfloat16 unless on a CPU
    data: DataConfig = msgspec.field(default_factory=DataConfig)
    train: TrainConfig = msgspec.field(default_factory=TrainConfig)

    @classmethod
    def migrated(cls, settings: Settings) -> Settings:
        """Settings of any released format, as those of the present one."""
        return settings


TaskConfig = TypeVar("TaskConfig", bound=Config)


def editable(config: Config) -> ConfigDict:
    """For a config file to change. It accepts no new keys."""
    return ConfigDict(msgspec.to_builtins(config)).lock()


def checked(settings: Settings, schema: type[TaskConfig]) -> TaskConfig:
    try:
        return msgspec.convert(schema.migrated(settings), schema)
    except msgspec.ValidationError as error:
        raise InputError(f"config: {error}".replace("$", "config")) from None


@checked_arguments
def load_config(source: PathLike, overrides: Settings | None = None) -> ConfigDict:
    """A config file, or a packaged config by name, with overrides such as {"train.steps": 10}."""
    path = _find(source)
    try:
        with importing_from(path.parent):
            config: ConfigDict = runpy.run_path(str(path))["get_config"]()
    except (AttributeError, ImportError, KeyError, NameError, SyntaxError, TypeError) as error:
        problem = f"{type(error).__name__}: {' '.join(str(error).split())}"
        raise InputError(f"{path} must define a working get_config(); {problem}") from None
    return overridden(config, overrides or {})


def overridden(config: ConfigDict, overrides: Settings) -> ConfigDict:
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


def flattened(settings: Settings, prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _like(current: object, value: object) -> object:
    """Read command-line text as the setting's own type."""
    if isinstance(current, str):
        if not isinstance(value, str | os.PathLike):
            raise TypeError
        return os.fspath(value)
    if isinstance(value, str):
        value = ast.literal_eval(value.capitalize() if isinstance(current, bool) else value)
    if isinstance(current, tuple | list):
        return type(current)(value if isinstance(value, tuple | list) else [value])
    return value


def _find(source: PathLike) -> pathlib.Path:
    path, packaged = pathlib.Path(source).expanduser(), _packaged()
    if path.is_file():
        return path
    if path.stem in packaged and str(path.parent) in (".", "configs"):
        return packaged[path.stem]
    raise InputError(f"no config {source}; give a file, or one of {', '.join(sorted(packaged))}")


def _packaged() -> dict[str, pathlib.Path]:
    (folder,) = importlib.import_module("vrdjax.configs").__path__
    return {file.stem: file for file in pathlib.Path(folder).glob("[!_]*.py")}


def require_used(unused: Mapping[str, str], given: Iterable[str]) -> None:
    """Refuse a setting that was given and does nothing."""
    for key in given:
        if reason := next((why for name, why in unused.items() if is_within(key, name)), None):
            raise InputError(f"config.{key} does nothing {reason}; drop it")


def own_settings(config: Config, unused: Collection[str]) -> Iterator[str]:
    """Those of `unused` that a config's author chose, and did not inherit from a packaged one."""
    ours, defaults = (dict(flattened(msgspec.to_builtins(c))) for c in (config, type(config)()))
    changed = {
        key: value
        for key, value in ours.items()
        if value != defaults.get(key) and any(is_within(key, name) for name in unused)
    }
    for file in sorted(_packaged().values(), reverse=True):
        if changed:
            theirs = dict(flattened(load_config(file).to_dict()))
            changed = {key: value for key, value in changed.items() if theirs.get(key) != value}
    return iter(changed)


def is_within(key: str, name: str) -> bool:
    """A name that ends in a dot or an underscore stands for every setting that begins with it."""
    return key.startswith(name if name[-1] in "._" else f"{name}.") or key == name
