"""Points in place of frames, and the summary of tracks."""

import numpy as np
import pytest

import rig
import voxelscope as vs


def points(index):
    if index < rig.QUIET:
        return [vs.Points([]) for _ in rig.EYES]
    return [vs.Points([rig.pixel(eye, rig.place(index / rig.RATE))]) for eye in rig.EYES]


@pytest.mark.parametrize("with_pictures", [0, 1])
def test_points_are_tracked_alone_and_beside_pictures(backend, with_pictures):
    with vs.Pipeline(rig.scene(), backend=backend) as pipeline:
        for index in range(rig.FRAMES):
            pipeline.push([*rig.frames(index)[:with_pictures], *points(index)[with_pictures:]], index / rig.RATE)
        rig.assert_follows(pipeline.tracks())


def test_points_show_as_dots_and_those_outside_are_left_out():
    pipeline = vs.Pipeline(rig.scene())
    with pytest.warns(vs.SourceWarning, match='camera "b": points outside its picture of 160 x 120'):
        pipeline.push({"a": vs.Points([[10, 20], [np.nan, np.nan]]), "b": vs.Points(np.array([[160, 5]], "f4"))}, 0)
    assert np.argwhere(pipeline.picture("a")).mean(axis=0).tolist() == [20, 10]
    assert not pipeline.picture("b").any()
    assert pipeline.picture("c") is None


def test_wrong_points_are_refused_and_change_nothing():
    for pixels in ([1, 2], np.zeros((2, 3)), [[np.inf, 0]]):
        with pytest.raises(ValueError, match="pixels"):
            vs.Points(pixels)
    pipeline = vs.Pipeline(vs.Scene([{"position": eye, "look_at": rig.MIDDLE, "fov": 60} for eye in rig.EYES]))
    with pytest.raises(ValueError, match="give the camera a resolution"):
        pipeline.push(points(0), 0)
    assert pipeline.push(rig.frames(0), 0).time == 0


def test_the_summary_is_that_of_the_rows_and_of_process(tmp_path, command):
    scene = rig.film(tmp_path)
    pipeline = vs.Pipeline(scene)
    assert len(pipeline.summary()) == 0
    for _ in pipeline:
        pipeline.summary()
    rows, (track,) = pipeline.tracks(), pipeline.summary()
    wanted = {
        "id": 1,
        "start": rows["time"][0],
        "end": rows["time"][-1],
        "length": np.linalg.norm(np.diff(vs.positions(rows), axis=0), axis=1).sum(),
        "speed": np.linalg.norm(vs.velocities(rows), axis=1).mean(),
        "height_min": rows["z"].min(),
        "height_max": rows["z"].max(),
        "error": rows["error"].mean(),
        "points": len(rows),
    }
    assert {key: track[key] for key in wanted} == pytest.approx(wanted, rel=1e-5)
    assert np.isnan(track["wingbeat"])

    scene.save(tmp_path / "scene.toml")
    header, line = command("process", tmp_path, "--summary", "-").splitlines()
    assert tuple(header.split(",")) == vs.SUMMARY.names
    assert [float(cell or "nan") for cell in line.split(",")] == pytest.approx(track.item(), rel=1e-3, nan_ok=True)
