"""The vector of any name, from MiniLM. Those of the common lists ship with the package.

`python -m vrdjax.tasks.relation.names` writes them again.
"""

import functools
import pathlib
import re
from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from vrdjax.errors import located
from vrdjax.geometry import Floats
from vrdjax.progress import note
from vrdjax.structures import SYNONYMS
from vrdjax.tasks.relation.data import label_lists
from vrdjax.tracks import class_lists

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
NAME_DIM = 384
SHIPPED = pathlib.Path(__file__).with_name("name_vectors.npz")
MORE_NAMES = """
    man woman boy girl kid pedestrian people human cyclist rider worker player head mug glass
    office_chair armchair seat moped lorry vehicle taxi tram tricycle forklift wheelchair stroller
    smartphone tablet purse puppy kitten cloth medicine_box tool door_handle
    carry wear eat drink use on below under in_front_of move_with lie_on sit_on stand_on
    """.split()

_computed: dict[str, Floats] = {}


def text_of(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.casefold())) or name


def name_vectors(names: Sequence[str], stored: Mapping[str, bytes] | None = None) -> Floats:
    """Unit vectors, less what all names have in common. `stored` are those that a model keeps."""
    shipped, mean = _shipped()
    known = ChainMap(
        {k: np.frombuffer(v, np.float16) for k, v in (stored or {}).items()}, shipped, _computed
    )
    texts = list(map(text_of, names))
    _compute([text for text in dict.fromkeys(texts) if text not in known])
    vectors = np.array([known[text] for text in texts], np.float32).reshape(-1, NAME_DIM) - mean
    unit: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return unit


def to_store(names: Iterable[str]) -> dict[str, bytes]:
    """What a model with these classes must keep, so that it needs no network."""
    texts = sorted(set(map(text_of, names)) - _shipped()[0].keys())
    _compute([text for text in texts if text not in _computed])
    return {text: _computed[text].tobytes() for text in texts}


def common_vectors() -> Floats:
    return name_vectors(list(_shipped()[0]))


def _compute(texts: list[str]) -> None:
    if texts:
        from vrdjax.nn.pretrained.sentences import sentence_vectors

        note(
            f"reading the names {', '.join(texts[:10])}{', ...' * (len(texts) > 10)} with {ENCODER}"
        )
        with located(f"the name {texts[0]!r} is in no common list"):
            _computed.update(
                zip(texts, sentence_vectors(ENCODER, texts).astype(np.float16), strict=True)
            )


@functools.cache
def _shipped() -> tuple[dict[str, Floats], Floats]:
    with np.load(SHIPPED) as file:
        texts, vectors = file["texts"].tolist(), file["vectors"]
    return dict(zip(texts, vectors, strict=True)), vectors.mean(axis=0, dtype=np.float32)


def _write_shipped() -> None:
    """Trained models depend on these vectors' mean, so the lists may not change."""
    classes = class_lists.COCO_CLASSES + class_lists.VIDOR_CLASSES + class_lists.VIDVRD_CLASSES
    classes += class_lists.VRD_CLASSES + tuple(class_lists.MOT17.values()) + sum(SYNONYMS, ())
    predicates = label_lists.VIDVRD_BASE_PREDICATES + label_lists.VIDVRD_NOVEL_PREDICATES
    words = [word for name in predicates for word in name.split("_")]
    names = *classes, *predicates, *words, *label_lists.VIDOR_PREDICATES, *MORE_NAMES
    texts = sorted(set(map(text_of, names)))
    _compute(texts)
    np.savez_compressed(SHIPPED, texts=texts, vectors=[_computed[text] for text in texts])


if __name__ == "__main__":
    _write_shipped()
