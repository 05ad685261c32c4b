"""Backends, and the turns that threads take with them."""

import threading
import warnings
from collections.abc import Iterable
from typing import Literal, NamedTuple

from . import _checks, _core

Backend = Literal["cuda", "cpu"]
HOST = -1


class SourceWarning(UserWarning):
    """Something about a file or a camera that did not stop the work, such as a recording that is cut off."""


class Gpu(NamedTuple):
    """A CUDA device. Its place in `gpus()` is its number."""

    name: str
    capability: tuple[int, int]
    memory_bytes: int


def gpus() -> list[Gpu]:
    """The CUDA devices; none without an NVIDIA driver, or in a build without CUDA."""
    try:
        return [Gpu(name, (major, minor), memory) for name, major, minor, memory in _core.cuda_devices()]
    except _core.Error:
        return []


def warn_of(lines: Iterable[str], stacklevel: int) -> None:
    for line in lines:
        warnings.warn(line, SourceWarning, stacklevel=stacklevel + 1)


def request_of(backend: Backend | None, device: int | None) -> tuple[str, int | None]:
    if backend not in (None, "cuda", "cpu"):
        raise ValueError(f'backend must be "cuda", "cpu" or None, not {backend!r}')
    if backend == "cpu" and device is not None:
        raise ValueError('device is the number of a GPU, so it does not go with backend="cpu"')
    return backend or "", None if device is None else _checks.integer(device, "device", 0, 1023)


class Engine:
    """A backend, which one thread at a time holds by `with`."""

    def __init__(self, backend: Backend | None, device: int | None) -> None:
        self._device = _core.Device(*request_of(backend, device))
        self._lock = threading.RLock()
        self._is_busy = False
        self.gpu = self._device.gpu
        self.stream = self._device.stream
        self.description = self._device.description

    def __enter__(self) -> _core.Device:
        self._lock.acquire()
        if self._is_busy:
            self._lock.release()
            raise RuntimeError("voxelscope was called from a signal handler, in the middle of another call")
        self._is_busy = True
        return self._device

    def __exit__(self, *_: object) -> None:
        self._is_busy = False
        self._lock.release()


_shared: dict[tuple[str, int | None], Engine] = {}


def shared_engine(backend: Backend | None = None, device: int | None = None) -> Engine:
    """For calls that keep nothing."""
    request = request_of(backend, device)
    return _shared.get(request) or _shared.setdefault(request, Engine(backend, device))
