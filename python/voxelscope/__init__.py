"""Finds small moving things in 3D from several ordinary cameras.

>>> import voxelscope
>>> tracks = voxelscope.track(voxelscope.Scene.load("scene.toml"))

Units are metres, seconds and degrees; x is east, y north and z up. A fault in a file, a source or the machine raises
`Error`, and a wrong argument `TypeError` or `ValueError`. Other threads run while a call works.
"""

from ._archive import Archived, Progress, process_archive
from ._arrays import CudaArray
from ._clouds import Fused, elevation, filter_depth, fuse_clouds, fuse_scene, rasterise, read_cloud
from ._core import Error
from ._core import version as __version__
from ._engine import Gpu, SourceWarning, gpus
from ._pipeline import Finding, Moment, Pipeline, Points, RigChange, track
from ._scene import Camera, Scene
from ._store import Store, read_store
from ._tables import DETECTION, SUMMARY, TRACK, positions, seen_by, velocities, write_tracks

__all__ = [
    "DETECTION",
    "SUMMARY",
    "TRACK",
    "Archived",
    "Camera",
    "CudaArray",
    "Error",
    "Finding",
    "Fused",
    "Gpu",
    "Moment",
    "Pipeline",
    "Points",
    "Progress",
    "RigChange",
    "Scene",
    "SourceWarning",
    "Store",
    "__version__",
    "elevation",
    "filter_depth",
    "fuse_clouds",
    "fuse_scene",
    "gpus",
    "positions",
    "process_archive",
    "rasterise",
    "read_cloud",
    "read_store",
    "seen_by",
    "track",
    "velocities",
    "write_tracks",
]
