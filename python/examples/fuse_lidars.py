"""Merges two made-up scans of a slope, and rasterises a surface model of the same slope."""

import numpy as np

import voxelscope as vs

east, north = np.meshgrid(np.arange(40.0), np.arange(30.0))
ground = np.dstack([east, north, 0.1 * east])

poses = np.array([np.eye(4), np.eye(4)])
poses[:, :3, 3] = [[5, 5, 2], [30, 20, 5]]
scans = [ground.reshape(-1, 3) - pose[:3, 3] for pose in poses]
points, counts = vs.fuse_clouds(scans, poses, crop=[[0, 0, -np.inf], [19.5, 29.5, np.inf]])
print(f"{counts.tolist()} points, up to {points[:, 2].max():.1f} m")

heights = vs.rasterise(ground * [4, 4, 1], size=(160, 120))
print(f"{heights[60, 50]:.2f} m at pixel (50, 60)")
