"""Checks of small arguments. Each names the argument in its exception."""

import math
import operator
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

PathLike = str | bytes | os.PathLike[str]


def integer(value: Any, name: str, least: int, most: int) -> int:
    try:
        whole = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None
    if not least <= whole <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {whole}")
    return whole


def number(value: Any, name: str, least: float = -1e30, most: float = 1e30) -> float:
    try:
        if isinstance(value, str | bytes):
            raise TypeError
        real = float(value)
    except OverflowError:
        real = math.inf
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}") from None
    if not least <= real <= most:
        raise ValueError(f"{name} must be from {least:g} to {most:g}, not {real:g}")
    return real


def reals(value: Any, name: str) -> NDArray[np.float64]:
    try:
        # PyTorch and CuPy refuse to leave the GPU through NumPy.
        array = np.asarray(value.tolist() if hasattr(value, "__cuda_array_interface__") else value)
    except (AttributeError, TypeError, ValueError) as error:
        raise TypeError(f"{name} is no array of numbers: {error}") from None
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must hold numbers, not {array.dtype}")
    return array.astype(np.float64, order="C")


def numbers(value: Any, name: str, *shapes: tuple[int, ...]) -> NDArray[np.float64]:
    """Finite ones, in one of these shapes."""
    array = reals(value, name)
    if array.shape not in shapes:
        raise ValueError(f"{name} must have the shape {' or '.join(map(str, shapes))}, not {array.shape}")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} holds NaN or infinity")
    return array


def items(value: Any, name: str) -> list[Any]:
    if isinstance(value, str | bytes) or not hasattr(value, "__iter__"):
        raise TypeError(f"{name} must be a sequence, not {type(value).__name__}")
    return list(value)


def size(value: Any, name: str, least: int, most: int) -> tuple[int, int]:
    sides = items(value, name)
    if len(sides) != 2:
        raise ValueError(f"{name} must be (width, height)")
    return integer(sides[0], f"{name}'s width", least, most), integer(sides[1], f"{name}'s height", least, most)


def path(value: PathLike, name: str) -> bytes:
    """Absolute, so that it still holds when the working directory changes."""
    if not isinstance(value, str | bytes | os.PathLike):
        raise TypeError(f"{name} must be a path, not {type(value).__name__}")
    encoded = os.fsencode(value)
    if not encoded or b"\0" in encoded:
        raise ValueError(f"{name} is empty, or holds a null character")
    return os.path.join(os.getcwdb(), encoded)
