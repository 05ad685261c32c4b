"""With PyTorch and with CuPy, where they are installed."""

import gc
from types import SimpleNamespace

import numpy as np
import pytest

import rig
import voxel_cuda as vc
import voxelscope as vs
from voxelscope._arrays import borrow
from voxelscope._engine import shared_engine


@pytest.fixture(params=["torch", "cupy"])
def library(request, gpu):
    module = pytest.importorskip(request.param)
    if request.param == "torch":
        return SimpleNamespace(
            send=lambda array: module.as_tensor(array).cuda(),
            fetch=lambda array: array.cpu().numpy(),
            adopt=module.from_dlpack,
            address=lambda array: array.data_ptr(),
            own_stream=lambda: module.cuda.stream(module.cuda.Stream()),
        )
    return SimpleNamespace(
        send=module.asarray,
        fetch=module.asnumpy,
        adopt=module.from_dlpack,
        address=lambda array: array.data.ptr,
        own_stream=lambda: module.cuda.Stream(non_blocking=True),
    )


def test_arrays_pass_in_and_out_at_their_own_addresses(library):
    frame = library.send(np.arange(12, dtype=np.float32).reshape(3, 4))
    assert borrow(frame[1:], "frame", shared_engine()).address == library.address(frame) + 16
    result = vc.detect_motion(frame, frame * 3)
    assert isinstance(result, vs.CudaArray)
    adopted = library.adopt(result)
    assert library.address(adopted) == result.__cuda_array_interface__["data"][0]
    adopted += 1
    expected = 2 * np.arange(12).reshape(3, 4) + 1
    np.testing.assert_array_equal(library.fetch(adopted), expected)
    np.testing.assert_array_equal(result.to_numpy(), expected)
    del result
    gc.collect()
    vc.detect_motion(frame, frame)
    np.testing.assert_array_equal(library.fetch(adopted), expected)


@pytest.mark.parametrize("form", ["plain", "float", "cut out", "rgb", "columns first"])
def test_frames_on_the_gpu_give_the_track_and_the_volume_stays_there(library, form):
    convert = {
        "plain": library.send,
        "float": lambda frame: library.send(frame.astype(np.float32)),
        "cut out": lambda frame: library.send(np.pad(frame, 3))[3:-3, 3:-3],
        "rgb": lambda frame: library.send(np.dstack([frame] * 3)),
        "columns first": lambda frame: library.send(frame.T.copy()).T,
    }[form]
    pipeline = vs.Pipeline(rig.scene())
    rig.fly(pipeline, convert)
    rig.assert_follows(pipeline.tracks())
    assert pipeline.volume().max() > 0
    np.testing.assert_array_equal(library.fetch(library.adopt(pipeline.volume(on_gpu=True))), pipeline.volume())


def test_a_pushed_frame_is_read_where_it_lies(library):
    frames = library.send(rig.frames(0))
    pipeline = vs.Pipeline(rig.scene())
    pipeline.push(frames, 0)
    frames[1] = 77
    library.fetch(frames)
    assert (pipeline.picture(1) == 77).all()


def test_work_that_is_queued_on_another_stream_is_waited_for(library):
    with library.own_stream():
        frame, zeros = (library.send(np.zeros((4096, 8192), np.float32)) for _ in range(2))
        vc.detect_motion(frame, zeros)
        for _ in range(400):
            frame += 1
        assert (vc.detect_motion(frame, zeros).to_numpy() == 400).all()


def test_a_grid_is_shared(library):
    grid = vc.VoxelGridGPU(4, 1, [0, 0, 0])
    shared = library.adopt(grid)
    manager = vc.CameraStreamManager(1)
    manager.set_camera(0, library.send(np.array([0.5, 0.5, 10])), np.eye(3), 1.0, 2, 2)
    frames = library.send(np.float32([[[0, 0], [0, 9]]]))
    manager.process_frames(frames * 0, frames, grid, 2)
    np.testing.assert_allclose(library.fetch(shared)[2, 2], 9 / (1 + 0.1 * np.array([11, 10, 9, 8])), rtol=1e-5)
    np.testing.assert_array_equal(vc.apply_gaussian_blur(shared).to_numpy(), vc.apply_gaussian_blur(grid.to_host()))


def test_clouds_depth_and_terrain_give_the_same_on_the_gpu(library):
    random = np.random.default_rng(5)
    cloud = random.normal(size=(999, 5)).astype(np.float32)
    depth = random.integers(1, 255, (30, 41), np.uint8)
    mesh = np.dstack([*np.meshgrid(np.arange(6.0), np.arange(5.0)), random.normal(size=(5, 6))]) * 3.3
    for work, array in [
        (lambda points: vs.fuse_clouds([points[::2, :4]], crop=[[-1] * 3, [1] * 3]).points, cloud),
        (lambda values: vs.filter_depth(values, vs.filter_depth(values, offset=0.01)), depth),
        (lambda vertices: vs.rasterise(vertices, (20, 16)), mesh),
    ]:
        np.testing.assert_array_equal(library.fetch(library.adopt(work(library.send(array)))), work(array))


def test_the_cpu_refuses_them(library):
    with pytest.raises(ValueError, match="on GPU 0, but the work is done on the CPU"):
        vs.Pipeline(rig.scene(), backend="cpu").push(library.send(rig.frames(0)), 0)
