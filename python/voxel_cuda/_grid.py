"""The grid, and the cameras that add rays to it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxelscope import _checks, _core
from voxelscope._arrays import as_numpy, borrow, lend, place_of
from voxelscope._engine import Backend, Engine

ATTENUATION = 0.1


class VoxelGridGPU:
    """N x N x N voxels of `voxel_size` around `grid_center`, which start at 0.

    `backend` and `device` choose where it is; the default is the first GPU, or else the host. `torch.from_dlpack(grid)`
    and `cupy.from_dlpack(grid)` share its memory.
    """

    def __init__(
        self,
        N: int,
        voxel_size: float,
        grid_center: ArrayLike,
        *,
        backend: Backend | None = None,
        device: int | None = None,
    ) -> None:
        self._side = _checks.integer(N, "N", 1, _core.limits["grid_side"])
        self._voxel = _checks.number(voxel_size, "voxel_size", 1e-12, 1e12)
        center = _checks.numbers(grid_center, "grid_center", (3,)).tolist()
        self._engine = Engine(backend, device)
        with self._engine as held:
            self._rays = _core.Rays(held, self._side, self._voxel, center)

    def clear(self, stream_id: int = 0) -> None:
        """Sets every voxel to 0. `stream_id` has no effect."""
        _checks.integer(stream_id, "stream_id", 0, 2**31 - 1)
        with self._engine:
            self._rays.clear()

    def to_host(self) -> NDArray[np.float32]:
        """A copy with the shape (N, N, N), indexed [x][y][z]."""
        with self._engine:
            return as_numpy(self._rays.copy_to_host())

    def get_N(self) -> int:
        """The voxels along each side."""
        return self._side

    def get_voxel_size(self) -> float:
        """The edge of a voxel."""
        return self._voxel

    def _view(self) -> _core.Array:
        with self._engine:
            return self._rays.view()

    def __dlpack_device__(self) -> tuple[int, int]:
        return place_of(self._view())

    def __dlpack__(
        self, *, stream: Any = None, max_version: Any = None, dl_device: Any = None, copy: bool | None = None
    ) -> object:
        return lend(self._view(), dl_device, copy)


class _Camera(NamedTuple):
    rays: _core.RayCamera
    shape: list[int]


def _engine_of(voxel_grid: VoxelGridGPU) -> Engine:
    if not isinstance(voxel_grid, VoxelGridGPU):
        raise TypeError(f"voxel_grid must be a VoxelGridGPU, not {type(voxel_grid).__name__}")
    return voxel_grid._engine


class CameraStreamManager:
    """Cameras 0 to `num_cameras` - 1, each of which must be set before its frames are used.

    A pixel adds its value to every voxel that its ray crosses, times 1 / (1 + 0.1 distance). Calls accumulate until the
    grid is cleared. One with a wrong argument adds nothing.
    """

    def __init__(self, num_cameras: int) -> None:
        self._cameras: list[_Camera | None] = [None] * _checks.integer(num_cameras, "num_cameras", 1, 65536)

    def get_num_streams(self) -> int:
        """The number of cameras."""
        return len(self._cameras)

    def set_camera(
        self, cam_id: int, position: ArrayLike, rotation_matrix: ArrayLike, fov_rad: float, width: int, height: int
    ) -> None:
        """`rotation_matrix` is camera to world, row by row, for a camera that looks along -z with y up.

        `fov_rad` is the horizontal field of view.
        """
        index = _checks.integer(cam_id, "cam_id", 0, len(self._cameras) - 1)
        most = _core.limits["picture_side"]
        rays = _core.RayCamera(
            _checks.numbers(position, "position", (3,)).tolist(),
            _checks.numbers(rotation_matrix, "rotation_matrix", (9,), (3, 3)).reshape(3, 3).tolist(),
            _checks.number(fov_rad, "fov_rad"),
        )
        shape = [_checks.integer(height, "height", 1, most), _checks.integer(width, "width", 1, most)]
        self._cameras[index] = _Camera(rays, shape)

    def _camera(self, index: int) -> _Camera:
        if (camera := self._cameras[index]) is None:
            raise ValueError(f"camera {index} has not been set; call set_camera first")
        return camera

    def _check_shape(self, index: int, frame: _core.Array, name: str) -> None:
        if frame.shape != (shape := self._camera(index).shape):
            raise ValueError(f"{name} has the shape {tuple(frame.shape)}, but camera {index} needs {tuple(shape)}")

    def _one_each(self, frames: Any, name: str, engine: Engine) -> list[_core.Array]:
        count = len(self._cameras)
        if isinstance(frames, list | tuple) or (isinstance(frames, np.ndarray) and frames.ndim == 3):
            # One by one, as their sizes may differ.
            listed = [borrow(frame, f"{name}[{index}]", engine) for index, frame in enumerate(frames)]
        else:
            stack = borrow(frames, name, engine)
            if len(stack.shape) not in (2, 3):
                raise ValueError(f"{name} must have the shape (cameras, H, W) or (H, W), not {tuple(stack.shape)}")
            listed = [stack] if len(stack.shape) == 2 else [stack.at(index) for index in range(stack.shape[0])]
        if len(listed) != count:
            raise ValueError(f"{name} must hold a frame for each of the {count} cameras, not {len(listed)}")
        for index, frame in enumerate(listed):
            self._check_shape(index, frame, f"{name}[{index}]")
        return listed

    def process_frames(
        self, prev_frames: Any, curr_frames: Any, voxel_grid: VoxelGridGPU, motion_threshold: float = 2.0
    ) -> None:
        """Adds the absolute differences that are above `motion_threshold`.

        The frames have the shape (cameras, H, W), or are lists of frames.
        """
        engine = _engine_of(voxel_grid)
        threshold = _checks.number(motion_threshold, "motion_threshold")
        given = {"prev_frames": prev_frames, "curr_frames": curr_frames}
        stacks = {name: self._one_each(frames, name, engine) for name, frames in given.items()}
        with engine as device:
            before, now = (
                [_core.checked_frames(device, frame, f"{name}[{index}]") for index, frame in enumerate(stack)]
                for name, stack in stacks.items()
            )
            for index in range(len(self._cameras)):
                voxel_grid._rays.add(self._camera(index).rays, before[index], now[index], threshold, ATTENUATION)

    def process_single_frame(
        self, cam_id: int, frame: Any, voxel_grid: VoxelGridGPU, min_threshold: float = 1e-3
    ) -> None:
        """Adds the pixels of one camera's frame (H, W) that are above `min_threshold`."""
        engine = _engine_of(voxel_grid)
        index = _checks.integer(cam_id, "cam_id", 0, len(self._cameras) - 1)
        threshold = _checks.number(min_threshold, "min_threshold")
        array = borrow(frame, "frame", engine)
        self._check_shape(index, array, "frame")
        with engine as device:
            checked = _core.checked_frames(device, array, "frame")
            voxel_grid._rays.add(self._camera(index).rays, None, checked, threshold, ATTENUATION)
