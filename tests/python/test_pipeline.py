import ctypes
import json
import mmap
import subprocess
import sys
import threading

import numpy as np
import pytest

import rig
import voxelscope as vs


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("footage")
    rig.film(folder).save(folder / "scene.toml")
    return folder


def test_playing_gives_what_the_command_writes(backend, footage, command, tmp_path):
    outputs = ["--tracks", tmp_path / "t.csv", "--detections", tmp_path / "d.csv", "--volume", tmp_path / "v.npy"]
    command("process", footage, "--backend", backend, *outputs)
    pipeline = vs.Pipeline(vs.Scene.load(footage), backend=backend)
    moments = list(pipeline)
    assert pipeline.backend == backend
    np.testing.assert_allclose([moment.time for moment in moments], np.arange(rig.FRAMES) / rig.RATE, atol=1e-6)
    rig.assert_follows(pipeline.tracks())
    assert moments[-1].tracks.tolist() == pipeline.tracks()[-1:].tolist()
    assert np.concatenate([moment.detections for moment in moments]).tolist() == pipeline.detections().tolist()

    vs.write_tracks(tmp_path / "own.csv", pipeline.tracks()[::-1])
    assert (tmp_path / "own.csv").read_text() == (tmp_path / "t.csv").read_text()
    written = np.genfromtxt(tmp_path / "d.csv", delimiter=",", names=True)
    np.testing.assert_allclose(vs.positions(pipeline.detections()), vs.positions(written), atol=1e-3)
    np.testing.assert_array_equal(pipeline.volume(), np.load(tmp_path / "v.npy"))
    np.testing.assert_array_equal(pipeline.picture("b"), rig.frames(rig.FRAMES - 1)[1])


@pytest.mark.parametrize("own", [{"camera.c.enabled": False}, {"camera.c.threshold": 200}])
def test_a_camera_has_settings_of_its_own(backend, footage, command, tmp_path, own):
    vs.Scene.load(footage).updated(own).save(tmp_path / "scene.toml")
    command("process", tmp_path, "--backend", backend, "--tracks", tmp_path / "t.csv")
    tracks = vs.track(vs.Scene.load(tmp_path), backend=backend)
    assert set(tracks["id"]) == {1}
    assert tracks["cameras"].max() == 2
    vs.write_tracks(tmp_path / "own.csv", tracks)
    assert (tmp_path / "own.csv").read_text() == (tmp_path / "t.csv").read_text()


def test_seeking_and_a_duration(backend, footage):
    scene = vs.Scene.load(footage)
    pipeline = vs.Pipeline(scene, backend=backend)
    moment = pipeline.seek(1.01)
    assert moment.time == pytest.approx(1)
    np.testing.assert_allclose(vs.positions(moment.tracks), [rig.place(1)], atol=0.08)
    assert next(pipeline).time == pytest.approx(31 / 30)
    assert vs.track(scene, duration=0.79, backend=backend)["time"].max() == pytest.approx(0.8)
    with pytest.raises(ValueError, match="without_sources"):
        pipeline.push(rig.frames(0), 5)
    pushed = vs.Pipeline(scene.without_sources().updated({"motion.sigmas": 5}), backend=backend)
    rig.fly(pushed)
    rig.assert_follows(pushed.tracks())


