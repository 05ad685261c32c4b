"""Builds a rig in code, draws a ball into each camera's frames, and measures gravity from its track."""

import numpy as np

import voxelscope as vs

spots = [[-12, -12, 2], [12, -12, 2], [0, 16, 2]]
scene = vs.Scene(
    [{"position": spot, "look_at": [0, 0, 4], "fov": 60, "resolution": [320, 240]} for spot in spots],
    targets={"max_size": 0.5, "max_speed": 20},
)
rows, columns = np.mgrid[:240, :320]
noise = np.random.default_rng(1)

with vs.Pipeline(scene) as pipeline:
    for time in np.arange(-0.5, 1.8, 1 / 60):
        ball = np.array([-4 + 4 * time, time, 1 + 9 * time - 9.81 / 2 * time**2])
        frames = []
        for camera in scene.cameras:
            u, v = camera.project(ball)
            spot = np.exp(-((columns - u) ** 2 + (rows - v) ** 2) / 3)
            frames.append(noise.normal(100, 1, spot.shape) + 80 * spot * (time >= 0))
        pipeline.push(frames, time)
    tracks = pipeline.tracks()

print(f"gravity: {-2 * np.polyfit(tracks['time'], tracks['z'], 2)[0]:.2f} m/s^2")
