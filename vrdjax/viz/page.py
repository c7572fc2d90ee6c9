"""The report: one HTML file with its style, script and data inside."""

import base64
import contextlib
import hashlib
import importlib.resources
from collections import Counter
from collections.abc import Iterator
from typing import IO

import msgspec

from vrdjax.io.files import PathLike, new_file
from vrdjax.io.json_files import Json

SCRIPTS = "view", "scene", "picture", "player", "list", "overview", "main"  # in order of use


class Page:
    """Each scene is its own block, which the page parses only when it is shown."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.videos: list[Json] = []
        self.scores: Json | None = None

    def add(self, scene: Json) -> None:
        self._file.write(_block(f"scene-{len(self.videos)}", scene))
        kinds = Counter((row[1], row[6], *row[7:8]) for row in scene["relations"])
        counts = [(count, *kind) for kind, count in kinds.items()]  # predicate, outcome and cause
        self.videos.append({"id": scene["id"], "AP": scene["AP"], "counts": counts})


@contextlib.contextmanager
def new_page(path: PathLike, title: str) -> Iterator[Page]:
    assets = importlib.resources.files(__package__) / "assets"
    html, style = ((assets / f"report.{kind}").read_bytes() for kind in ("html", "css"))
    script = b'"use strict";\n' + b"\n".join((assets / f"{k}.js").read_bytes() for k in SCRIPTS)
    digest = base64.b64encode(hashlib.sha256(script).digest())
    head, tail = html.replace(b"{style}", style).replace(b"{digest}", digest).split(b"{data}")
    with new_file(path) as file:
        file.write(head)
        yield (page := Page(file))
        summary = {"title": title, "scores": page.scores, "videos": page.videos}
        file.write(_block("summary", summary) + tail.replace(b"{script}", script))


def _block(name: str, value: Json) -> bytes:
    text = msgspec.json.encode(value).replace(b"<", rb"\u003c")  # so no name can end the block
    return b'<script type="application/json" id="%b">%b</script>\n' % (name.encode(), text)
