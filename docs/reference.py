"""Print the API reference, from the docstrings: `python docs/reference.py > docs/api.md`."""

import inspect
import re
from collections.abc import Callable, Iterator

import vrdjax

SECTIONS = {
    "Finding relations": "load Model predict_video predict_folder predict rows report",
    "Detecting and tracking": "track FrontEnd TrackerSettings",
    "Training and scoring": "prepare load_config train export evaluate",
    "Data": "Video Tracklet Relation",
    "The process": "InputError tune_process",
}
METHODS = "predict predict_videos read_videos predict_records classify embed"
HEAD = """# API reference

`make reference` writes this page from the docstrings. [From Python](python.md) has examples, and
lists the `options`."""


def function(name: str, value: Callable[..., object]) -> Iterator[str]:
    given = inspect.signature(value).parameters.values()
    plain = [each.replace(annotation=each.empty) for each in given if each.name != "self"]
    yield f"### `{name}`"
    yield f"```text\n{name}{inspect.Signature(plain)}\n```"
    yield (value.__doc__ and inspect.cleandoc(value.__doc__)) or ""


def structure(name: str, value: type) -> Iterator[str]:
    source = inspect.getsource(value)
    yield f"### `{name}`"
    yield inspect.cleandoc(value.__doc__ or "") if '"""' in source.split("def ")[0] else ""
    fields = re.findall(r"^    (#.*|\w+: .*)$", source.split("\n    def ")[0], re.MULTILINE)
    if fields:
        text = re.sub(
            r"dataclasses.field\((default=)?(\w+|\(\)), repr=False\)", r"\2", "\n".join(fields)
        )
        yield "```text\n" + text.replace(" = dataclasses.field(repr=False)", "") + "\n```"
    if properties := [k for k, each in vars(value).items() if isinstance(each, property)]:
        yield f"Properties: {', '.join(f'`{each}`' for each in properties)}."


def paragraphs() -> Iterator[str]:
    yield HEAD
    for title, names in SECTIONS.items():
        yield f"## {title}"
        for name in names.split():
            value = getattr(vrdjax, name)
            yield from (structure if isinstance(value, type) else function)(name, value)
            for method in METHODS.split() if value is vrdjax.Model else ():
                yield from function(f"Model.{method}", getattr(value, method))


if __name__ == "__main__":
    print("\n\n".join(filter(None, paragraphs())))