FORMS = {
    "uint8": (lambda frame: frame, None),
    "uint16": (lambda frame: frame.astype(np.uint16) * 257, None),
    "12 bits": (lambda frame: frame.astype(">u2") * 16, (0, 4080)),
    "big-endian": (lambda frame: frame.astype(">f4"), None),
    "float16": (lambda frame: frame.astype(np.float16), None),
    "0 to 1": (lambda frame: frame / 255, (0, 1)),
    "int64": (lambda frame: frame.astype(np.int64), None),
    "columns first": (np.asfortranarray, None),
    "backwards": (lambda frame: frame[::-1, ::-1].copy()[::-1, ::-1], None),
    "cut out": (lambda frame: np.pad(frame, 3)[3:-3, 3:-3], None),
    "read-only": (lambda frame: np.frombuffer(frame.tobytes(), np.uint8).reshape(frame.shape), None),
    "rgb": (lambda frame: np.dstack([frame] * 3), None),
    "rgba": (lambda frame: np.dstack([frame] * 3 + [0 * frame]), None),
    "one channel": (lambda frame: frame[..., None], None),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", FORMS)
def test_pushed_frames_of_any_form_give_the_track(backend, form):
    convert, levels = FORMS[form]
    pipeline = vs.Pipeline(rig.scene(), backend=backend)
    moment = rig.fly(pipeline, convert, levels=levels)
    rig.assert_follows(pipeline.tracks())
    np.testing.assert_allclose(vs.velocities(moment.tracks), [rig.VELOCITY], atol=0.5)
    assert moment.tracks[["cameras", "seen_by"]].tolist() == [(3, 0b111)]
    volume = pipeline.volume()
    brightest = (np.array(np.unravel_index(volume.argmax(), volume.shape)) + 0.5 - [24, 20, 16]) * 0.25 + rig.MIDDLE
    assert np.linalg.norm(brightest - rig.place(moment.time)) < 0.5


@pytest.mark.parametrize("model", ["background", "difference"])
def test_one_array_may_be_filled_again_and_again(backend, model):
    fresh, reusing = (vs.Pipeline(rig.scene(motion={"model": model}), backend=backend) for _ in range(2))
    rig.fly(fresh)
    store = np.empty((3, rig.HEIGHT, rig.WIDTH), np.uint8)
    for index in range(rig.FRAMES):
        store[:] = rig.frames(index)
        reusing.push(store, index / rig.RATE)
    assert len(fresh.detections()) > 20
    assert reusing.detections().tolist() == fresh.detections().tolist()


def test_cameras_may_be_late_or_absent(backend):
    lags = np.array([0, 0.015, -0.015])
    pipeline = vs.Pipeline(rig.scene(), backend=backend)
    for index in range(rig.FRAMES):
        frames = dict(zip("abc", rig.frames(index, lags)))
        if index >= 30:
            del frames["b"]
        moment = pipeline.push(frames, index / rig.RATE + lags)
    rig.assert_follows(pipeline.tracks())
    assert moment.tracks["seen_by"].tolist() == [0b101]
    assert pipeline.picture("b") is None


def fenced(picture, at_end):
    """A copy beside memory that ends the process if it is read."""
    page = mmap.PAGESIZE
    inner = -(-picture.nbytes // page) * page
    whole = np.frombuffer(mmap.mmap(-1, inner + 2 * page), np.uint8)
    for start in (0, page + inner):
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(whole.ctypes.data + start), page, 0) == 0
    start = page + (inner - picture.nbytes if at_end else 0)
    copy = whole[start : start + picture.nbytes].view(picture.dtype).reshape(picture.shape)
    copy[:] = picture
    return copy


@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (5, 17), (37, 61), (9, 130)])
@pytest.mark.parametrize("setting", ["background", "none", "rays", "faint"])
def test_nothing_beside_a_frame_is_read(backend, shape, setting):
    key = "motion.model" if setting in ("background", "none") else "projection.mode"
    cameras = [{"position": eye, "look_at": rig.MIDDLE} for eye in rig.EYES]
    scene = vs.Scene(cameras, volume={"size": [9, 8, 7]}).updated({key: setting})
    random = np.random.default_rng(2)
    for kind in (np.uint8, np.uint16):
        pipeline = vs.Pipeline(scene, backend=backend)
        for index in range(4):
            frames = random.integers(np.iinfo(kind).max, size=(3, *shape), dtype=kind)
            pipeline.push([fenced(frame, index % 2) for frame in frames], index / 30)
            np.testing.assert_array_equal(pipeline.picture(2), frames[2])


GOOD = np.zeros((rig.HEIGHT, rig.WIDTH), np.uint8)


@pytest.mark.parametrize(
    "frames, time, kind, words",
    [
        ([GOOD] * 2, 9, ValueError, "each of the 3 cameras"),
        (GOOD, 9, ValueError, "each of the 3 cameras"),
        (None, 9, TypeError, "frames must be a sequence"),
        ({"d": GOOD}, 9, ValueError, 'no camera "d"'),
        ([GOOD, GOOD, "c.png"], 9, TypeError, 'camera "c"'),
        ([GOOD, GOOD, GOOD.astype(complex)], 9, TypeError, "complex"),
        ([GOOD, GOOD, GOOD.astype(object)], 9, TypeError, "object"),
        ([GOOD, GOOD, GOOD.T], 9, ValueError, 'camera "c"'),
        ([GOOD, GOOD, GOOD[0]], 9, ValueError, r"not \(160,\)"),
        ([GOOD, GOOD, GOOD[:0]], 9, ValueError, "pixels a side"),
        ([GOOD, GOOD, np.stack([GOOD] * 3)], 9, ValueError, "last axis"),
        ([GOOD, GOOD, np.broadcast_to(GOOD[0, 0], (3, 10**5))], 9, ValueError, "pixels a side"),
        ([GOOD, GOOD, GOOD + np.nan], 9, ValueError, "NaN"),
        ([GOOD] * 3, -1, ValueError, "time must rise"),
        ([GOOD] * 3, np.nan, ValueError, "time"),
        ([GOOD] * 3, [9, 9], ValueError, "time"),
        ([GOOD] * 3, "now", TypeError, "time"),
    ],
)
def test_a_wrong_push_is_named_and_changes_nothing(backend, frames, time, kind, words):
    pipeline = vs.Pipeline(rig.scene(), backend=backend)
    for index in range(rig.FRAMES):
        pipeline.push(rig.frames(index), index / rig.RATE)
        if index == 20:
            with pytest.raises(kind, match=words):
                pipeline.push(frames, time)
    rig.assert_follows(pipeline.tracks())


