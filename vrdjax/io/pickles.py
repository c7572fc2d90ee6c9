"""Reading a pickle of NumPy arrays and plain values, and of nothing else."""

import pickle
from typing import IO, Any

import numpy as np

from vrdjax.errors import InputError


class _Dtype:
    """Stands in for `np.dtype`, whose own unpickling trusts a file with raw memory layouts."""

    def __init__(self, code: str, *_: Any) -> None:
        self.dtype = np.dtype(str(code))
        if self.dtype.kind not in "biufUO":
            raise pickle.UnpicklingError(f"it holds an array of type {code}")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array:
    """Stands in for `np.ndarray`, likewise. An array of objects becomes nested lists."""

    value: Any = None

    def __init__(self, *_: Any) -> None:
        pass

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        shape, kind, is_fortran, data = state[-4:]
        if kind.dtype.hasobject:
            flat = np.fromiter(map(plain, data), object, len(data))
            self.value = flat.reshape(shape).tolist()
        else:
            self.value = _from_buffer(data, kind, shape, "F" if is_fortran else "C")


def _scalar(kind: _Dtype, data: bytes) -> Any:
    return np.frombuffer(data, kind.dtype).item()


def _from_buffer(
    data: bytes, kind: _Dtype, shape: tuple[int, ...], order: Any, axes: Any = None
) -> Any:
    array = np.frombuffer(data, kind.dtype).reshape(shape, order="F" if order == "F" else "C")
    return array if axes is None else array.transpose(axes)


def plain(value: Any) -> Any:
    """An unpickled value, with a stand-in replaced by its array."""
    return value.value if isinstance(value, _Array) else value


_ALLOWED: dict[tuple[str, str], Any] = {
    ("numpy", "_reconstruct"): _Array,
    ("numpy", "_frombuffer"): _from_buffer,  # protocol 5
    ("numpy", "ndarray"): None,
    ("numpy", "dtype"): _Dtype,
    ("numpy", "scalar"): _scalar,
    ("collections", "OrderedDict"): dict,
    ("collections", "defaultdict"): lambda *_: {},
    ("builtins", "list"): None,  # what a defaultdict makes
    ("_codecs", "encode"): lambda text, _: text.encode("latin-1"),  # bytes, in protocol 2
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        key = module.partition(".")[0], name
        if key not in _ALLOWED:
            raise pickle.UnpicklingError(f"it would call {module}.{name}")
        target = _ALLOWED[key]
        # A new function each time, so that the file cannot alter ours.
        return target and (lambda *arguments: target(*arguments))


def load_pickle(file: IO[bytes]) -> Any:
    """Pass whatever may be an array through `plain`."""
    try:
        return _Unpickler(file).load()
    except Exception as error:  # a damaged pickle can raise anything
        raise InputError(f"not a whole pickle of arrays and plain values ({error})") from None


def load_npy(file: IO[bytes]) -> Any:
    """An array; or, from a file of objects, a list."""
    try:
        version = np.lib.format.read_magic(file)
        reader = getattr(np.lib.format, f"read_array_header_{version[0]}_0")
        shape, is_fortran, dtype = reader(file)
        if dtype.hasobject:
            return plain(_Unpickler(file).load())
        return np.frombuffer(file.read(), dtype).reshape(shape, order="F" if is_fortran else "C")
    except Exception as error:  # a damaged pickle can raise anything
        raise InputError(f"not a whole .npy file of plain numbers ({error})") from None
