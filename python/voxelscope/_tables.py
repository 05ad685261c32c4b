"""Tracks and detections, as NumPy's structured arrays."""

from typing import Any

import numpy as np
from numpy.lib import recfunctions
from numpy.typing import NDArray

from . import _checks, _core
from ._arrays import as_numpy
from ._engine import warn_of
from ._scene import Scene, native_of

Table = NDArray[np.void]

_PLACE = [("x", "f8"), ("y", "f8"), ("z", "f8")]
_VELOCITY = [("vx", "f8"), ("vy", "f8"), ("vz", "f8")]
_EVIDENCE = [("cameras", "i4"), ("score", "f4")]
_SEEN = [("seen_by", "u4"), ("seen_by_all", "S16")]

TRACK = np.dtype([("time", "f8"), ("id", "i4"), *_PLACE, *_VELOCITY, *_EVIDENCE, ("error", "f4"), *_SEEN])
"""The columns of `voxelscope process --tracks`, and which cameras saw the target. `seen_by` has bit n set if camera n
of the first 32 did. `seen_by_all` has all those bits, from the lowest byte up, and `seen_by()` unpacks it."""

DETECTION = np.dtype([("time", "f8"), *_PLACE, *_EVIDENCE, *_SEEN])
"""The columns of `voxelscope process --detections`, `seen_by` and `seen_by_all`."""

_EXTENT = [(name, "f8") for name in ("start", "end", "length", "speed", "height_min", "height_max")]
SUMMARY = np.dtype([("id", "i4"), *_EXTENT, ("span", "f8"), ("wingbeat", "f8"), ("error", "f8"), ("points", "i8")])
"""The columns of `voxelscope process --summary`."""

# With the padding that the compiled module's rows have.
_PADDED = {dtype: np.dtype(dtype.descr, align=True) for dtype in (TRACK, DETECTION, SUMMARY)}
assert tuple(dtype.itemsize for dtype in _PADDED.values()) == _core.row_bytes


def table_of(rows: _core.Array, dtype: np.dtype[Any]) -> Table:
    return as_numpy(rows).view(_PADDED[dtype]).astype(dtype)


def _check_columns(table: Table, name: str, columns: list[str]) -> None:
    present = getattr(getattr(table, "dtype", None), "names", None) or ()
    if missing := [column for column in columns if column not in present]:
        raise TypeError(f"{name} must be a structured array with the fields {', '.join(missing)}")


def _side_by_side(table: Table, columns: list[str]) -> NDArray[np.float64]:
    _check_columns(table, "table", columns)
    return np.stack([table[column] for column in columns], axis=-1).astype(np.float64)


def positions(table: Table) -> NDArray[np.float64]:
    """The x, y and z of tracks, detections or a cloud, with the shape (n, 3)."""
    return _side_by_side(table, ["x", "y", "z"])


def velocities(table: Table) -> NDArray[np.float64]:
    """The vx, vy and vz of tracks, with the shape (n, 3)."""
    return _side_by_side(table, ["vx", "vy", "vz"])


def seen_by(table: Table) -> NDArray[np.bool_]:
    """Whether each camera saw each row of tracks or detections, with the shape (n, 128)."""
    _check_columns(table, "table", ["seen_by_all"])
    packed = np.ascontiguousarray(table["seen_by_all"]).reshape(*table.shape, 1).view(np.uint8)
    return np.unpackbits(packed, axis=-1, bitorder="little").astype(np.bool_)


def write_tracks(path: _checks.PathLike, tracks: Table, scene: Scene | None = None) -> None:
    """Writes a .csv file as `voxelscope process` does, or with a scene that has a site, .kml or .geojson."""
    columns = [name for name in TRACK.names or () if name != "seen_by_all"]
    _check_columns(tracks, "tracks", columns)
    rows = np.zeros(tracks.size, _PADDED[TRACK])
    recfunctions.assign_fields_by_name(rows, tracks.reshape(-1))
    if not all(np.isfinite(rows[column]).all() for column in columns):
        raise ValueError("tracks holds NaN or infinity")
    rows = rows[np.argsort(rows["time"], kind="stable")]
    native = None if scene is None else native_of(scene)
    warn_of(_core.write_tracks(_checks.path(path, "path"), _core.Array.from_buffer(rows.view(np.uint8)), native), 2)
