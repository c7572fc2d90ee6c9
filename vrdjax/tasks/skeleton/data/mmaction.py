"""The annotation pickle of MMAction2 and PYSKL."""

import os
import pathlib
import re

import numpy as np

from vrdjax import limits
from vrdjax.errors import InputError, located
from vrdjax.geometry import Floats
from vrdjax.io.files import PathLike
from vrdjax.io.json_files import Json
from vrdjax.io.pickles import load_pickle, plain
from vrdjax.progress import note
from vrdjax.tasks.shared.samples import Sample, Splits, gathered
from vrdjax.tasks.skeleton.data.text import MOST_BODIES

SPLIT = r"train(ing)?|val(idation|id)?|test(ing)?"


def read_pickle(path: PathLike, protocol: str | None = None) -> Splits[Floats]:
    """A sample's source is its keypoints. Split `xsub_val` is `val` of the protocol `xsub`."""
    limits.require_at_most(os.stat(path).st_size, limits.PICKLE_BYTES, "bytes")
    with open(path, "rb") as file:
        contents = load_pickle(file)
    if isinstance(plain(contents), list):  # PYSKL's extractor writes one such list a split
        if protocol is not None:
            raise InputError("it has no splits, so --protocol does nothing; drop it")
        entries = plain(contents)
        names = [each.get("frame_dir") for each in entries if isinstance(each, dict)]
        named = re.search(SPLIT, pathlib.PurePath(path).stem.lower())
        contents = {"annotations": entries, "split": {named[0] if named else "train": names}}
    try:
        entries, members = plain(contents["annotations"]), dict(contents["split"])
        ids = {str(name): list(map(str, plain(each))) for name, each in members.items()}
        by_id = {str(entry["frame_dir"]): entry for entry in entries}
    except (KeyError, TypeError, ValueError, IndexError):
        raise InputError(
            "expected `split`, and `annotations` that each have a `frame_dir`"
        ) from None
    if len(by_id) < len(entries):
        raise InputError("two annotations have the same frame_dir; keep one")
    samples = []
    for name, split in _splits_of(list(ids), protocol).items():
        known = [each for each in dict.fromkeys(ids[name]) if each in by_id]
        if missing := len(set(ids[name])) - len(known):
            note(f"{missing} of the ids in {name} have no annotation, and are left out")
        samples += [(split, _sample(each, by_id[each])) for each in known]
    return gathered(samples)


def _splits_of(names: list[str], protocol: str | None) -> dict[str, str]:
    protocols: dict[str, dict[str, str]] = {}
    for name in names:
        found = re.search(SPLIT, name.lower())
        if found:
            rest = name.lower().replace(found[0], "", 1).strip("_- ")
            protocols.setdefault(rest, {})[name] = found[0]
    if not protocols:
        raise InputError(f"no split has train, val or test in its name: {', '.join(names)}")
    chosen = next(iter(protocols)) if protocol is None else protocol.lower()
    if chosen not in protocols:
        raise InputError(f"no protocol {protocol!r}; its splits are {', '.join(names)}")
    if protocol is None and len(protocols) > 1:
        note(f"using {', '.join(protocols[chosen])}; --protocol is one of {', '.join(protocols)}")
    return protocols[chosen]


def _sample(name: str, entry: Json) -> Sample[Floats]:
    label = plain(entry.get("label"))
    with located(name):
        if not isinstance(label, int | str | None):
            raise InputError("its label must be one whole number, or a name")
        return Sample(name, "" if label in (None, -1) else str(label), _keypoints(entry))


def _keypoints(entry: Json) -> Floats:
    keypoints, scores = plain(entry.get("keypoint")), plain(entry.get("keypoint_score"))
    is_numeric = isinstance(keypoints, np.ndarray) and keypoints.dtype.kind in "iuf"
    if is_numeric and keypoints.ndim == 3 and "frame_inds" in entry:
        keypoints, scores = _unpacked(keypoints, entry)
    if not is_numeric or keypoints.ndim != 4 or keypoints.shape[-1] not in (2, 3):
        raise InputError("its keypoint must be an array of shape [person, frame, joint, 2 or 3]")
    if isinstance(scores, np.ndarray) and scores.shape == keypoints.shape[:-1]:
        keypoints = np.where(scores[..., None] == 0, 0, keypoints)
    result: Floats = keypoints
    return result


def _unpacked(bodies: Floats, entry: Json) -> tuple[Floats, Floats]:
    """PYSKL's compressed form lists each body's (x, y, score) joints, and its frame."""
    frames, kept = np.asarray(plain(entry["frame_inds"])), plain(entry.get("anno_inds"))
    if frames.shape != bodies.shape[:1] or frames.dtype.kind not in "iu" or bodies.shape[2] != 3:
        raise InputError("its frame_inds must give a frame for each [joint, 3] of its keypoint")
    if isinstance(kept, np.ndarray) and kept.dtype == bool and kept.shape == frames.shape:
        frames, bodies = frames[kept], bodies[kept]
    order = np.argsort(frames, kind="stable")
    _, firsts, frame = np.unique(frames[order], return_index=True, return_inverse=True)
    person = np.arange(len(frame)) - firsts[frame]
    limits.require_at_most(people := person.max(initial=-1) + 1, MOST_BODIES, "bodies in a frame")
    whole = np.zeros((people, len(firsts), *bodies.shape[1:]), np.float32)
    whole[person, frame] = bodies[order]
    return whole[..., :2], whole[..., 2]
