"""Three cameras and a point that flies past them, projected without voxelscope."""

import numpy as np

import voxelscope as vs

WIDTH, HEIGHT, FOCAL = 160, 120, 150.0
EYES = np.array([[-14.0, -14, 2], [14, -14, 3], [0, 20, 2]])
MIDDLE = np.array([0.0, 0, 6])
VELOCITY = np.array([6.0, 1, -1])
RATE, QUIET, FRAMES = 30, 8, 38


def scene(sources=None, **more):
    cameras = [
        {
            "name": name,
            "position": eye,
            "look_at": MIDDLE,
            "intrinsics": [FOCAL, FOCAL, 79.5, 59.5],
            "resolution": [WIDTH, HEIGHT],
            "source": sources and sources.format(name),
            "frame_rate": sources and RATE,
        }
        for name, eye in zip("abc", EYES)
    ]
    volume = {"center": MIDDLE, "size": [48, 40, 32], "voxel": 0.25}
    return vs.Scene(cameras, volume=volume, targets={"max_size": 1.4}, **more)


def place(time):
    return np.array([-4.5, -1, 7]) + np.multiply.outer(time, VELOCITY)


def pixel(eye, point):
    forward = (MIDDLE - eye) / np.linalg.norm(MIDDLE - eye)
    right = np.cross(forward, [0, 0, 1])
    right /= np.linalg.norm(right)
    x, y, z = np.array([right, np.cross(forward, right), forward]) @ (point - eye)
    return 79.5 + FOCAL * x / z, 59.5 + FOCAL * y / z


def frames(index, lags=(0, 0, 0)):
    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    pictures = np.random.default_rng(index).normal(90, 1, (3, HEIGHT, WIDTH))
    for picture, eye, lag in zip(pictures, EYES, lags):
        u, v = pixel(eye, place(index / RATE + lag))
        picture += (index >= QUIET) * 100 * np.exp(-((columns - u) ** 2 + (rows - v) ** 2) / 2.5)
    return pictures.round().astype(np.uint8)


def fly(pipeline, convert=lambda frame: frame, **options):
    for index in range(FRAMES):
        moment = pipeline.push([convert(frame) for frame in frames(index)], index / RATE, **options)
    return moment


def assert_follows(tracks):
    assert set(tracks["id"]) == {1}
    assert len(tracks) >= FRAMES - QUIET - 1
    assert np.linalg.norm(vs.positions(tracks) - place(tracks["time"]), axis=1).max() < 0.08


def film(folder):
    for index in range(FRAMES):
        for name, frame in zip("abc", frames(index)):
            (folder / f"{name}{index:02}.pgm").write_bytes(b"P5 160 120 255\n" + frame.tobytes())
    return scene("{}*.pgm", folder=folder)
