import numpy as np
import pytest

import voxel_cuda as vc
import voxelscope as vs

N, VOXEL, CENTER = 7, 1.5, np.array([1.0, -2, 3])
WIDTH, HEIGHT, FOV = 9, 6, 0.7


def any_camera(random):
    back = random.normal(size=3)
    back /= np.linalg.norm(back)
    right = np.cross(random.normal(size=3), back)
    right /= np.linalg.norm(right)
    return CENTER + random.uniform(1, 14) * back, np.column_stack([right, np.cross(back, right), back])


def summed(position, rotation, amounts):
    """Each ray against the box of each voxel."""
    low = CENTER + (np.moveaxis(np.indices((N, N, N)), 0, -1) - N / 2) * VOXEL
    total = np.zeros((N, N, N))
    for (v, u), amount in np.ndenumerate(amounts):
        ray = rotation @ [u - WIDTH / 2, HEIGHT / 2 - v, -WIDTH / 2 / np.tan(FOV / 2)]
        faces = (np.array([low, low + VOXEL]) - position) / (ray / np.linalg.norm(ray))
        enters, leaves = faces.min(0).max(-1).clip(0), faces.max(0).min(-1)
        total += (enters < leaves) * amount / (1 + 0.1 * enters)
    return total


@pytest.mark.parametrize("seed, kind", list(enumerate(["f4", "u1", "u2", "f8", "i2", "f4"])))
def test_rays_are_summed_until_the_grid_is_cleared(backend, seed, kind):
    random = np.random.default_rng(seed)
    cameras = [any_camera(random) for _ in range(2)]
    before, now = random.uniform(0, 2000 if kind == "u2" else 60, (2, 2, HEIGHT, WIDTH)).astype(kind)
    grid = vc.VoxelGridGPU(N=N, voxel_size=VOXEL, grid_center=CENTER.astype("f4"), backend=backend)
    manager = vc.CameraStreamManager(num_cameras=2)
    manager.set_camera(0, list(cameras[0][0]), list(cameras[0][1].flat), FOV, WIDTH, HEIGHT)
    manager.set_camera(
        cam_id=1, position=cameras[1][0], rotation_matrix=cameras[1][1], fov_rad=FOV, width=WIDTH, height=HEIGHT
    )
    assert (grid.get_N(), grid.get_voxel_size(), manager.get_num_streams()) == (N, VOXEL, 2)

    change = abs(now.astype(float) - before)
    expected = sum(summed(*camera, part * (part > 10)) for camera, part in zip(cameras, change))
    manager.process_frames(prev_frames=before, curr_frames=now, voxel_grid=grid, motion_threshold=10)
    first = grid.to_host()
    manager.process_single_frame(cam_id=1, frame=now[1], voxel_grid=grid, min_threshold=30)
    assert first.dtype == np.float32
    np.testing.assert_allclose(first, expected, rtol=1e-4)
    np.testing.assert_allclose(grid.to_host(), expected + summed(*cameras[1], now[1] * (now[1] > 30)), rtol=1e-4)
    grid.clear(stream_id=0)
    assert not grid.to_host().any()
    manager.process_frames(list(before), list(now), grid, 10)
    np.testing.assert_allclose(grid.to_host(), expected, rtol=1e-4)


def looking_down(count=1):
    manager = vc.CameraStreamManager(count)
    for index in range(count):
        manager.set_camera(index, [0.5, 0.5, 10], np.eye(3), 1.0, 2, 2)
    return manager


def test_one_camera_takes_plain_frames_and_a_grid_on_the_host_can_be_shared():
    grid = vc.VoxelGridGPU(4, 1, (0, 0, 0), backend="cpu")
    shared = np.from_dlpack(grid)
    looking_down().process_frames(np.zeros((2, 2)), np.array([[0, 0], [0, 9]]), grid, 2)
    del grid
    np.testing.assert_allclose(shared[2, 2], 9 / (1 + 0.1 * np.array([11, 10, 9, 8])), rtol=1e-5)


def test_motion_is_the_absolute_difference():
    for kind in ("u1", "u2", "f4"):
        found = vc.detect_motion(prev_frame=np.array([[200, 3, 5]], kind), curr_frame=np.array([[10, 4, 9]], kind))
        assert (found.dtype, found.tolist()) == (np.float32, [[190, 1, 4]])
    before, now = np.random.default_rng(0).integers(256, size=(2, 3, 4, 5))
    np.testing.assert_array_equal(vc.detect_motion(before, now.astype("u1")), abs(now - before))


