import os
import pickle
import tomllib
from pathlib import Path

import numpy as np
import pytest

import rig
import voxelscope as vs

LENSLESS = {"position": [0, 0, 0], "heading": 0}
PLAIN = {**LENSLESS, "fov": 60}


def test_cameras_project_as_a_pinhole_does():
    points = np.random.default_rng(1).uniform(-3, 3, (4, 5, 3)) + rig.MIDDLE
    for camera, eye in zip(rig.scene().cameras, rig.EYES):
        expected = [[rig.pixel(eye, point) for point in row] for row in points]
        np.testing.assert_allclose(camera.project(points), expected, atol=1e-3)
        towards = (points - eye) / np.linalg.norm(points - eye, axis=-1, keepdims=True)
        np.testing.assert_allclose(camera.rays(expected), towards, atol=1e-5)
        np.testing.assert_allclose(camera.rotation[2], (rig.MIDDLE - eye) / np.linalg.norm(rig.MIDDLE - eye), atol=1e-9)
        assert np.isnan(camera.project([2 * eye - rig.MIDDLE, [np.inf, 0, 0]])).all()
        assert camera.project(np.empty((0, 3))).shape == (0, 2)


@pytest.mark.parametrize("name", ['a "b" \\ c', "two\nlines\x7f", "sür 🦇", "x = 1 # y", "%s{}"])
def test_any_name_survives_saving(tmp_path, name):
    vs.Scene([{"name": name, **PLAIN}]).save(tmp_path / "scene.toml")
    assert vs.Scene.load(tmp_path).cameras[0].name == name


def test_an_update_leaves_the_original_and_is_saved_with_the_comments(tmp_path):
    (tmp_path / "a.toml").write_text("# the roof\n[[camera]]\nposition = [1, 2, 3]\nheading = 0\n")
    scene = vs.Scene.load(tmp_path / "a.toml")
    (tmp_path / "a.toml").unlink()
    changed = scene.updated({"motion.threshold": np.float32(8), "projection.mode": "rays"})
    changed.updated({"camera.cam1.heading": 90, "volume.size": np.array([4, 5, 6])}).save(tmp_path / "b.toml")
    again = vs.Scene.load(tmp_path / "b.toml")
    assert scene.settings["motion.threshold"] == "auto"
    assert [again.settings[key] for key in ("motion.threshold", "projection.mode", "volume.size")] == [
        8,
        "rays",
        (4, 5, 6),
    ]
    np.testing.assert_allclose(again.cameras[0].rotation[2], [1, 0, 0], atol=1e-9)
    assert "# the roof" in (tmp_path / "b.toml").read_text()


def test_paths_hold_after_a_change_of_directory_and_after_saving_elsewhere(tmp_path, monkeypatch):
    footage = tmp_path / os.fsdecode(b"caf\xc3\xa9 1")
    footage.mkdir()
    monkeypatch.chdir(footage)
    scene = rig.film(Path())
    monkeypatch.chdir("/")
    scene.save(tmp_path / "scene.toml")
    rig.assert_follows(vs.track(scene))
    rig.assert_follows(vs.track(vs.Scene.load(tmp_path)))
    with pytest.raises(vs.Error, match="a00.pgm"):
        scene.save(footage / "a00.pgm")


def test_a_scene_can_be_sent_to_another_process():
    scene = vs.Scene.demo().without_sources().updated({"camera.north.tilt": 5}).updated({"camera.north.tilt": 7})
    again = pickle.loads(pickle.dumps(scene))
    assert again.cameras == scene.cameras
    assert again.cameras[0].rotation[2][2] == pytest.approx(np.sin(np.radians(7)))
    assert vs.Pipeline(again).push({}, 0).time == 0


def test_another_tools_file_is_sent_to_import(tmp_path):
    (tmp_path / "metadata.json").write_text('[{"camera_index": 0}]')
    with pytest.raises(vs.Error, match="metadata.json.*voxelscope import"):
        vs.Scene.load(tmp_path / "metadata.json")


@pytest.mark.parametrize(("given", "heights"), [({}, "ellipsoid"), ({"format": 2}, "sea")])
def test_a_scene_is_saved_in_format_2_with_the_heights_that_it_had(tmp_path, given, heights):
    vs.Scene([PLAIN], site={"origin": [0, 10, 5]}, **given).save(tmp_path / "scene.toml")
    saved = tomllib.loads((tmp_path / "scene.toml").read_text())
    assert (saved["format"], saved["site"].get("heights", "sea")) == (2, heights)


def test_a_site_gives_latitudes():
    scene = vs.Scene([PLAIN], site={"origin": [0, 10, 5]})
    # A degree of latitude at the equator is 110574 m.
    np.testing.assert_allclose(scene.to_geodetic([0, 110.574, 2]), [0.001, 10, 7], atol=1e-3, rtol=0)
    assert scene.to_geodetic([0, 110.574, 2])[0] == pytest.approx(0.001, rel=1e-4)


