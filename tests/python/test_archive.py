"""A recording that is analysed in stretches on Dask gives the tracks of a single run."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import rig
import voxelscope as vs
from voxelscope import _archive, _core

pytest.importorskip("distributed")

BALL = Path(__file__).resolve().parents[1] / "compat/0.1.0/site"
RATE = 10
# With cuts at 20, 40 and 60 s: through all of them, from a frame before one, to a frame after one, and hidden across one.
FLIGHTS = [(1, 70), (19.9, 30), (31, 40.1), (50, 80)]
HIDDEN = (3, 59.4, 60.6)


def place(flight, time):
    angle = 0.5 * time + 1.6 * flight
    return rig.MIDDLE + [3 * np.cos(angle), 3 * np.sin(angle), 1.5 * flight - 2]


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    folder = tmp_path_factory.mktemp("night")
    for name, eye in zip("abc", rig.EYES):
        rows = [
            "{},{:.3f},{:.3f}".format(frame, *rig.pixel(eye, place(flight, frame / RATE)))
            for frame in range(80 * RATE)
            for flight, (start, end) in enumerate(FLIGHTS)
            if start <= frame / RATE < end and not (flight == HIDDEN[0] and HIDDEN[1] < frame / RATE < HIDDEN[2])
        ]
        (folder / f"{name}.csv").write_text("\n".join(["frame,u,v", *rows]))
    return rig.scene("{}.csv", folder=folder).updated({f"camera.{name}.frame_rate": RATE for name in "abc"})


@pytest.fixture(scope="module")
def client():
    with _archive.local_client(2) as client:
        yield client


def assert_is_whole(store):
    read = vs.read_store(store)
    assert list(read.summary["id"]) == [1, 2, 3, 4]
    assert np.allclose(read.summary[["start", "end"]].tolist(), np.subtract(FLIGHTS, [0, 0.1]), atol=0.01)
    assert list(read.summary["points"]) == [690, 101, 91, 289]
    truth = [place(row["id"] - 1, row["time"]) for row in read.tracks]
    assert np.linalg.norm(vs.positions(read.tracks) - truth, axis=1).max() < 0.1
    assert (read.watched["start"][0], read.watched["end"][-1]) == pytest.approx((0, 80))
    assert np.array_equal(read.watched["start"][1:], read.watched["end"][:-1])
    assert not Path(f"{os.fspath(store)}-parts").exists()


def test_a_cluster_of_its_own_joins_the_tracks_and_listens_only_on_the_loopback(scene, tmp_path):
    psutil = pytest.importorskip("psutil")
    told, hosts = [], set()

    def watch(progress):
        if not told:
            for process in (psutil.Process(), *psutil.Process().children()):
                hosts.update(one.laddr.ip for one in process.connections() if one.status == "LISTEN")
        told.append(progress)

    done = vs.process_archive(scene, tmp_path / "a.db", workers=1, stretch=20, backend="cpu", progress=watch)
    assert np.allclose(done.stretches, [(0, 20), (20, 40), (40, 60), (60, 80)]) and done.tracks == 4
    assert_is_whole(done)
    assert hosts == {"127.0.0.1"}
    shares = [progress.share for progress in told]
    assert shares == sorted(shares) and 0.25 <= shares[-2] < shares[-1] == 1
    assert str(told[-1]) == "100 % of 1:20, 4 of 4 stretches, 1 worker"


def test_it_resumes_after_an_interruption_and_replaces_only_when_told_to(scene, client, tmp_path, capsys):
    def interrupt(progress):
        if progress.stretches_done >= 2:
            raise KeyboardInterrupt(progress.stretches_done)

    store = tmp_path / "a.db"
    with pytest.raises(KeyboardInterrupt) as stopped:
        vs.process_archive(scene, store, client, stretch=10, backend="cpu", progress=interrupt)
    resumed = vs.process_archive(scene, store, client, stretch=10, backend="cpu")
    assert len(resumed.stretches) == 8 - stopped.value.args[0]
    assert "Analysing: 100 % of 1:20" in capsys.readouterr().err
    assert_is_whole(store)
    assert vs.process_archive(scene, store, client).stretches == ()

    other = scene.updated({"volume.center": [0, 0, 100]})
    with pytest.raises(vs.Error, match="other settings; name another store, or pass replace=True"):
        vs.process_archive(other, store, client)
    assert_is_whole(store)
    with pytest.warns(vs.SourceWarning, match="outside"):
        assert vs.process_archive(other, store, client, backend="cpu", replace=True).tracks == 0


def test_each_stretch_finds_a_camera_that_is_off_and_only_the_first_says_so(scene, client, tmp_path):
    with pytest.warns(vs.SourceWarning) as warned:
        done = vs.process_archive(scene.updated({"camera.c.look_at": [1, 0, 6]}), tmp_path / "a.db", client, stretch=20)
    assert sum("not as the scene says" in str(warning.message) for warning in warned) == 1
    tracks = vs.read_store(done).tracks
    assert done.tracks == 4 and (tracks["cameras"][tracks["time"] > 20] == 3).mean() > 0.99


def test_a_rig_that_no_stretch_can_mend_is_refused(client, tmp_path):
    for name, eye in zip("abc", rig.EYES):
        rows = [
            "{},{:.3f},{:.3f}".format(frame, *rig.pixel(eye, rig.MIDDLE + 3 * np.sin(np.multiply(rates, frame / 30))))
            for frame in range(600)
            for rates in ([0.5, 0.8, 0.3], [-0.7, 0.4, 0.6], [0.9, -0.6, -0.4])
        ]
        (tmp_path / f"{name}.csv").write_text("\n".join(["frame,u,v", *rows]))
    late = rig.scene("{}.csv", folder=tmp_path).updated({"camera.c.time_offset": 4})
    with pytest.raises(vs.Error, match='camera "c": its position, lens or clock .* refine'):
        vs.process_archive(late, tmp_path / "a.db", client, progress=False)


def test_videos_keep_their_pictures_and_spots_across_a_cut(client, command, tmp_path):
    command("process", BALL, "--backend", "cpu", "--store", tmp_path / "single.db")
    assert len(vs.process_archive(BALL, tmp_path / "a.db", client, stretch=1, backend="cpu").stretches) > 2
    assert command("export", tmp_path / "a.db", "-o", "-") == command("export", tmp_path / "single.db", "-o", "-")
    with closing(sqlite3.connect(tmp_path / "a.db")) as ours, closing(sqlite3.connect(tmp_path / "single.db")) as one:
        for table in ("observations", "crop", "watched", "scenes", "rigs"):
            rows = [sorted(database.execute(f"SELECT * FROM {table}")) for database in (ours, one)]
            assert rows[0] == rows[1] != [], table


def test_a_worker_with_other_footage_or_another_version_is_refused(client, tmp_path):
    filmed = rig.film(tmp_path)
    archive = _core.Archive(filmed._native, bytes(tmp_path / "a.db"), None, False, [])
    (tmp_path / f"a{rig.FRAMES - 1}.pgm").unlink()
    for version, words in ((vs.__version__, "a worker finds other footage"), ("0.0.1", "and not 0.0.1")):
        job = _archive._Job("job", filmed, archive.signature, "cpu", None, 1, version)
        with pytest.raises(vs.Error, match=words):
            client.submit(_archive._analyse, job, archive.missing()[0], pure=False).result()


def test_a_killed_worker_costs_only_time(scene, client, tmp_path):
    def die_once(mark):
        analyse = _core.analyse_stretch

        def analyse_and_die(*arguments):
            warnings = analyse(*arguments)
            if arguments[2][0] == 20 and not mark.exists():
                mark.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return warnings

        _core.analyse_stretch = analyse_and_die

    client.run(die_once, tmp_path / "killed")
    assert_is_whole(vs.process_archive(scene, tmp_path / "a.db", client, stretch=20, backend="cpu"))
    assert (tmp_path / "killed").exists()


def test_wrong_arguments_are_refused_before_anything_is_written(scene, client, tmp_path):
    store = tmp_path / "a.db"
    for error, words, arguments in (
        (TypeError, "client must be", {"client": "127.0.0.1:8786"}),
        (ValueError, "does not go with a client", {"client": client, "workers": 2}),
        (ValueError, "stretch must be from 1", {"stretch": float("nan")}),
        (TypeError, "progress must be", {"progress": "yes"}),
    ):
        with pytest.raises(error, match=words):
            vs.process_archive(scene, store, **arguments)
    with pytest.raises(vs.Error, match="source is missing"):
        vs.process_archive(scene.without_sources(), store)
    assert not store.exists()
    store.write_text("my notes")
    with pytest.raises(vs.Error, match="not a store"):
        vs.process_archive(scene, store)
    assert store.read_text() == "my notes"


def test_without_dask_the_package_works_and_says_what_to_install():
    script = "import sys; sys.modules['distributed'] = None; import voxelscope; voxelscope.process_archive('a', 'b')"
    done = subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, text=True, check=False)
    assert 'pip install "voxelscope[dask]"' in done.stderr