@pytest.mark.parametrize("kind, factor, offset", [("f8", 1 / 255, 0), ("f4", 257, 0), ("u2", 1, 0), ("u2", 1, 9000)])
def test_frames_in_another_range_get_one_warning(backend, kind, factor, offset):
    with pytest.warns(vs.SourceWarning, match="levels") as caught:
        rig.fly(vs.Pipeline(rig.scene(), backend=backend), lambda frame: frame.astype(kind) * factor + offset)
    assert len(caught) == 1


def test_a_moment_has_no_row_for_a_target_that_was_not_seen(backend):
    pipeline = vs.Pipeline(rig.scene(), backend=backend)
    assert len(rig.fly(pipeline).tracks) == 1
    assert len(pipeline.push(rig.frames(0), rig.FRAMES / rig.RATE).tracks) == 0


def test_an_update_takes_effect_and_a_refused_one_does_not(backend):
    pipeline = vs.Pipeline(rig.scene(), backend=backend, history=False)
    assert len(rig.fly(pipeline).detections) == 1
    with pytest.raises(ValueError, match="new Pipeline"):
        pipeline.update({"camera.a.name": "z"})
    pipeline.update({"motion.threshold": 250, "volume.size": [8, 9, 10]})
    assert len(pipeline.push(rig.frames(rig.FRAMES), rig.FRAMES / rig.RATE).detections) == 0
    assert pipeline.volume().shape == pipeline.scene.settings["volume.size"] == (8, 9, 10)
    with pytest.raises(ValueError, match="no history"):
        pipeline.tracks()
    with pytest.raises(ValueError, match="no source"):
        next(pipeline)


def test_results_outlive_their_pipeline(backend):
    with vs.Pipeline(rig.scene(), backend=backend) as pipeline:
        rig.fly(pipeline)
        volume, tracks = pipeline.volume(), pipeline.tracks()
        total = volume.sum()
    with pytest.raises(ValueError, match="closed"):
        pipeline.volume()
    del pipeline
    assert volume.sum() == total > 0
    rig.assert_follows(tracks)


def test_tracks_are_written_as_a_map(tmp_path):
    scene = rig.scene(site={"origin": [47, 8, 400]})
    pipeline = vs.Pipeline(scene)
    rig.fly(pipeline)
    vs.write_tracks(tmp_path / "a.geojson", pipeline.tracks(), scene)
    line = json.loads((tmp_path / "a.geojson").read_text())["features"][0]["geometry"]["coordinates"]
    np.testing.assert_allclose(line, scene.to_geodetic(vs.positions(pipeline.tracks()))[:, [1, 0, 2]], rtol=2e-6)
    with pytest.raises(TypeError, match="fields id"):
        vs.write_tracks(tmp_path / "b.csv", pipeline.detections())


def test_a_view_shows_the_target_where_the_camera_sees_it(backend):
    pipeline = vs.Pipeline(rig.scene(), backend=backend)
    assert pipeline.render((64, 48)).any()
    moment = rig.fly(pipeline)
    view = pipeline.render((640, 480), camera="a").astype(int)
    assert view.shape == (480, 640, 3)
    warm = np.argwhere(view[..., 0] - view[..., 2] > 100)
    u, v = rig.pixel(rig.EYES[0], rig.place(moment.time))
    assert np.linalg.norm(warm - [4 * v + 1.5, 4 * u + 1.5], axis=1).min() < 8

    def is_warm_in_the_middle(target):
        middle = pipeline.render((200, 100), target=target, distance=4, heading=70, tilt=-30)[44:56, 94:106].astype(int)
        return (middle[..., 0] - middle[..., 2] > 60).any()

    assert is_warm_in_the_middle(rig.place(moment.time))
    assert not is_warm_in_the_middle(rig.place(moment.time) + [0, 0, 2])
    followed = pipeline.render((820, 520), track=1).astype(int)
    assert len(np.unique(followed.reshape(-1, 3), axis=0)) > 200
    assert (followed[254:266, 404:416, 0] - followed[254:266, 404:416, 2] > 60).any()
    with pytest.raises(vs.Error, match="no track 7"):
        pipeline.render(track=7)


