"""The shapes in the models' annotations are true. Every task is traced with them checked."""

import json
import pathlib
import subprocess
import sys

RELEASED = pathlib.Path(__file__).parent / "released" / "version-1"
CHECKED = """
    nn tasks.action.model tasks.action.views tasks.qa.model tasks.reid.loss tasks.reid.model
    tasks.relation.encoder tasks.relation.pairs.features tasks.relation.pairs.model
    tasks.relation.queries.decoder tasks.relation.queries.loss tasks.relation.queries.model
    tasks.skeleton.model tasks.skeleton.streams
    """.split()


def trace_every_task():
    import jaxtyping

    jaxtyping.install_import_hook([f"vrdjax.{name}" for name in CHECKED], "beartype.beartype")
    import jax
    import pytest

    from vrdjax.records.folder import Records
    from vrdjax.tasks import make_task
    from vrdjax.tasks.relation.pairs.features import motion
    from vrdjax.training.batches import TrainingBatches
    from vrdjax.training.state import AbstractModel

    for file in [
        *RELEASED.glob("*/export/manifest.json"),
        *RELEASED.glob("*/*/export/manifest.json"),
    ]:
        export, own = json.loads(file.read_text())["contents"], file.parents[1] / "records"
        task = make_task(export["config"], export["facts"])
        batches = TrainingBatches(task, Records(own if own.exists() else RELEASED / "records"))
        abstract = AbstractModel(task)
        for function, batch in [
            (task.loss_sums, batches(0)),
            (task.infer, task.inference_shapes(2, 4)),
        ]:
            jax.eval_shape(lambda w, b, f=function, a=abstract: f(a(w), b), abstract.shapes, batch)
        print(task.kind)
    with pytest.raises(jaxtyping.TypeCheckError):
        motion(jax.numpy.zeros((2, 8, 5)))


def test_every_tasks_shapes():
    result = subprocess.run([sys.executable, "-P", __file__], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[-3000:]
    assert set(result.stdout.split()) == {"action", "qa", "reid", "relation", "skeleton"}


if __name__ == "__main__":
    trace_every_task()
