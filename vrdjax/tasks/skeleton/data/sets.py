"""A skeleton data set in any of its forms: its samples, and each one's keypoints."""

import pathlib
from typing import TypeAlias

import msgspec
import numpy as np

from vrdjax import limits
from vrdjax.errors import InputError, located
from vrdjax.geometry import Floats
from vrdjax.io.archive import Archive
from vrdjax.io.files import PathLike
from vrdjax.io.json_files import decode
from vrdjax.progress import note
from vrdjax.tasks.shared import protocols
from vrdjax.tasks.shared.samples import Sample, Splits, gathered
from vrdjax.tasks.skeleton.data.mmaction import read_pickle
from vrdjax.tasks.skeleton.data.ntu import MISSING_SKELETONS
from vrdjax.tasks.skeleton.data.text import decode_text

Source: TypeAlias = Floats | tuple[Archive, str]  # keypoints, or a file of them

NAMINGS = protocols.UAV_HUMAN, protocols.NTU, protocols.NUCLA
PEOPLE = 2


class _NuclaFile(msgspec.Struct):
    skeletons: list[list[tuple[float, float, float]]]


def skeleton_samples(path: PathLike, protocol: str | None = None) -> Splits[Source]:
    """Of a pickle; or of a folder or zip, whose file names tell which data set it is."""
    samples = [(split, s) for split, each in _listed(path, protocol).items() for s in each]
    whole = [(split, s) for split, s in samples if s.id.upper() not in MISSING_SKELETONS]
    if len(whole) < len(samples):
        note(f"left out {len(samples) - len(whole)} samples that NTU lists as missing skeletons")
    return gathered((split, Sample[Source](*sample)) for split, sample in whole)


def _listed(path: PathLike, protocol: str | None) -> Splits[Floats] | Splits[tuple[Archive, str]]:
    with located(path):
        if pathlib.PurePath(path).suffix.lower() in (".pkl", ".pickle"):
            return read_pickle(pathlib.Path(path).expanduser(), protocol)
        archive = Archive(path, (".txt", ".skeleton", ".json"))
        names = {pathlib.Path(archive.path.name, name): name for name in archive.names()}
        naming = next((n for file in names for n in NAMINGS if n.fields(file.stem)), None)
        files = {
            file: (archive, name)
            for file, name in names.items()
            if file.stem.isdecimal() or (naming and naming.fields(file.stem))
        }
        if not files:
            examples = ", ".join(each.example for each in NAMINGS)
            raise InputError(f"expected a .pkl file, or files with names like {examples}")
        if others := sorted(names.keys() - files.keys()):
            note(f"passed over {len(others)} files with other names, such as {others[0]}")
        return protocols.split_by_name(files, naming or protocols.UAV_HUMAN, protocol)


def read_keypoints(sample: Sample[Source]) -> Floats:
    """[person, frame, joint, 3] of the two people who move most. What is missing is NaN."""
    if isinstance(sample.source, np.ndarray):
        keypoints, place = sample.source, pathlib.Path(sample.id)
    else:
        archive, name = sample.source
        place = archive.path / name
        with located(place):
            is_json = place.suffix.lower() == ".json"
            keypoints = (_decode_nucla if is_json else decode_text)(archive.read(name))
    with located(place):
        limits.require_at_most(keypoints.shape[2], limits.JOINTS, "joints")
    keypoints = np.pad(keypoints.astype(np.float32), [(0, 0)] * 3 + [(0, 3 - keypoints.shape[3])])
    is_seen = np.asarray(np.isfinite(keypoints).all(axis=-1) & keypoints[..., :2].any(axis=-1))
    people = np.ma.masked_array(keypoints, ~is_seen[..., None].repeat(3, axis=-1))
    people = people[is_seen.any(axis=(1, 2))]
    if len(people) > 1:
        movement = people.var(axis=1).sum(axis=(1, 2)) * people.count(axis=(1, 2, 3))
        people = people[np.argsort(-movement.filled(0), kind="stable")[:PEOPLE]]
    result: Floats = people.filled(np.nan)
    return result


def _decode_nucla(data: bytes) -> Floats:
    frames = [frame for frame in decode(data, _NuclaFile).skeletons if frame]
    if len(set(map(len, frames))) > 1:
        raise InputError("its frames have different numbers of joints")
    return np.array([frames]) if frames else np.zeros((0, 0, 0, 3))
