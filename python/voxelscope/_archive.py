"""A long recording, analysed in stretches on a Dask cluster. Dask is imported only when that is asked for."""

import contextlib
import math
import multiprocessing
import os
import sys
import tempfile
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _checks, _core
from ._engine import Backend, gpus, request_of, warn_of
from ._scene import Scene, native_of

_Stretch = tuple[float, float]
_MOST_WARNINGS = 100
_BYTES_A_WORKER = 2e9

# On a worker: the calls of process_archive that have ended while it may still be working for them.
_given_up: set[str] = set()


@dataclass(frozen=True)
class Progress:
    """How far `process_archive` has got. Times are seconds of footage."""

    share: float
    """From 0 to 1, with what earlier calls did, and what the workers have done of their present stretches."""
    seconds: float
    """The length of the recording."""
    stretches_done: int
    """By this call."""
    stretches: int
    """All that this call has to do."""
    workers: int
    remaining: float | None
    """About how many seconds the rest will take, once that can be told."""

    def __str__(self) -> str:
        words = f"{math.floor(100 * self.share)} % of {_clock(self.seconds)}"
        words += f", {self.stretches_done} of {self.stretches} stretches"
        words += f", {self.workers} worker{'' if self.workers == 1 else 's'}"
        return words if self.remaining is None else f"{words}, {_clock(self.remaining)} left"


@dataclass(frozen=True)
class Archived:
    """What `process_archive` has done. `read_store(archived)` reads the results."""

    store: Path
    tracks: int
    """In the whole store."""
    stretches: tuple[_Stretch, ...]
    """The start and the end of each that this call analysed. There are none if the store was complete."""

    def __fspath__(self) -> str:
        return os.fspath(self.store)


def _clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


@contextlib.contextmanager
def _progress_line() -> Iterator[Callable[[Progress], None]]:
    """A terminal or a notebook gets one line that is renewed, and a log a line for each twentieth."""
    is_renewed = sys.stderr.isatty() or "ipykernel" in sys.modules
    shown = -1

    def show(progress: Progress) -> None:
        nonlocal shown
        step = math.floor(20 * progress.share)
        if is_renewed or step > shown:
            line = f"Analysing: {progress}"
            print(f"\r{line:79}" if is_renewed else line, end="" if is_renewed else "\n", file=sys.stderr, flush=True)
            shown = step

    try:
        yield show
    finally:
        if is_renewed and shown >= 0:
            print(file=sys.stderr)


@dataclass(frozen=True)
class _Job:
    """What all stretches of one call share."""

    name: str
    scene: Scene
    signature: str
    backend: str
    device: int | None
    threads: int
    version: str


class _GivenUp(Exception):
    """Ends a stretch that nobody waits for."""


def _analyse(job: _Job, stretch: _Stretch) -> tuple[bytes, list[str]]:
    """Runs on a worker. The result goes back through Dask, so workers need no disk in common but the footage's."""
    from distributed import get_worker

    worker = get_worker()
    if job.version != _core.version:
        raise _core.Error(f"the worker {worker.name} has voxelscope {_core.version}, and not {job.version}")

    def report(share: float) -> None:
        if job.name in _given_up:
            raise _GivenUp
        worker.log_event(job.name, (stretch[0], share))

    with contextlib.suppress(_GivenUp), tempfile.TemporaryDirectory(dir=worker.local_directory) as folder:
        part = Path(folder, "stretch.db")
        warnings = _core.analyse_stretch(
            native_of(job.scene), job.signature, stretch, bytes(part), job.backend, job.device, job.threads, report
        )
        return part.read_bytes(), warnings
    return b"", []


def _give_up(name: str) -> None:
    _given_up.add(name)


def _usual_workers(backend: str) -> int:
    from distributed.system import MEMORY_LIMIT

    # On a GPU, a second worker computes while the first tracks.
    most = 2 if backend != "cpu" and gpus() else _cores()
    return max(min(most, int(MEMORY_LIMIT / _BYTES_A_WORKER)), 1)


