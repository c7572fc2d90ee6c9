"""A folder with the tracklets of each video that is done, so that long work can resume."""

import dataclasses
import pathlib
import urllib.parse

from vrdjax.errors import InputError
from vrdjax.io.files import MANIFEST, PathLike, as_path
from vrdjax.io.json_files import Json, read_json, write_json
from vrdjax.structures import Video
from vrdjax.tracks.challenge import write_tracks
from vrdjax.tracks.forms import TrackSource


class TrackStore:
    """`OUT.tracklets`. Several processes may fill it at once, if they have the same settings."""

    def __init__(self, out: PathLike, settings: Json) -> None:
        self.folder = pathlib.Path(f"{as_path(out)}.tracklets")
        is_used, manifest = any(self.folder.glob("[!.]*")), self.folder / MANIFEST
        if manifest.exists():
            before = read_json(manifest, dict)
            if changed := ", ".join(key for key in settings if before.get(key) != settings[key]):
                raise InputError(
                    f"{self.folder} was begun with another {changed}; remove it to start again"
                )
        elif is_used:
            raise InputError(f"{self.folder} is in the way; move it, or choose another --out")
        else:
            write_json(manifest, settings)

    def has(self, video_id: str, source: pathlib.Path) -> bool:
        """Whether it is done, and has not changed since."""
        file = self._file(video_id)
        return file.exists() and file.stat().st_mtime >= source.stat().st_ctime

    def add(self, video: Video) -> None:
        write_tracks(self._file(video.id), [video])

    def read(self, video_id: str) -> Video:
        source = TrackSource(self._file(video_id))
        header = source.header(video_id)
        assert header
        whole = tuple(each.filled() for each in source.tracks(video_id))
        return dataclasses.replace(header, tracklets=whole)

    def _file(self, video_id: str) -> pathlib.Path:
        return self.folder / f"{urllib.parse.quote(video_id, safe=' ')[-240:]}.tracks.json"