def test_the_blur_is_gaussian_and_leaves_its_input():
    volume = np.zeros((15, 17, 19), np.float32)
    volume[7, 8, 9] = 1
    weights = np.exp(-(np.arange(-3, 4) ** 2) / 2)
    weights /= weights.sum()
    blurred = vc.apply_gaussian_blur(voxel_grid=volume, sigma=1.0)
    np.testing.assert_allclose(blurred[4:11, 5:12, 6:13], np.einsum("i,j,k", weights, weights, weights), atol=1e-7)
    assert volume.sum() == volume.max() == 1
    np.testing.assert_allclose(vc.apply_gaussian_blur(np.full((3, 4, 5), 7)), 7, rtol=1e-6)


def test_the_machine_is_described(capsys):
    gpus = vs.gpus()
    vc.optimize_for_8k()
    vc.print_device_info(device_id=0)
    assert (gpus[0].name if gpus else "CPU") in capsys.readouterr().out
    assert vc.check_compute_capability(major=1, minor=99, device_id=0) is bool(gpus)
    assert vc.check_compute_capability(99, 0) is False
    assert vc.check_compute_capability(1, 0, len(gpus)) is False
    result = vc.benchmark(width=64, height=48, num_cameras=2, voxel_size=20, iterations=2)
    assert f"2 cameras of 64 x 48 into 20^3 voxels: {result['ms']:.2f} ms" in capsys.readouterr().out


ONES = np.ones((2, 2, 2), np.float32)


@pytest.mark.parametrize(
    "call, kind, words",
    [
        (lambda grid: vc.VoxelGridGPU(0, 1, [0, 0, 0]), ValueError, "N must be"),
        (lambda grid: vc.VoxelGridGPU(4.0, 1, [0, 0, 0]), TypeError, "N must be an integer"),
        (lambda grid: vc.VoxelGridGPU(4, -1, [0, 0, 0]), ValueError, "voxel_size"),
        (lambda grid: vc.VoxelGridGPU(4, 1, [0, 0]), ValueError, "grid_center"),
        (lambda grid: vc.CameraStreamManager(-1), ValueError, "num_cameras"),
        (lambda grid: looking_down().set_camera(1, [0, 0, 0], np.eye(3), 1, 2, 2), ValueError, "cam_id"),
        (lambda grid: looking_down().set_camera(0, [0, 0, 0], np.eye(3), 60, 2, 2), ValueError, "radians"),
        (lambda grid: looking_down().set_camera(0, [0, 0, 0], np.zeros(9), 1, 2, 2), ValueError, "rotation"),
        (lambda grid: vc.CameraStreamManager(2).process_frames(ONES, ONES, grid, 2), ValueError, "set_camera"),
        (lambda grid: looking_down(3).process_frames(ONES, ONES, grid, 2), ValueError, "each of the 3"),
        (lambda grid: looking_down(2).process_frames(ONES, ONES[:, :1], grid, 2), ValueError, r"needs \(2, 2\)"),
        (
            lambda grid: looking_down(2).process_frames(ONES, [9 * ONES[0], ONES[0] * np.inf], grid),
            ValueError,
            r"\[1\]",
        ),
        (lambda grid: looking_down(2).process_frames(ONES, ONES, ONES, 2), TypeError, "VoxelGridGPU"),
        (lambda grid: looking_down(2).process_frames(None, ONES, grid, 2), TypeError, "prev_frames"),
        (lambda grid: looking_down().process_single_frame(0, ONES, grid, 0), ValueError, "shape"),
        (lambda grid: looking_down().process_single_frame(0, ONES[0], grid, np.nan), ValueError, "min_threshold"),
        (lambda grid: vc.detect_motion(ONES[0], ONES[0, :1]), ValueError, "shape"),
        (lambda grid: vc.apply_gaussian_blur(ONES[0]), ValueError, "three axes"),
        (lambda grid: vc.apply_gaussian_blur(ONES, -1), ValueError, "sigma"),
    ],
)
def test_a_fault_is_named_and_adds_nothing(call, kind, words):
    grid = vc.VoxelGridGPU(4, 1, [0, 0, 0])
    with pytest.raises(kind, match=words):
        call(grid)
    assert not grid.to_host().any()
