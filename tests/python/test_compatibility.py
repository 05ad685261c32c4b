"""Programs that follow the manual of 0.1.0 keep working, on the files that it wrote. See tests/compat/README.md."""

import csv
import json
import re
import shutil
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest

import voxelscope as vs

STORED = Path(__file__).resolve().parents[1] / "compat/0.1.0"


@pytest.fixture
def stored(tmp_path):
    return Path(shutil.copytree(STORED, tmp_path / "stored"))


def read_rows(file):
    with open(file) as text:
        return list(csv.DictReader(text))


def column(rows, *names):
    return np.array([[float(row[name]) for name in names] for row in rows])


def ball_at(times):
    return np.stack([4 * np.cos(times * np.pi / 2), 4 * np.sin(times * np.pi / 2), 5 + np.sin(times * np.pi)], axis=1)


def assert_same_flight(now, then):
    """A better tracker may move a point a little, and may add columns after those that there were."""
    assert list(now[0])[: len(then[0])] == list(then[0])
    assert {row["id"] for row in now} == {"1"}
    by_time = {row["time"]: row for row in now}
    pairs = [(by_time[row["time"]], row) for row in then if row["time"] in by_time]
    assert len(pairs) > 0.9 * len(then)
    new, old = zip(*pairs, strict=True)
    for names, most in ((("x", "y", "z", "height"), 0.05), (("latitude", "longitude"), 1e-6)):
        assert np.median(abs(column(new, *names) - column(old, *names)), axis=0).max() < most
    return pairs


@pytest.mark.parametrize("line", (STORED / "options.txt").read_text().splitlines())
def test_each_command_keeps_its_options(command, line):
    words, options = line.split(":")
    text = command(*words.split()[1:], "--help")
    assert f"Usage: {words}" in text
    assert set(options.split()) <= set(re.findall(r"--[\w-]+", text))


@pytest.mark.parametrize("scene", ["scene.toml", "refined.toml"])
def test_a_scene_gives_the_tracks_that_it_gave(command, stored, scene):
    command("process", stored / "site" / scene, "--tracks", stored / "now.csv")
    assert_same_flight(read_rows(stored / "now.csv"), read_rows(stored / "site/tracks.csv"))


def test_a_recording_replays_with_its_times_of_day(command, stored):
    command("process", stored / "recording", "--tracks", stored / "now.csv")
    for now, then in assert_same_flight(read_rows(stored / "now.csv"), read_rows(stored / "recording-tracks.csv")):
        assert datetime.fromisoformat(now["utc"]) == datetime.fromisoformat(then["utc"])


@pytest.mark.parametrize("name", ["volume.npy", "volume.nrrd"])
def test_a_volume_opens_with_its_values(command, stored, name):
    command("process", stored / "site" / name, "--volume", stored / "again.npy")
    then = np.load(stored / "site/volume.npy")
    assert then.max() > 0 and np.array_equal(np.load(stored / "again.npy"), then)


def test_a_script_of_commands(command, stored):
    site = stored / "site"
    assert "no faults" in command("check", site, "--duration", 0)
    pixel = command("project", site, "--camera", "south", "--point", "0,0,5")
    assert [float(word) for word in pixel.split()] == pytest.approx([79.5, 59.5], abs=1e-3)

    marks = site / "scene-landmarks.csv"
    command("refine", site, "--set", "camera.south.heading=3", "--landmarks", marks, "-o", site / "aimed.toml")
    outputs = ["--tracks", site / "t.geojson", "--detections", site / "d.csv", "--volume", site / "v.npy"]
    command(
        "process", site / "aimed.toml", "--backend", "cpu", "--set", "targets.max_size=1.5", "--frames", 60, *outputs
    )
    (feature,) = json.loads((site / "t.geojson").read_text())["features"]
    assert {"id", "start", "end", "length", "speed", "error", "times"} <= set(feature["properties"])
    found = read_rows(site / "d.csv")
    assert list(found[0])[:6] == ["time", "x", "y", "z", "cameras", "score"]
    misses = np.linalg.norm(column(found, "x", "y", "z") - ball_at(column(found, "time")[:, 0]), axis=1)
    assert len(found) > 50 and np.median(misses) < 0.05
    assert np.load(site / "v.npy").shape == (24, 24, 12)


def test_a_python_program(stored):
    scene = vs.Scene.load(stored / "site/scene.toml")
    tracks = vs.track(scene)
    assert list(tracks.dtype.names[:11]) == list(read_rows(stored / "site/tracks.csv")[0])[:11]
    assert np.median(np.linalg.norm(vs.positions(tracks) - ball_at(tracks["time"]), axis=1)) < 0.05
    assert vs.velocities(tracks).shape == (len(tracks), 3) and (tracks["seen_by"] == 0b111).any()
    vs.write_tracks(stored / "now.csv", tracks, scene)
    assert_same_flight(read_rows(stored / "now.csv"), read_rows(stored / "site/tracks.csv"))

    assert scene.updated({"motion.threshold": 8}).settings["motion.threshold"] == 8
    assert scene.cameras[0].project([0, 0, 5]) == pytest.approx([79.5, 59.5], abs=1e-3)
    assert scene.to_geodetic([0, 0, 0]) == pytest.approx([47.3769, 8.5417, 455])
    with vs.Pipeline(scene, backend="cpu", history=True) as played, vs.Pipeline(scene.without_sources()) as pushed:
        for moment in played:
            pushed.push({camera.name: played.picture(camera.name) for camera in scene.cameras}, moment.time)
        assert set(pushed.tracks()["id"]) == {1} and len(played.detections()) > 70
        assert played.seek(2.0).time == pytest.approx(2.0)
        played.update({"volume.decay": 1.0})
        assert played.volume().shape == (24, 24, 12)
        assert played.render((320, 180)).shape == (180, 320, 3)
