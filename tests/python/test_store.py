"""A store reads into the arrays that a run gives, and its views are plain SQL."""

import csv
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import rig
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


def test_cameras_past_the_32nd_reach_the_files_the_store_and_the_arrays(backend, command, tmp_path):
    rig.film(tmp_path)
    seeing = {33: 0, 70: 1, 127: 2}
    lens = {"intrinsics": [rig.FOCAL, rig.FOCAL, 79.5, 59.5], "resolution": [rig.WIDTH, rig.HEIGHT]}
    cameras = [
        {"name": f"c{index}", "position": [index, 40, 2], "look_at": [index, 80, 2], **lens} for index in range(128)
    ]
    for index in range(rig.FRAMES):
        (tmp_path / f"sky{index:02}.pgm").write_bytes(b"P5 160 120 255\n" + bytes([90]) * (160 * 120))
    for index, camera in enumerate(cameras):
        camera.update(source="sky*.pgm", frame_rate=rig.RATE)
        if index in seeing:
            camera.update(position=rig.EYES[seeing[index]], look_at=rig.MIDDLE, source="abc"[seeing[index]] + "*.pgm")
    volume = {"center": rig.MIDDLE, "size": [48, 40, 32], "voxel": 0.25}
    scene = vs.Scene(cameras, volume=volume, targets={"max_size": 1.4}, folder=tmp_path)
    scene.save(tmp_path / "scene.toml")
    files = ["--store", tmp_path / "s.db", "--tracks", tmp_path / "t.csv"]
    command("process", tmp_path / "scene.toml", "--backend", backend, *files)
    with vs.Pipeline(scene, backend=backend) as pipeline:
        for _ in pipeline:
            pass
        tracks, detections = pipeline.tracks(), pipeline.detections()
    rig.assert_follows(tracks)
    for rows in (tracks, detections, vs.read_store(tmp_path / "s.db").tracks):
        assert np.flatnonzero(vs.seen_by(rows).any(axis=0)).tolist() == list(seeing)
        assert np.array_equal(vs.seen_by(rows).sum(axis=1), rows["cameras"]) and not rows["seen_by"].any()
    assert int.from_bytes(tracks["seen_by_all"][-1], "little") == sum(1 << index for index in seeing)
    vs.write_tracks(tmp_path / "again.csv", tracks)
    for name in ("t.csv", "again.csv"):
        with open(tmp_path / name) as file:
            assert [int(row["cameras"]) for row in csv.DictReader(file)] == tracks["cameras"].tolist()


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
