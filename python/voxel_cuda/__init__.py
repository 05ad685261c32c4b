"""The interface of Pixeltovoxelprojector's CUDA module, on voxelscope's kernels. Without a GPU it uses the CPU.

Frames are float32, or any other type of number, whose values are taken as they are. They are NumPy arrays, or CUDA
arrays with `__dlpack__`, which stay on the GPU. Work is complete when a call returns.
"""

from ._filters import apply_gaussian_blur, detect_motion
from ._grid import CameraStreamManager, VoxelGridGPU
from ._machine import benchmark, check_compute_capability, optimize_for_8k, print_device_info

__all__ = [
    "CameraStreamManager",
    "VoxelGridGPU",
    "apply_gaussian_blur",
    "benchmark",
    "check_compute_capability",
    "detect_motion",
    "optimize_for_8k",
    "print_device_info",
]
