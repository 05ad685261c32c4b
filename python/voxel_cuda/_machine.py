"""What the machine has, and how fast it is."""

import math
import statistics
import time

import numpy as np

from voxelscope import Gpu, _checks, _core, gpus
from voxelscope._engine import shared_engine

from ._grid import CameraStreamManager, VoxelGridGPU


def _gpu(device_id: int) -> Gpu | None:
    index = _checks.integer(device_id, "device_id", 0, 2**31 - 1)
    return next(iter(gpus()[index:]), None)


def print_device_info(device_id: int = 0) -> None:
    """Prints a GPU's name, compute capability and memory, or what is used in its place."""
    if (gpu := _gpu(device_id)) is None:
        print(f"There is no CUDA device {device_id}. {shared_engine().description}.")
        return
    print(f"Device {device_id}: {gpu.name}")
    print("Compute capability: {}.{}".format(*gpu.capability))
    print(f"Memory: {gpu.memory_bytes / 1e9:.1f} GB")


def check_compute_capability(major: int, minor: int, device_id: int = 0) -> bool:
    """Whether that GPU is there, with this compute capability or a higher one."""
    wanted = _checks.integer(major, "major", 0, 2**31 - 1), _checks.integer(minor, "minor", 0, 2**31 - 1)
    return (gpu := _gpu(device_id)) is not None and gpu.capability >= wanted


def optimize_for_8k() -> None:
    """Starts the GPU and loads its kernels, so that the first frames do not wait for that."""
    manager = CameraStreamManager(1)
    manager.set_camera(0, [0, 0, 2], np.eye(3), 1.0, 2, 2)
    manager.process_single_frame(0, np.ones((2, 2), np.float32), VoxelGridGPU(1, 1.0, [0, 0, 0]))


def _ring(count: int, width: int, height: int) -> CameraStreamManager:
    manager = CameraStreamManager(count)
    for index in range(count):
        angle = 2 * math.pi * index / count
        position = np.array([1400 * math.cos(angle), 1400 * math.sin(angle), 2])
        away = position - np.array([0.0, 0.0, 500.0])
        back = away / np.linalg.norm(away)
        right = np.array([-math.sin(angle), math.cos(angle), 0])
        manager.set_camera(index, position, np.column_stack([right, np.cross(back, right), back]), 1.0, width, height)
    return manager


def benchmark(
    width: int = 7680, height: int = 4320, num_cameras: int = 10, voxel_size: int = 500, iterations: int = 10
) -> dict[str, float]:
    """Times `process_frames` on float32 frames from the host, in which 100 squares of 8 x 8 pixels change.

    `voxel_size` is the grid's N. It prints the median, and returns it as {"ms": ..., "fps": ...}.
    """
    most = _core.limits["picture_side"]
    width, height = _checks.integer(width, "width", 1, most), _checks.integer(height, "height", 1, most)
    side = _checks.integer(voxel_size, "voxel_size", 1, _core.limits["grid_side"])
    runs = _checks.integer(iterations, "iterations", 1, 2**31 - 1)
    manager = _ring(num_cameras, width, height)
    grid = VoxelGridGPU(side, 3000 / side, [0, 0, 500])
    before = np.full((height, width), 100, np.float32)
    now = before.copy()
    for x, y in np.random.default_rng(0).integers([width, height], size=(100, 2)):
        now[y : y + 8, x : x + 8] = 140

    times = []
    for _ in range(1 + runs):
        start = time.perf_counter()
        manager.process_frames([before] * num_cameras, [now] * num_cameras, grid)
        times.append(time.perf_counter() - start)
    seconds = statistics.median(times[1:])
    print(f"{grid._engine.description}.")
    print(
        f"{num_cameras} cameras of {width} x {height} into {side}^3 voxels: "
        f"{1e3 * seconds:.2f} ms a set of frames, {1 / seconds:.1f} a second"
    )
    return {"ms": 1e3 * seconds, "fps": 1 / seconds}