def _cores() -> int:
    from dask.system import CPU_COUNT

    return int(CPU_COUNT)


@contextlib.contextmanager
def local_client(workers: int) -> Iterator[Any]:
    """Whoever can reach a Dask cluster can run code in it. So this one is on the loopback, with keys of its own, and
    the web servers that Dask always starts serve nothing."""
    import dask
    from distributed import Client, LocalCluster, Nanny

    class Worker(Nanny):  # type: ignore[misc]
        """LocalCluster would give a dashboard to each worker that has an address for its web server."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"dashboard": False, "dashboard_address": "127.0.0.1:0"})

    no_pages: dict[str, Any] = {f"distributed.{part}.http.routes": [] for part in ("scheduler", "worker")}
    with (
        dask.config.set(no_pages),
        tempfile.TemporaryDirectory(prefix="voxelscope-") as folder,
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            processes=True,
            worker_class=Worker,
            host="127.0.0.1",
            security=True,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            memory_limit=0,
            local_directory=folder,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


class _Tally:
    """The work of one call, and what the user is told of it."""

    def __init__(self, footage: _Stretch, stretches: list[_Stretch], show: Callable[[Progress], object]) -> None:
        self._show = show
        self._seconds = footage[1] - footage[0]
        self._lengths = {start: max(min(end, footage[1]) - start, 0) for start, end in stretches}
        self._count = len(stretches)
        self._wanted = self._left = sum(self._lengths.values())
        self._shares: dict[float, float] = {}
        self._started = time.monotonic()
        self._warned: set[str] = set()

    def take_event(self, event: tuple[float, tuple[float, float]]) -> None:
        """On the client's thread. A stretch that is begun again does not take the bar back."""
        start, share = event[1]
        if start in self._lengths:
            self._shares[start] = max(share, self._shares.get(start, 0))

    def finish(self, stretch: _Stretch) -> None:
        self._left -= self._lengths.pop(stretch[0])
        self._shares.pop(stretch[0], None)

    def show(self, workers: int) -> None:
        begun = sum(share * self._lengths.get(start, 0) for start, share in self._shares.copy().items())
        left, taken = max(self._left - begun, 0), time.monotonic() - self._started
        can_tell = self._lengths and taken > 3 and left < self._wanted
        share = min(max(1 - left / max(self._seconds, 1e-9), 0), 0.999) if self._lengths else 1.0
        remaining = taken * left / (self._wanted - left) if can_tell else None
        self._show(Progress(share, self._seconds, self._count - len(self._lengths), self._count, workers, remaining))

    def warn(self, lines: list[str], stacklevel: int) -> None:
        """Every stretch opens the sources, so most lines come many times."""
        for line in lines:
            if line not in self._warned and len(self._warned) <= _MOST_WARNINGS:
                self._warned.add(line)
                is_last = len(self._warned) > _MOST_WARNINGS
                warn_of(["further warnings of this analysis are left out" if is_last else line], stacklevel + 1)


def _run(client: Any, job: _Job, archive: _core.Archive, stretches: list[_Stretch], tally: _Tally) -> None:
    """Dask gives up a task that several dying workers have held, if only in their queue. So it gets no more than it can
    run at once, which also makes the stretches come nearly in order."""
    from distributed import KilledWorker

    waiting = deque(stretches)
    running: dict[Any, _Stretch] = {}
    has_news = threading.Event()
    client.subscribe_topic(job.name, tally.take_event)
    try:
        while waiting or running:
            has_news.clear()
            threads = client.nthreads()
            done = [future for future in running if future.done()]
            while waiting and len(running) - len(done) < max(sum(threads.values()), 1):
                stretch = waiting.popleft()
                future = client.submit(_analyse, job, stretch, key=f"stretch-{uuid.uuid4().hex}")
                future.add_done_callback(lambda _: has_news.set())
                running[future] = stretch
            # What has succeeded is kept before a fault is raised.
            for future in sorted(done, key=lambda future: future.status != "finished"):
                stretch = running.pop(future)
                try:
                    part, warnings = future.result()
                except KilledWorker as error:
                    raise _core.Error(
                        f"the stretch from {stretch[0]:.1f} s has ended one worker after another; do they lack memory?"
                    ) from error
                future.release()
                archive.take(stretch, part)
                tally.finish(stretch)
                tally.warn(warnings, 3)
            tally.show(len(threads))
            if running:
                has_news.wait(0.5)
    finally:
        # The cluster may be what has failed.
        with contextlib.suppress(Exception):
            client.unsubscribe_topic(job.name)
            if running:
                client.cancel(list(running))
                client.run(_give_up, job.name, on_error="ignore")


