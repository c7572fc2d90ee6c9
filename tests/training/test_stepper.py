import jax

from tests.support import task_for
from vrdjax.records.folder import Records
from vrdjax.training.batches import TrainingBatches
from vrdjax.training.state import AbstractModel, blank_state
from vrdjax.training.stepper import Stepper


def test_what_was_compiled_ahead_is_not_compiled_again(scenes):
    task, compiled = task_for(scenes, model__dim=8, model__hidden_dim=8), []

    def listener(event, seconds, fun_name="", **_):
        if event.endswith("backend_compile_duration") and fun_name == "jit(step)":
            compiled.append(seconds)

    abstract = AbstractModel(task)
    state = blank_state(task, abstract)
    stepper = Stepper(task, abstract, TrainingBatches(task, Records(scenes)), state)
    jax.monitoring.register_event_duration_secs_listener(listener)
    try:
        stepper.compile(range(3))
        assert len(list(stepper.run(state, range(3)))) == 3
    finally:
        jax.monitoring.unregister_event_duration_listener(listener)
        stepper.close()
    assert len(compiled) == 1