@pytest.mark.parametrize(
    "make, kind, words",
    [
        (lambda: vs.Scene.load("absent.toml"), vs.Error, "absent.toml"),
        (lambda: vs.Scene.load(b"\xff.toml"), vs.Error, "xff.toml"),
        (lambda: vs.Scene.load(""), ValueError, "empty"),
        (lambda: vs.Scene.load(3), TypeError, "must be a path"),
        (lambda: vs.Scene(), vs.Error, "no camera"),
        (lambda: vs.Scene("scene.toml"), TypeError, "cameras must be a sequence"),
        (lambda: vs.Scene([{**PLAIN, "tlit": 3}]), vs.Error, "tilt"),
        (lambda: vs.Scene([{**PLAIN, "fov": float("nan")}]), vs.Error, "fov"),
        (lambda: vs.Scene([{**PLAIN, "fov": object()}]), TypeError, r"cameras\[0\]\['fov'\]"),
        (lambda: vs.Scene([PLAIN], volume=3), TypeError, "volume must be a dict"),
        (lambda: vs.Scene([PLAIN]).updated({"motion.treshold": 1}), vs.Error, "threshold"),
        (lambda: vs.Scene([PLAIN]).to_geodetic([0, 0, 0]), vs.Error, "site"),
        (lambda: vs.Scene([PLAIN]).cameras[0].project([1, 2]), ValueError, r"\(\.\.\., 3\)"),
        (lambda: vs.Pipeline("scene.toml"), TypeError, "Scene.load"),
        (lambda: vs.Pipeline(rig.scene(), backend="gpu"), ValueError, "backend"),
        (lambda: vs.Pipeline(rig.scene(), device=99), vs.Error, "CUDA|NVIDIA"),
        (lambda: vs.Pipeline(rig.scene("absent-{}.mp4")), vs.Error, "absent-a.mp4"),
    ],
)
def test_faults_are_named(make, kind, words):
    with pytest.raises(kind, match=words):
        make()


def test_saving_over_another_file_keeps_it_and_saving_over_the_own_does_not(tmp_path):
    path = tmp_path / "scene.toml"
    path.write_text("# a night's survey\n")
    with pytest.warns(vs.SourceWarning, match="kept as .*scene.1.toml"):
        vs.Scene([{"name": "a", **PLAIN}]).save(path)
    assert (tmp_path / "scene.1.toml").read_text() == "# a night's survey\n"

    vs.Scene.load(path).updated({"camera.a.heading": 90}).save(path)
    assert sorted(os.listdir(tmp_path)) == ["scene.1.toml", "scene.toml"]

    notes = tmp_path / "notes.csv"
    notes.write_text("species,count\n")
    with pytest.warns(vs.SourceWarning, match="notes.1.csv"):
        vs.write_tracks(notes, np.zeros(0, vs.TRACK))
    assert (tmp_path / "notes.1.csv").read_text() == "species,count\n"


def test_a_fisheye_projects_what_is_behind_it():
    lens = {"lens": "fisheye", "fov": 220, "resolution": [880, 880]}
    (camera,) = vs.Scene([{"position": [0, 0, 0], "rotation": np.eye(3), **lens}]).cameras
    ray = [np.sin(np.radians(105)), 0, np.cos(np.radians(105))]
    np.testing.assert_allclose(camera.project(ray), [439.5 + 420, 439.5], atol=1e-3)
    np.testing.assert_allclose(camera.rays([439.5 + 420, 439.5]), ray, atol=1e-5)


def test_nothing_is_measured_through_an_unknown_lens():
    scene = vs.Scene([{"name": "roof", **LENSLESS}], format=2)
    (camera,) = scene.cameras
    assert camera.intrinsics is None
    for use in (lambda: camera.project([0, 1, 0]), lambda: camera.rays([0, 0]), lambda: vs.Pipeline(scene)):
        with pytest.raises(vs.Error, match='camera "roof": its lens is unknown'):
            use()
    assert scene.updated({"camera.roof.fov": 90}).cameras[0].intrinsics[0] == pytest.approx(960)


def test_a_scene_of_no_format_says_that_it_guesses_a_lens():
    with pytest.warns(vs.SourceWarning, match="cameras.0. has neither"):
        scene = vs.Scene([LENSLESS])
    assert scene.cameras == vs.Scene([PLAIN]).cameras


def test_only_a_box_that_is_given_limits_the_targets(tmp_path):
    cameras = [{"position": [x, -50, 2], "look_at": [0, 0, 20], "fov": 60} for x in (-20, 20)]
    scene = vs.Scene(cameras, volume={"voxel": 2})
    limits = ["volume.outside", "targets.max_size", "targets.max_speed", "projection.min_cameras"]
    assert [scene.settings[key] for key in limits] == ["tracked", "auto", "auto", "auto"]
    scene.updated({"camera.cam1.position": [-40, -50, 2]}).save(tmp_path / "moved.toml")
    assert vs.Scene.load(tmp_path / "moved.toml").settings["volume.outside"] == "tracked"
    assert scene.updated(scene.settings).settings == scene.settings
    assert scene.updated({"volume.size": [8, 8, 8]}).settings["volume.outside"] == "dropped"
