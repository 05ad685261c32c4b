"""Arrays on their way to and from the compiled module."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._engine import HOST, Backend, Engine, shared_engine

# DLPack's kinds of device.
_CPU, _CUDA, _CUDA_MANAGED = 1, 2, 13


def _interface(array: _core.Array) -> dict[str, Any]:
    return {
        "version": 3,
        "shape": tuple(array.shape),
        "typestr": np.dtype(array.type).str,
        "data": (array.address, False),
        "strides": tuple(array.strides),
    }


class _HostView:
    def __init__(self, array: _core.Array) -> None:
        self.owner = array
        self.__array_interface__ = _interface(array)


def as_numpy(array: _core.Array) -> NDArray[Any]:
    """Of one on the host, without a copy."""
    return np.asarray(_HostView(array)) if math.prod(array.shape) else np.empty(array.shape, array.type)


class CudaArray:
    """A result on a GPU.

    `torch.from_dlpack(array)` and `cupy.from_dlpack(array)` share its memory, which stays until all have let go. It is
    complete, so any stream may use it at once.
    """

    def __init__(self, array: _core.Array) -> None:
        self._array = array

    @property
    def shape(self) -> tuple[int, ...]:
        """As NumPy has it."""
        return tuple(self._array.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        """As NumPy has it."""
        return np.dtype(self._array.type)

    @property
    def device(self) -> int:
        """The number of its GPU."""
        return self._array.gpu

    def to_numpy(self) -> NDArray[Any]:
        """A copy on the host."""
        with shared_engine("cuda", self.device) as device:
            return as_numpy(device.to_host(self._array))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("an array on a GPU reaches NumPy only as a copy")
        return np.asarray(self.to_numpy(), dtype)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return _interface(self._array)

    def __dlpack_device__(self) -> tuple[int, int]:
        return place_of(self._array)

    def __dlpack__(
        self, *, stream: Any = None, max_version: Any = None, dl_device: Any = None, copy: bool | None = None
    ) -> object:
        return lend(self._array, dl_device, copy)

    def __repr__(self) -> str:
        return f"CudaArray(shape={self.shape}, dtype={self.dtype}, device={self.device})"


def place_of(array: _core.Array) -> tuple[int, int]:
    return (_CPU, 0) if array.gpu == HOST else (_CUDA, array.gpu)


def lend(array: _core.Array, wanted: tuple[int, int] | None, copy: bool | None) -> object:
    """What `__dlpack__` returns."""
    moves = wanted is not None and tuple(wanted) != place_of(array)
    if wanted is not None and moves and (copy is False or wanted[0] != _CPU):
        raise BufferError(f"the array is on the DLPack device {place_of(array)}, not {tuple(wanted)}")
    if moves or copy:
        with shared_engine("cpu") if array.gpu == HOST else shared_engine("cuda", array.gpu) as device:
            array = device.to_host(array) if moves else device.copy(array)
    return array.to_capsule()


def gpu_of(value: Any) -> int:
    if not hasattr(value, "__dlpack_device__") or isinstance(value, np.ndarray | type):
        return HOST
    kind, number = value.__dlpack_device__()
    return int(number) if kind in (_CUDA, _CUDA_MANAGED) else HOST


def engine_for(values: Iterable[Any], backend: Backend | None, device: int | None) -> tuple[Engine, bool]:
    """Where those arrays are, unless another is asked for; and whether any is on a GPU."""
    gpu = max(map(gpu_of, values), default=HOST)
    if gpu != HOST and backend != "cpu" and device is None:
        return shared_engine(backend or "cuda", gpu), True
    return shared_engine(backend, device), gpu != HOST


def _borrow_from_host(value: Any, must_be_packed: bool) -> _core.Array:
    if np.ma.is_masked(value):
        if value.dtype.kind != "f":
            raise TypeError("it has masked integers; choose their value with filled()")
        value = value.filled(np.nan)
    array = np.asarray(value)
    if array.dtype.kind not in "iuf":
        raise TypeError(f"its elements must be numbers, not {array.dtype}")
    wanted = array.dtype.newbyteorder("=")
    if wanted.kind == "f" and wanted.itemsize not in (4, 8):
        wanted = np.dtype("f4" if wanted.itemsize < 4 else "f8")
    return _core.Array.from_buffer(np.require(array, wanted, ["A", "C"] if must_be_packed else ["A"]))


def borrow(value: Any, name: str, engine: Engine) -> _core.Array:
    """Without a copy, unless the engine cannot read it as it is."""
    gpu = gpu_of(value)
    if gpu not in (HOST, engine.gpu):
        place = "the CPU" if engine.gpu == HOST else f"GPU {engine.gpu}"
        raise ValueError(f"{name} is on GPU {gpu}, but the work is done on {place}")
    try:
        if gpu == HOST:
            return _borrow_from_host(value, engine.gpu != HOST)
        # Its library makes it ready on this stream.
        array = _core.Array.from_capsule(value.__dlpack__(stream=engine.stream))
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise TypeError(f"{name} is no array that can be used: {error}") from None
    if array.gpu != gpu or not array.is_aligned:
        raise ValueError(f"{name} is not on the device that it names, or its elements are not aligned")
    return array


def check_picture(array: _core.Array, name: str, form: str = "(height, width)", axes: tuple[int, ...] = (2,)) -> None:
    most = _core.limits["picture_side"]
    if len(array.shape) not in axes:
        raise ValueError(f"{name} must have the shape {form}, not {tuple(array.shape)}")
    if not all(1 <= side <= most for side in array.shape[:2]):
        raise ValueError(f"{name} must have 1 to {most} pixels a side, not the shape {tuple(array.shape)}")


def give(array: _core.Array, device: _core.Device, stays_on_gpu: bool) -> Any:
    """A result. The engine must be held."""
    return CudaArray(array) if stays_on_gpu and array.gpu != HOST else as_numpy(device.to_host(array))
