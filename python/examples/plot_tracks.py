"""Tracks a scene, or the demo, and plots the tracks in 3D with their speeds.

usage: python plot_tracks.py PICTURE [SCENE]
"""

import sys

import numpy as np
from matplotlib.figure import Figure

import voxelscope as vs

scene = vs.Scene.load(sys.argv[2]) if len(sys.argv) > 2 else vs.Scene.demo()
tracks = vs.track(scene, duration=3)

figure = Figure(figsize=(11, 4.5), layout="constrained")
paths = figure.add_subplot(1, 2, 1, projection="3d", xlabel="east, m", ylabel="north, m", zlabel="up, m")
speeds = figure.add_subplot(1, 2, 2, xlabel="time, s", ylabel="speed, m/s")
for number in np.unique(tracks["id"]):
    rows = tracks[tracks["id"] == number]
    speed = np.linalg.norm(vs.velocities(rows), axis=1)
    paths.plot(rows["x"], rows["y"], rows["z"])
    speeds.plot(rows["time"], speed, label=f"track {number}")
    print(f"track {number}: {len(rows)} points, {np.median(speed):.1f} m/s")
speeds.legend(loc="upper left", bbox_to_anchor=(1, 1))
figure.savefig(sys.argv[1])
