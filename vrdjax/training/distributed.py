"""Devices and hosts: joining a cluster, the two shardings, and agreement between hosts."""

import atexit
import contextlib
import importlib.util
import json
import os
import pathlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar, cast

import jax
import numpy as np
from jax.experimental import multihost_utils
from jax.sharding import AbstractMesh, Mesh, NamedSharding, PartitionSpec

from vrdjax.errors import InputError

Value = TypeVar("Value")

AXIS = "batch"
HEARTBEAT_SECONDS = 60  # a host that is silent for this long ends the run on all of them
GPU_FLAGS = {
    # Tuning XLA's own matrix kernels takes most of the compile time, and cuBLAS is as fast.
    "xla_gpu_enable_triton_gemm": "false",
    # Products that share an operand would be merged, and their large results copied apart again.
    "xla_gpu_dot_merger_threshold_mb": "0",
}


def has_several_cpu_devices() -> bool:
    """By the settings, since asking JAX would start its runtime."""
    flags = os.environ.get("XLA_FLAGS", "")
    return "device_count" in flags or jax.config.values["jax_num_cpu_devices"] > 1


def configure_runtime() -> None:
    """Call before the first computation. It leaves alone whatever the user has set."""
    settings = jax.config.values
    # The matcher's callback needs a free thread for each CPU device, or XLA deadlocks.
    if has_several_cpu_devices():
        os.environ.setdefault("PJRT_NPROC", str(max(32, os.cpu_count() or 1)))
    if importlib.util.find_spec("jax_plugins"):
        flags = os.environ.get("XLA_FLAGS", "")
        unset = [f"--{name}={value}" for name, value in GPU_FLAGS.items() if name not in flags]
        os.environ["XLA_FLAGS"] = " ".join([flags, *unset]).strip()
    platforms = settings["jax_platforms"]
    if platforms and "cpu" not in platforms:
        jax.config.update("jax_platforms", f"{platforms},cpu")
    if settings["jax_compilation_cache_dir"] is None:
        cache = pathlib.Path(os.environ.get("XDG_CACHE_HOME", "~/.cache")).expanduser()
        jax.config.update("jax_compilation_cache_dir", str(cache / "vrdjax" / "xla"))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.2)


@contextlib.contextmanager
def cluster(
    coordinator: str | None = None, num_processes: int | None = None, process_id: int | None = None
) -> Iterator[None]:
    """Join other hosts. With no arguments, JAX finds those of a Cloud TPU pod or a Slurm job."""
    configure_runtime()
    arguments = coordinator, num_processes, process_id
    options: dict[str, Any] = {"heartbeat_timeout_seconds": HEARTBEAT_SECONDS}
    if coordinator is not None and num_processes is not None and process_id is not None:
        host, _, port = coordinator.rpartition(":")
        if not (host and port.isdigit() and 0 <= process_id < num_processes):
            raise InputError("give --coordinator HOST:PORT, and a --process-id from 0 to N - 1")
        options["cluster_detection_method"] = "deactivate"
        if host in ("localhost", "127.0.0.1", "[::1]"):
            options["coordinator_bind_address"] = coordinator
    elif arguments != (None, None, None):
        raise InputError("give all of --coordinator, --num-processes and --process-id, or none")
    try:
        jax.distributed.initialize(*arguments, **options)
    except ValueError as error:
        raise InputError(f"found no cluster ({error}); give --coordinator and the rest") from None
    try:
        yield
    except Exception:
        atexit.register(os._exit, 2)  # or else exiting waits for hosts that may be gone
        raise


def is_leader() -> bool:
    """The one host that writes."""
    return jax.process_index() == 0


def make_mesh(devices: Sequence[Any]) -> Mesh:
    """Ordered by host, so that each host's share of a batch is one slice."""
    return Mesh(np.array(sorted(devices, key=lambda each: (each.process_index, each.id))), (AXIS,))


def replicated(mesh: Mesh | AbstractMesh) -> NamedSharding:
    return NamedSharding(mesh, PartitionSpec())


def by_example(mesh: Mesh | AbstractMesh) -> NamedSharding:
    return NamedSharding(mesh, PartitionSpec(AXIS))


def host_share(batch_size: int) -> slice:
    share = batch_size // jax.process_count()
    return slice(jax.process_index() * share, (jax.process_index() + 1) * share)


def to_devices(tree: Value, sharding: NamedSharding) -> Value:
    """From each host's share of a sharded tree, or its copy of a replicated one."""
    placed: Value = jax.make_array_from_process_local_data(sharding, tree)
    return placed


def shapes_on(tree: Any, sharding: NamedSharding) -> Any:
    """To compile for arrays that are not yet on the devices."""
    return jax.tree.map(lambda x: jax.ShapeDtypeStruct(x.shape, x.dtype, sharding=sharding), tree)


def from_leader(tree: Value) -> Value:
    """The leader's arrays on every host. The others pass arrays of the same shapes."""
    return multihost_utils.broadcast_one_to_all(tree) if jax.process_count() > 1 else tree


def on_every_host(function: Callable[[], Value]) -> list[Value]:
    """Each host's result, through JSON. A user's mistake or a full disk on one is raised on all."""
    if jax.process_count() == 1:
        return [function()]
    try:
        outcome: dict[str, Any] = {"value": function()}
    except (InputError, OSError) as error:
        outcome = {"error": str(error)}
    text = np.frombuffer(json.dumps(outcome).encode(), np.uint8)
    width = 1 << int(multihost_utils.process_allgather(len(text)).max()).bit_length()
    texts = multihost_utils.process_allgather(np.pad(text, (0, width - len(text))))
    outcomes = [json.loads(each.tobytes().rstrip(b"\0")) for each in texts]
    for each in outcomes:
        if "error" in each:
            raise InputError(each["error"])
    return [each["value"] for each in outcomes]


def on_leader(function: Callable[[], Value]) -> Value:
    """`on_every_host`, where only the leader calls `function`."""
    return cast(Value, on_every_host(lambda: function() if is_leader() else None)[0])
