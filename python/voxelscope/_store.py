"""The results that a store holds, as the usual arrays."""

import warnings
from dataclasses import dataclass

import numpy as np

from . import _checks, _core
from ._engine import SourceWarning
from ._tables import SUMMARY, TRACK, Table, table_of

_REVIEW = np.dtype([("id", "i4"), ("verdict", "O"), ("label", "O"), ("note", "O")])
_EVENT = np.dtype([("time", "f8"), ("id", "i4"), ("zone", "O"), ("kind", "O")])
_APPROACH = np.dtype([("id", "i4"), ("zone", "O"), ("distance", "f8"), ("time", "f8")])
_WATCHED = np.dtype([("start", "f8"), ("end", "f8"), ("cameras", "i4"), ("blinded", "i4"), ("watched", "?")])


@dataclass(frozen=True)
class Store:
    """What a store held when it was read. Each table is a structured array."""

    tracks: Table
    """The rows of `voxelscope process --tracks`, with the dtype `TRACK`."""
    summary: Table
    """A row for each track, with the dtype `SUMMARY`. `span` and `wingbeat` are NaN where they are not known."""
    reviews: Table
    """`id`, `verdict`, `label` and `note`, for each row of `summary`."""
    events: Table
    """`time`, `id`, `zone` and `kind`."""
    approaches: Table
    """`id`, `zone`, `distance` and `time`."""
    watched: Table
    """`start`, `end`, `cameras`, `blinded` and `watched`."""
    utc_zero: float | None
    """The Unix time of time 0, where it is known."""


def read_store(path: _checks.PathLike, *, with_rejected: bool = False) -> Store:
    """Reads a store, also while it is being written. It warns if only part of the footage was analysed."""
    rows, summaries, reviews, events, approaches, watched, utc_zero, partial = _core.read_store(
        _checks.path(path, "path"), bool(with_rejected)
    )
    if partial:
        warnings.warn(partial, SourceWarning, stacklevel=2)
    summary = table_of(summaries, SUMMARY)
    for column in ("span", "wingbeat"):
        summary[column][summary[column] == 0] = np.nan
    return Store(
        table_of(rows, TRACK),
        summary,
        np.array(reviews, _REVIEW),
        np.array(events, _EVENT),
        np.array(approaches, _APPROACH),
        np.array(watched, _WATCHED),
        utc_zero,
    )
