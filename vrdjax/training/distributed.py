"""Devices and hosts: joining a cluster, the two shardings, and agreement between hosts."""

import atexit
import contextlib
import json
import os
import socket
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar, cast

import jax
import numpy as np
from jax.experimental import multihost_utils
from jax.sharding import AbstractMesh, Mesh, NamedSharding, PartitionSpec
from jaxtyping import PyTree

from vrdjax.errors import InputError
from vrdjax.io.json_files import Json
from vrdjax.io.process import environment

Value = TypeVar("Value")

AXIS = "batch"
HEARTBEAT_SECONDS = 60  # a host that is silent for this long ends the run on all of them


def has_several_cpu_devices() -> bool:
    """By the settings, since asking JAX would start its runtime."""
    flags = os.environ.get("XLA_FLAGS", "")
    return "device_count" in flags or jax.config.values["jax_num_cpu_devices"] > 1


def start_runtime() -> None:
    """Start JAX's devices, if they have not started, so that a callback to the host can run."""
    # The matcher's callback needs a free thread for each CPU device, or XLA deadlocks.
    threads = {"PJRT_NPROC": str(max(32, os.cpu_count() or 1))} if has_several_cpu_devices() else {}
    platforms = jax.config.values["jax_platforms"]
    try:
        if platforms and "cpu" not in platforms:
            jax.config.update("jax_platforms", f"{platforms},cpu")
        with environment(**threads):
            jax.devices()
    finally:
        jax.config.update("jax_platforms", platforms)


@contextlib.contextmanager
def cluster(
    coordinator: str | None = None, num_processes: int | None = None, process_id: int | None = None
) -> Iterator[None]:
    """Join other hosts. With no arguments, JAX finds those of a Cloud TPU pod or a Slurm job."""
    arguments = coordinator, num_processes, process_id
    options: Json = {"heartbeat_timeout_seconds": HEARTBEAT_SECONDS}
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


def make_mesh(devices: Sequence[jax.Device]) -> Mesh:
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


def shapes_on(tree: PyTree, sharding: NamedSharding) -> PyTree:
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
        outcome: Json = {"value": function()}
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


def processes_on_this_machine() -> int:
    """Of this run. Every host must call it."""
    return on_every_host(socket.gethostname).count(socket.gethostname())