def test_cameras_without_frames_are_drawn_with_their_coverage(backend):
    def green_share(pipeline):
        view = pipeline.render((400, 300), target=rig.MIDDLE, distance=25)[120:180, 150:250].astype(int)
        return (view[..., 1] - view[..., 2] > 40).mean()

    pipeline = vs.Pipeline(rig.scene(), backend=backend)
    assert green_share(pipeline) > 0.5
    pipeline.push(list(rig.frames(0)), 0)
    assert green_share(pipeline) < 0.05


def test_a_volume_from_a_file_is_drawn(backend, tmp_path):
    volume = np.zeros((9, 10, 11), np.float32)
    volume[3:6, 4:7, 5:8] = 4e-4
    volume[0, 1, 2] = -3
    np.save(tmp_path / "a.npy", volume)
    scene = vs.Scene.load(tmp_path / "a.npy").updated({"volume.voxel": 2})
    assert scene.settings["volume.size"] == volume.shape
    with pytest.warns(vs.SourceWarning, match="shown"):
        pipeline = vs.Pipeline(scene, backend=backend)
    np.testing.assert_array_equal(pipeline.volume(), volume)
    view = pipeline.render((200, 150)).astype(int)
    assert (view[..., 0] - view[..., 2] > 60).sum() > 50


def test_other_threads_run_during_a_call(footage):
    pipeline = vs.Pipeline(vs.Scene.load(footage), backend="cpu")
    order = []
    has_begun = threading.Lock()
    has_begun.acquire()
    other = threading.Thread(target=lambda: has_begun.acquire() and order.append("other"))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so the other thread runs only if this one lets go
    try:
        other.start()
        has_begun.release()
        for _ in range(100):
            if not order:
                pipeline.seek(1)
        order.append("calls")
    finally:
        sys.setswitchinterval(interval)
    other.join()
    assert order == ["other", "calls"]


def test_threads_take_turns_with_one_pipeline(backend, footage):
    pipeline = vs.Pipeline(vs.Scene.load(footage), backend=backend)
    times = []

    def play():
        for moment in pipeline:
            times.append(moment.time)
            pipeline.volume()

    threads = [threading.Thread(target=play) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(set(times)) == len(times) == rig.FRAMES
    rig.assert_follows(pipeline.tracks())


@pytest.mark.parametrize(
    "ending",
    [
        "threading.Thread(target=lambda: [pipeline.seek(9) for _ in range(999)], daemon=True).start(); time.sleep(0.3)",
        "signal.signal(signal.SIGALRM, lambda *_: sys.exit()); signal.setitimer(0, 0.2); pipeline.seek(9); sys.exit(3)",
    ],
)
def test_the_interpreter_can_end_in_the_middle_of_work(ending):
    start = "import signal, sys, threading, time, voxelscope as vs\n"
    start += "pipeline = vs.Pipeline(vs.Scene.demo(), backend='cpu')\n"
    done = subprocess.run(
        [sys.executable, "-c", start + ending], capture_output=True, text=True, timeout=120, check=False
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_a_track_ends_when_nothing_was_pushed_for_a_second(backend):
    pipeline = vs.Pipeline(rig.scene(), backend=backend)
    for index in range(rig.FRAMES):
        pipeline.push(rig.frames(index), index / rig.RATE + (1.4 if index > 22 else 0))
    tracks = pipeline.tracks()
    assert set(tracks["id"][tracks["time"] < 1]) == {1}
    assert 1 not in tracks["id"][tracks["time"] > 1]


def test_timestamps_time_the_stills_and_are_saved_with_the_scene(backend, tmp_path):
    (tmp_path / "times.csv").write_text("time_ms\n" + "".join(f"{50 * index}\n" for index in range(rig.FRAMES)))
    scene = rig.film(tmp_path).updated({f"camera.{name}.timestamps": tmp_path / "times.csv" for name in "abc"})
    (tmp_path / "moved").mkdir()
    scene.save(tmp_path / "moved" / "scene.toml")
    moved = vs.Scene.load(tmp_path / "moved" / "scene.toml")
    times = [moment.time for moment in vs.Pipeline(moved, backend=backend)]
    np.testing.assert_allclose(times, 0.05 * np.arange(rig.FRAMES), atol=1e-9)
