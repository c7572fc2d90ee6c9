"""What differs between a CPU, a GPU and a TPU. Nothing else asks which one this is."""

import os
import pathlib
from typing import NamedTuple

import jax


class Backend(NamedTuple):
    dtype: str  # of the arithmetic, unless the config says
    shares_memory: bool  # with the host, whose cores also do the device's work
    # A device's share of a batch in prediction: at most so many items, and so much of what the
    # buckets count.
    inference_items: int
    inference_budget: int
    has_fast_scatter: bool = False
    uses_winograd: bool = False  # ours, where the backend's own convolution does not
    # A loop over layers compiles in half the time. But it copies each layer's weights, activations
    # and gradients in or out of a stack, and on a GPU those copies are nearly half of all kernels.
    unrolls_layers: bool = False
    row_multiple: int = 1  # XLA pads each product to a multiple of this, unless its operands are
    compiler_options: tuple[tuple[str, bool | int], ...] = ()


BACKENDS = {
    "cpu": Backend("float32", True, 8, 32, has_fast_scatter=True, uses_winograd=True),
    "tpu": Backend("bfloat16", False, 32, 1024),
    "gpu": Backend(
        "bfloat16",
        False,
        32,
        1024,
        unrolls_layers=True,
        row_multiple=8,
        compiler_options=(
            # Tuning XLA's own matrix kernels takes most of the compile time, and cuBLAS is as fast.
            ("xla_gpu_enable_triton_gemm", False),
            # Products that share an operand would be merged, and their results copied apart again.
            ("xla_gpu_dot_merger_threshold_mb", 0),
        ),
    ),
}


def backend() -> Backend:
    return BACKENDS.get(jax.default_backend(), BACKENDS["tpu"])


def compiler_options() -> dict[str, bool | int]:
    """For `jax.jit`. Whatever the user has set in XLA_FLAGS stands."""
    flags = os.environ.get("XLA_FLAGS", "")
    return {name: value for name, value in backend().compiler_options if name not in flags}


def product_dtype() -> str:
    """For the operands of a frozen network's products: bfloat16, where the processor has it."""
    if backend().dtype == "bfloat16":
        return "bfloat16"
    info = pathlib.Path("/proc/cpuinfo")
    flags = info.read_text().split() if info.exists() else []
    return "bfloat16" if {"avx512_bf16", "amx_bf16"}.intersection(flags) else "float32"
