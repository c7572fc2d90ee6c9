"""Scoring a file of distances or rankings."""

from vrdjax.errors import InputError, located
from vrdjax.io.files import PathLike
from vrdjax.io.json_files import Json
from vrdjax.tasks.reid.data import Person, labels_of, people_samples
from vrdjax.tasks.reid.metrics import retrieval_scores
from vrdjax.tasks.reid.predictions import read_distances
from vrdjax.tasks.shared.samples import samples_of


def evaluate(annotations: PathLike, split: str, predictions: PathLike) -> Json:
    splits = people_samples(annotations)
    with located(annotations):
        people = [Person.of(sample.id) for sample in samples_of(splits, split)]
    query, gallery = ([each for each in people if each.is_query == role] for role in (True, False))
    if not (query and gallery):
        raise InputError(f"{annotations}: {split} has no queries and gallery; use the test split")
    distances = read_distances(predictions, *([each.name for each in p] for p in (query, gallery)))
    scores = retrieval_scores(distances, labels_of(query), labels_of(gallery))
    if not scores:
        raise InputError(
            f"{annotations}: no query's person is in the gallery, seen by another camera; "
            "expected names like 0001_c1_0.jpg, for the person and the camera"
        )
    return scores