def process_archive(
    scene: Scene | _checks.PathLike,
    store: _checks.PathLike,
    client: Any = None,
    *,
    workers: int | None = None,
    threads: int | None = None,
    stretch: float | None = None,
    backend: Backend | None = None,
    device: int | None = None,
    progress: bool | Callable[[Progress], object] = True,
    replace: bool = False,
) -> Archived:
    """Analyses a long recording into a store, in overlapping stretches on a Dask cluster, and joins their tracks.

    `client` is a `distributed.Client`, whose workers must see the footage under the same paths. Without one, it starts
    so many `workers` on this machine; a script must then call it under `if __name__ == "__main__":`. Each stretch
    computes on so many `threads`, and lasts `stretch` seconds. `progress` is printed, or given to your function.

    After any interruption, the same call goes on with the stretches that are not done. A store whose analysis had
    another rig or other settings is an `Error`, unless it may `replace` that. Reviews stay.
    """
    try:
        import distributed
    except ImportError as error:
        raise ImportError('process_archive needs Dask: pip install "voxelscope[dask]"') from error
    if getattr(multiprocessing.current_process(), "_inheriting", False):
        raise RuntimeError('each worker imports your script, so call process_archive under if __name__ == "__main__":')
    if client is not None and not isinstance(client, distributed.Client):
        raise TypeError(f"client must be a distributed.Client or None, not {type(client).__name__}")
    if client is not None and workers is not None:
        raise ValueError("workers is for a local cluster, so it does not go with a client")
    if not isinstance(progress, bool) and not callable(progress):
        raise TypeError(f"progress must be True, False or a function, not {type(progress).__name__}")
    workers = None if workers is None else _checks.integer(workers, "workers", 1, 1024)
    threads = None if threads is None else _checks.integer(threads, "threads", 1, 1024)
    stretch = None if stretch is None else _checks.number(stretch, "stretch", 1, 1e9)
    backend_name, device = request_of(backend, device)
    file = _checks.path(store, "store")
    scene = scene if isinstance(scene, Scene) else Scene.load(_checks.path(scene, "scene"))

    warnings: list[str] = []
    archive = _core.Archive(native_of(scene), file, stretch, bool(replace), warnings)
    with contextlib.ExitStack() as stack:
        stack.callback(archive.close)
        if isinstance(progress, bool):
            progress = stack.enter_context(_progress_line()) if progress else lambda _: None
        stretches = archive.missing()
        tally = _Tally(archive.footage, stretches, progress)
        tally.warn(warnings, 2)
        if stretches and client is None:
            workers = min(workers or _usual_workers(backend_name), len(stretches))
            threads = threads or max(_cores() // workers, 1)
            client = stack.enter_context(local_client(workers))
        if stretches:
            name = f"voxelscope-{uuid.uuid4().hex}"
            job = _Job(name, scene, archive.signature, backend_name, device, threads or 1, _core.version)
            _run(client, job, archive, stretches, tally)
        else:
            tally.show(0)
        if rest := archive.missing():
            raise _core.Error(f"{os.fsdecode(file)}: the stretch from {rest[0][0]:.1f} s could not be joined")
        end = archive.footage[1]
        done = tuple((start, max(min(until, end), start)) for start, until in stretches)
        return Archived(Path(os.fsdecode(file)), archive.count_tracks(), done)
