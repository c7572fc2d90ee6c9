"""Settings for the whole process, which make it faster. Only its owner asks for them."""

import ctypes
import importlib.util
import os
import pathlib
import platform

import jax

from vrdjax.training.distributed import has_several_cpu_devices

TRIM_THRESHOLD, MMAP_MAX = -1, -4  # from glibc's malloc.h


def tune_process(reuse_memory: bool = True) -> None:
    """Set up this process as the `vrdjax` command does. Call it before the first computation.

    Compiled programs are cached on disk, unless JAX has a cache already. With `reuse_memory`, on
    Linux with one CPU device, each step keeps the last one's memory, and JAX dispatches in order.
    """
    if jax.config.values["jax_compilation_cache_dir"] is None:
        cache = pathlib.Path(os.environ.get("XDG_CACHE_HOME", "~/.cache")).expanduser()
        jax.config.update("jax_compilation_cache_dir", str(cache / "vrdjax" / "xla"))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.05)

    has_accelerator = any(map(importlib.util.find_spec, ("jax_plugins", "libtpu")))
    is_alone = not (has_several_cpu_devices() or jax.distributed.is_initialized())
    if reuse_memory and is_alone and not has_accelerator and platform.libc_ver()[0] == "glibc":
        # XLA allocates a step's buffers anew each time, and glibc gives large ones back to the
        # system. Faulting them in again takes up to a quarter of the step.
        libc = ctypes.CDLL(None)
        libc.mallopt(TRIM_THRESHOLD, -1)
        libc.mallopt(MMAP_MAX, 0)
        # Only the main thread's heap holds such buffers, so steps must start there.
        jax.config.update("jax_cpu_enable_async_dispatch", False)
