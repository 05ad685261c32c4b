"""The rows so far wait in a file, so that a run without an end keeps its memory flat."""

import os
import warnings
from pathlib import Path

import numpy as np
import pytest

import voxelscope as vs

# More than wait in memory.
ROWS = 4000
# A row may wait this long for its future.
LONGEST_WAIT_S = 8


def play(pipeline: vs.Pipeline) -> list[np.ndarray]:
    """Returns the detections of each moment."""
    found: list[np.ndarray] = []
    for moment in pipeline:
        found.append(moment.detections)
        if sum(map(len, found)) > ROWS:
            return found
    raise AssertionError("the demo has too few detections")


def bytes_open_in(folder: Path) -> int:
    links = [link for link in Path("/proc/self/fd").iterdir() if link.is_symlink()]
    return sum(link.stat().st_size for link in links if os.readlink(link).startswith(str(folder)))


def test_old_rows_leave_the_memory_and_come_back(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with vs.Pipeline(vs.Scene.demo(), backend="cpu") as pipeline:
        found = play(pipeline)
        assert pipeline.detections().tolist() == np.concatenate(found).tolist()
        rows = pipeline.tracks()
        final = rows[rows["time"] < rows["time"].max() - LONGEST_WAIT_S]
        assert final.nbytes + pipeline.detections().nbytes - bytes_open_in(tmp_path) < 2 * 65536
        assert not list(tmp_path.iterdir())
    assert bytes_open_in(tmp_path) == 0


def test_without_room_for_them_no_row_is_lost(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    with vs.Pipeline(vs.Scene.demo(), backend="cpu") as pipeline, warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        found = play(pipeline)
        assert pipeline.detections().tolist() == np.concatenate(found).tolist()
    assert any("the history stays in memory" in str(warning.message) for warning in said)
