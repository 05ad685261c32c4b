"""Tracks a ball from the pixels that a detector of your own has found in three cameras."""

import numpy as np

import voxelscope as vs

spots = [[-12, -12, 2], [12, -12, 2], [0, 16, 2]]
scene = vs.Scene([{"position": spot, "look_at": [0, 0, 4], "fov": 60, "resolution": [320, 240]} for spot in spots])
noise = np.random.default_rng(1)

with vs.Pipeline(scene) as pipeline:
    for time in np.arange(-0.5, 1.8, 1 / 60):
        balls = np.array([[-4 + 4 * time, time, 1 + 9 * time - 9.81 / 2 * time**2]] if time >= 0 else []).reshape(-1, 3)
        found = [camera.project(balls) + noise.normal(0, 0.2, (len(balls), 2)) for camera in scene.cameras]
        pipeline.push([vs.Points(pixels) for pixels in found], time)
    for track in pipeline.summary():
        print(f"track {track['id']} rose to {track['height_max']:.1f} m")
