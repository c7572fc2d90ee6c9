"""Keeping a CPU step's working memory from one step to the next."""

import contextlib
import ctypes
import importlib.util
import platform
from collections.abc import Iterator

import jax

from vrdjax.training.distributed import has_several_cpu_devices

TRIM_THRESHOLD, MMAP_THRESHOLD, MMAP_MAX = -1, -3, -4  # from glibc's malloc.h
USUAL = {TRIM_THRESHOLD: 64 << 20, MMAP_THRESHOLD: 32 << 20, MMAP_MAX: 65536}  # once warmed up


@contextlib.contextmanager
def reusing_memory() -> Iterator[None]:
    """Enter before the first computation.

    XLA allocates a step's buffers anew each time, and glibc gives large ones back to the system.
    Faulting them in again takes up to a quarter of the step.
    """
    has_accelerator = any(map(importlib.util.find_spec, ("jax_plugins", "libtpu")))
    # Several devices, or hosts, keep JAX's usual dispatch.
    is_alone = not (has_several_cpu_devices() or jax.distributed.is_initialized())
    if has_accelerator or not is_alone or platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(TRIM_THRESHOLD, -1)
    libc.mallopt(MMAP_MAX, 0)
    # Only the main thread's heap holds such buffers, so steps must start there.
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    try:
        yield
    finally:
        for option, value in USUAL.items():
            libc.mallopt(option, value)
        libc.malloc_trim(0)
