"""Track ids come from one counter, whoever asks."""

import csv
from pathlib import Path

import numpy as np

import voxelscope as vs

BALL = Path(__file__).resolve().parents[1] / "compat/0.1.0/site"


def test_moments_the_history_and_process_agree(command, tmp_path):
    scene = vs.Scene.demo()
    scene.save(tmp_path / "scene.toml")
    command("process", tmp_path, "--backend", "cpu", "--duration", 1.5, "--tracks", tmp_path / "tracks.csv")
    with open(tmp_path / "tracks.csv") as file:
        written = {(round(float(row["time"]), 4), int(row["id"])): float(row["x"]) for row in csv.DictReader(file)}
    with vs.Pipeline(scene, backend="cpu") as pipeline:
        shown = np.concatenate([next(pipeline).tracks for _ in range(45)])
        rows = pipeline.tracks()
    assert len(set(shown["id"])) > 2 and len(rows) > len(shown)
    assert len(rows) == len(written)
    for row in rows:
        assert abs(written[round(row["time"], 4), row["id"]] - row["x"]) < 1e-3
    # A moment's own rows are not yet smoothed.
    for row in shown:
        assert abs(written[round(row["time"], 4), row["id"]] - row["x"]) < 3 * row["error"]


def test_a_switch_to_faint_mode_and_back_repeats_no_id(backend):
    with vs.Pipeline(vs.Scene.load(BALL).updated({"targets.max_size": 1.5}), backend=backend) as pipeline:
        seen = []
        for mode, moments in (("consensus", 24), ("faint", 24), ("consensus", 32)):
            pipeline.update({"projection.mode": mode})
            seen.append({int(id) for _ in range(moments) for id in next(pipeline).tracks["id"]})
        assert all(seen) and max(seen[0]) < min(seen[1]) and max(seen[1]) < min(seen[2])
        assert set(pipeline.tracks()["id"]) == set.union(*seen)
