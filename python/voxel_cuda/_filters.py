"""The functions from an array to an array. A result is on the GPU if an argument is."""

from typing import Any

from voxelscope import _checks, _core
from voxelscope._arrays import borrow, check_picture, engine_for, give

from ._grid import VoxelGridGPU


def detect_motion(prev_frame: Any, curr_frame: Any, threshold: float = 2.0) -> Any:
    """The absolute difference of frames (H, W) or (cameras, H, W), as float32, also below `threshold`."""
    _checks.number(threshold, "threshold")
    engine, on_gpu = engine_for([prev_frame, curr_frame], None, None)
    before, now = borrow(prev_frame, "prev_frame", engine), borrow(curr_frame, "curr_frame", engine)
    is_stack = len(before.shape) == 3 and before.shape[0] > 0
    check_picture(before.at(0) if is_stack else before, "prev_frame", "(H, W) or (cameras, H, W)")
    if before.shape != now.shape:
        raise ValueError(f"curr_frame has the shape {tuple(now.shape)}, but prev_frame has {tuple(before.shape)}")
    with engine as device:
        frames = _core.checked_frames(device, before, "prev_frame"), _core.checked_frames(device, now, "curr_frame")
        return give(_core.difference(device, *frames), device, on_gpu)


def apply_gaussian_blur(voxel_grid: Any, sigma: float = 1.0) -> Any:
    """A blurred float32 copy of an array with three axes. The radius is int(3 sigma), and faces do not darken."""
    sigma = _checks.number(sigma, "sigma", 0, 1e6)
    if isinstance(voxel_grid, VoxelGridGPU):
        voxel_grid = voxel_grid.to_host()
    engine, on_gpu = engine_for([voxel_grid], None, None)
    volume = borrow(voxel_grid, "voxel_grid", engine)
    most = _core.limits["grid_side"]
    if len(volume.shape) != 3 or not all(1 <= side <= most for side in volume.shape):
        raise ValueError(f"voxel_grid must have three axes of 1 to {most} voxels, not the shape {tuple(volume.shape)}")
    with engine as device:
        return give(_core.blurred(device, volume, "voxel_grid", sigma), device, on_gpu)
