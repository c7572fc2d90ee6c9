"""The report: one HTML file with its style, script and data inside."""

import base64
import hashlib
import importlib.resources
from collections.abc import Iterable
from typing import Any

import msgspec

from vrdjax.io.files import PathLike, new_file


def write_page(
    path: PathLike, title: str, scores: dict[str, Any] | None, scenes: Iterable[dict[str, Any]]
) -> None:
    """Each scene is its own block, which the page parses only when it is shown."""
    assets = importlib.resources.files(__package__)
    html, style, script = (
        (assets / f"report.{kind}").read_bytes() for kind in ("html", "css", "js")
    )
    digest = base64.b64encode(hashlib.sha256(script).digest())
    head, tail = html.replace(b"{style}", style).replace(b"{digest}", digest).split(b"{data}")
    with new_file(path) as file:
        file.write(head)
        videos = []
        for number, scene in enumerate(scenes):
            file.write(_block(f"scene-{number}", scene))
            videos.append({"id": scene["id"], "AP": scene["AP"]})
        file.write(_block("summary", {"title": title, "scores": scores, "videos": videos}))
        file.write(tail.replace(b"{script}", script))


def _block(name: str, value: Any) -> bytes:
    text = msgspec.json.encode(value).replace(b"<", rb"\u003c")  # so no name can end the block
    return b'<script type="application/json" id="%b">%b</script>\n' % (name.encode(), text)
