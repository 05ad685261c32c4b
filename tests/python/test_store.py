"""A store reads into the arrays that a run gives, and its views are plain SQL."""

import csv
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import voxelscope as vs

COMPAT = Path(__file__).resolve().parents[1] / "compat"
BALL = COMPAT / "0.1.0/site"


def test_a_store_has_the_rows_and_the_summary_of_a_run(command, tmp_path):
    command("process", BALL, "--backend", "cpu", "--store", tmp_path / "s.db")
    store = vs.read_store(tmp_path / "s.db")
    with vs.Pipeline(vs.Scene.load(BALL / "scene.toml"), backend="cpu") as pipeline:
        for _ in pipeline:
            pass
        assert len(store.tracks) > 50 and np.array_equal(store.tracks, pipeline.tracks())
        for column in vs.SUMMARY.names:
            np.testing.assert_array_equal(store.summary[column], pipeline.summary()[column])
    assert store.watched["watched"].all() and store.watched["cameras"].max() == 3


def test_the_views_have_the_columns_and_values_of_the_files(command, tmp_path):
    names = {"points": tmp_path / "points.csv", "tracks": tmp_path / "tracks.csv"}
    options = ["--tracks", names["points"], "--summary", names["tracks"], "--set", "site.origin=[52,9,60]"]
    command("process", COMPAT / "0.1.0/recording", "--store", tmp_path / "s.db", "--duration", 2, *options)
    with closing(sqlite3.connect(tmp_path / "s.db")) as database:
        for view, name in names.items():
            with open(name) as file:
                head, *rows = csv.reader(file)
            cursor = database.execute(f"SELECT * FROM {view}")
            assert [column[0] for column in cursor.description][: len(head)] == head and head[-1] == "utc"
            stored = cursor.fetchall()
            assert len(stored) == len(rows) > 0
            for ours, theirs in zip(stored, rows, strict=True):
                numbers = [float(cell or 0) for cell in theirs[:-1]]
                assert [value or 0 for value in ours[: len(numbers)]] == pytest.approx(numbers, rel=1e-3, abs=1e-4)
                assert abs(np.datetime64(ours[len(numbers)][:-1]) - np.datetime64(theirs[-1][:-1])).astype(int) <= 1
    with pytest.warns(vs.SourceWarning, match="only part of the footage"):
        vs.read_store(tmp_path / "s.db")


def test_a_store_of_format_1_opens_with_its_reviews(tmp_path):
    path = shutil.copy(COMPAT / "store-1/scene.db", tmp_path)
    store = vs.read_store(path)
    assert store.reviews.tolist() == [(1, "kept", "ball", "")]
    assert len(vs.read_store(path, with_rejected=True).summary) == 2
    assert list(store.events["kind"]) == ["enter", "leave"] and store.approaches["distance"][0] == 0
    angle = np.pi * store.tracks["time"] / 2
    assert np.hypot(store.tracks["x"] - 4 * np.cos(angle), store.tracks["y"] - 4 * np.sin(angle)).max() < 0.3


def test_another_file_is_an_error():
    with pytest.raises(vs.Error, match="not a store"):
        vs.read_store(BALL / "scene.toml")
