"""From frames to tracks."""

import contextlib
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks, _core
from ._arrays import CudaArray, as_numpy, borrow, check_picture, give
from ._engine import HOST, Backend, Engine, warn_of
from ._scene import Camera, Scene, native_of
from ._tables import DETECTION, SUMMARY, TRACK, Table, table_of

_LONGEST_S = 1e10


class Moment(NamedTuple):
    """What was found at one time: a row for each confirmed track that was seen, and for each detection."""

    time: float
    tracks: Table
    detections: Table


class Finding(NamedTuple):
    """Something that is wrong with the rig or its footage. `camera` is a name, or None for the whole rig.

    `kind` is a word such as "mirrored" or "no_frames". With `is_fault`, nothing can be found until it is mended.
    """

    kind: str
    camera: str | None
    text: str
    is_fault: bool


class RigChange(NamedTuple):
    """Something that happened to the camera of this name, and that the run has made up for.

    `kind` is "start", "sway", "calm", "creep", "knock" or "slip". `turned` is in degrees, and `delayed` in seconds.
    """

    time: float
    camera: str
    kind: str
    turned: float
    delayed: float
    text: str


class Points:
    """What a camera saw in one frame, to push in place of its picture: u and v, with the shape (n, 2).

    With no rows, it saw nothing. Rows with NaN are left out.
    """

    def __init__(self, pixels: ArrayLike) -> None:
        rows = _checks.reals(pixels, "pixels")
        if rows.shape[1:] != (2,) and rows.shape != (0,):
            raise ValueError(f"pixels must have the shape (n, 2), not {rows.shape}")
        if (abs(rows) > 1e30).any():
            raise ValueError("pixels holds infinity, or a number beyond 1e30")
        rows = rows.reshape(-1, 2)
        self._pixels: NDArray[np.float64] = rows[~np.isnan(rows).any(axis=1)]

    def __repr__(self) -> str:
        return f"Points({self._pixels!r})"


class Pipeline:
    """A scene that is being computed, one moment after another.

    Iterate over it to play the scene's sources, or `push` frames into a scene that has none. `backend` is CUDA where
    that works, and `device` the number of a GPU. The rows of `tracks()` and `detections()` wait in a temporary file, so
    memory stays flat; with `history=False` they are not kept at all. Calls from several threads take turns.
    """

    def __init__(
        self, scene: Scene, *, backend: Backend | None = None, device: int | None = None, history: bool = True
    ) -> None:
        native = native_of(scene)
        self._scene = scene
        self._engine = Engine(backend, device)
        self._keeps_history = bool(history)
        self._names = [camera.name for camera in scene.cameras]
        self._unseen = set(range(len(self._names)))
        with self._engine as held:
            self._run: _core.Run | None = _core.Run(held, native, self._keeps_history)
            lines = self._run.take_warnings()
        warn_of(lines, 2)

    @contextlib.contextmanager
    def _turn(self) -> Iterator[tuple[_core.Run, _core.Device]]:
        with self._engine as device:
            if self._run is None:
                raise ValueError("the pipeline is closed")
            yield self._run, device
            lines = self._run.take_warnings()
        warn_of(lines, 4)

    def close(self) -> None:
        """Lets go of the sources and the memory. Results that were handed out stay valid."""
        with self._engine:
            self._run = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, raised: type[BaseException] | None, *_: object) -> None:
        try:
            if raised is None and self._run is not None:
                self.conclude()
        finally:
            self.close()

    @property
    def scene(self) -> Scene:
        """With what `update` has changed."""
        return self._scene

    @property
    def backend(self) -> Backend:
        """Where it computes."""
        return "cpu" if self._engine.gpu == HOST else "cuda"

    @property
    def cameras(self) -> tuple[Camera, ...]:
        """With the sizes of their present frames, and their aims as they have been followed."""
        with self._turn() as (run, _):
            return tuple(Camera(**camera) for camera in run.cameras())

    @property
    def settings(self) -> dict[str, Any]:
        """As `Scene.settings`, with the volume as it was fitted to clouds or depth."""
        with self._turn() as (run, _):
            return run.settings()

    @property
    def findings(self) -> tuple[Finding, ...]:
        """What is known to be wrong so far. Each has also been given as a `SourceWarning`."""
        with self._turn() as (run, _):
            return self._findings(run, False)

    @property
    def rig_changes(self) -> tuple[RigChange, ...]:
        """What has happened to the cameras so far, in order; at most the latest 256."""
        with self._turn() as (run, _):
            return tuple(
                RigChange(time, self._names[camera], kind, turned, delayed, text)
                for time, camera, kind, turned, delayed, text in run.rig_changes()
            )

    def _losses(self) -> dict[str, Any]:
        with self._turn() as (run, _):
            return run.losses()

    @property
    def dropped(self) -> dict[str, int]:
        """How much each limit and cap has dropped so far, by names such as "too_fast"."""
        return dict(self._losses()["dropped"])

    @property
    def is_watched(self) -> bool:
        """Whether enough cameras can see at the present moment for a target to be found."""
        return bool(self._losses()["is_watched"])

    @property
    def unwatched(self) -> float:
        """For how many seconds that has not been so, since the start or the last `seek`."""
        return float(self._losses()["unwatched"])

    @property
    def blinded(self) -> dict[str, str]:
        """The cameras that are blind at the present moment, each with "switched", "veiled" or "clutter"."""
        causes = zip(self._names, self._losses()["blindness"], strict=True)
        return {name: cause for name, cause in causes if cause != "none"}

    def conclude(self) -> tuple[Finding, ...]:
        """Judges the last few seconds too, and returns `findings`. The end of the footage or of `with` does this."""
        with self._turn() as (run, _):
            return self._findings(run, True)

    def _findings(self, run: _core.Run, concludes: bool) -> tuple[Finding, ...]:
        return tuple(
            Finding(kind, None if camera is None else self._names[camera], text, is_fault)
            for kind, camera, text, is_fault in run.findings(concludes)
        )

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Moment:
        """Computes the next moment. Live cameras have no end: it waits for them."""
        while True:
            with self._turn() as (run, _):
                _require_sources(run)
                if run.step():
                    return _moment_of(run)
                has_ended = not run.is_live
                if has_ended:
                    run.findings(True)
            if has_ended:
                raise StopIteration

    def seek(self, time: float) -> Moment:
        """Goes to the moment nearest to `time`, by way of the three seconds before it. The history starts again."""
        time = _checks.number(time, "time", -_LONGEST_S, _LONGEST_S)
        with self._turn() as (run, _):
            _require_sources(run)
            if run.is_live:
                raise ValueError("live cameras cannot go to another time")
            run.seek(time)
            return _moment_of(run)

    def push(
        self,
        frames: Sequence[Any] | Mapping[str, Any] | NDArray[Any],
        time: float | ArrayLike,
        *,
        levels: tuple[float, float] | None = None,
    ) -> Moment:
        """Computes a moment from a frame for each camera, in their order or by name. None is for one that has none.

        A frame has the shape (height, width), or (height, width, channels) with grey or red, green and blue first. It
        is a NumPy array, or a CUDA array with `__dlpack__`, which stays on the GPU. White is 65535 for uint16 and
        otherwise 255, unless `levels` gives black and white. A frame may be overwritten once the call has returned.
        A camera with a `resolution` or `intrinsics` may give `Points` in place of a frame.

        `time` must rise. For cameras that are not synchronised it is a list, whose first entry is the moment's time.
        """
        listed = self._listed(frames)
        arrays = [self._frame(name, frame) for name, frame in zip(self._names, listed, strict=True)]
        times = np.broadcast_to(_checks.numbers(time, "time", (), (len(arrays),)), len(arrays))
        now = _checks.number(times[0] if arrays else 0, "time", -_LONGEST_S, _LONGEST_S)
        if np.ptp(times) > 10:
            raise ValueError("the times of one moment's frames must lie within 10 s")
        shades = None if levels is None else _checks.numbers(levels, "levels", (2,)).tolist()
        if shades is not None and not shades[1] - shades[0] > 1e-30:
            raise ValueError(f"levels must be black and then a higher white, not {levels}")
        with self._turn() as (run, _):
            if run.has_sources:
                raise ValueError("this scene has sources of its own; push into Pipeline(scene.without_sources())")
            if not now - run.time >= 1e-6:
                raise ValueError(f"time must rise by a microsecond or more, but {now} follows {run.time}")
            run.push(now, arrays, [isinstance(frame, Points) for frame in listed], (times - now).tolist(), shades)
            moment = _moment_of(run)
            first = [index for index in self._unseen if arrays[index] is not None]
            self._unseen -= set(first)
        if levels is None:
            doubtful = [self._names[index] for index in first if _lacks_range(self.picture(index))]
            advice = (
                "is nearly all black, white or one grey; if its values have another range, pass levels=(black, white)"
            )
            warn_of([f'the first frame of camera "{name}" {advice}' for name in doubtful[:1]], 2)
        return moment

    def _listed(self, frames: Any) -> list[Any]:
        if not self._names:
            raise ValueError("the scene has no camera to push frames for")
        if isinstance(frames, Mapping):
            by_index = {self._index_of(name): frame for name, frame in frames.items()}
            return [by_index.get(index) for index in range(len(self._names))]
        listed = _checks.items(frames, "frames")
        if len(listed) != len(self._names):
            raise ValueError(
                f"frames must have one entry for each of the {len(self._names)} cameras, not {len(listed)}"
            )
        return listed

    def _frame(self, camera: str, frame: Any) -> _core.Array | None:
        if frame is None:
            return None
        if isinstance(frame, Points):
            return _core.Array.from_buffer(frame._pixels)
        name = f'the frame of camera "{camera}"'
        array = borrow(frame, name, self._engine)
        check_picture(array, name, "(height, width) or (height, width, channels)", (2, 3))
        if array.shape[2:] and not 1 <= array.shape[2] <= 4:
            raise ValueError(f"{name} must have 1 to 4 channels, as its last axis, not the shape {tuple(array.shape)}")
        return array

    def _index_of(self, camera: str | int) -> int:
        if not isinstance(camera, str):
            return _checks.integer(camera, "camera", 0, len(self._names) - 1)
        if camera not in self._names:
            raise ValueError(f'there is no camera "{camera}"; the scene has {", ".join(self._names) or "none"}')
        return self._names.index(camera)

    def update(self, settings: Mapping[str, Any]) -> None:
        """Changes settings, poses or lenses from the next moment on, as `Scene.updated` names them."""
        with self._turn() as (run, _):
            scene = self._scene.updated(settings)
            run.apply(native_of(scene))
            self._scene = scene

    def _history(self, dtype: np.dtype[Any]) -> Table:
        if not self._keeps_history:
            raise ValueError("this pipeline keeps no history; each Moment has its own rows")
        with self._turn() as (run, _):
            if dtype is SUMMARY:
                return table_of(run.summary(), dtype)
            return table_of(run.tracks(True) if dtype is TRACK else run.detections(True), dtype)

    def tracks(self) -> Table:
        """The rows so far, as `voxelscope process` writes them: each track from where it was first seen."""
        return self._history(TRACK)

    def detections(self) -> Table:
        """The rows so far."""
        return self._history(DETECTION)

    def summary(self) -> Table:
        """A row for each track of `tracks()`. `span` and `wingbeat` are NaN where the pictures cannot tell."""
        rows = self._history(SUMMARY)
        for column in ("span", "wingbeat"):
            rows[column][rows[column] == 0] = np.nan
        return rows

    @overload
    def volume(self, *, on_gpu: Literal[False] = False) -> NDArray[np.float32]: ...
    @overload
    def volume(self, *, on_gpu: Literal[True]) -> CudaArray: ...
    def volume(self, *, on_gpu: bool = False) -> NDArray[np.float32] | CudaArray:
        """The present volume, indexed [x][y][z]. With `on_gpu` it does not pass through the host."""
        if on_gpu and self._engine.gpu == HOST:
            raise ValueError(f"on_gpu needs the CUDA backend. {self._engine.description}")
        with self._turn() as (run, device):
            return give(run.volume(), device, on_gpu)

    def picture(self, camera: str | int) -> NDArray[Any] | None:
        """A camera's present frame in grey, as uint8 or uint16; None if it has none."""
        with self._turn() as (run, device):
            picture = run.picture(self._index_of(camera))
            return None if picture is None else give(picture, device, False)

    def render(
        self,
        size: tuple[int, int] = (1280, 720),
        *,
        camera: str | int | None = None,
        heading: float | None = None,
        tilt: float | None = None,
        distance: float | None = None,
        target: ArrayLike | None = None,
        track: int | None = None,
    ) -> NDArray[np.uint8]:
        """Draws the present moment as the window would, in RGB with the shape (height, width, 3). It needs no display.

        The view is through `camera`, or else along `heading` and `tilt` from `distance` at `target`; what is left out
        is chosen to show everything. `track` selects a track and centres on it.
        """
        with self._turn() as (run, _):
            picture = run.render(
                _checks.size(size, "size", 16, 8192),
                None if camera is None else self._index_of(camera),
                None if heading is None else _checks.number(heading, "heading", -720, 720),
                None if tilt is None else min(max(_checks.number(tilt, "tilt", -90, 90), -89.9), 89.9),
                None if distance is None else _checks.number(distance, "distance", 1e-6, 1e9),
                None if target is None else _checks.numbers(target, "target", (3,)).tolist(),
                None if track is None else _checks.integer(track, "track", 1, 2**31 - 1),
            )
            return as_numpy(picture)


def _require_sources(run: _core.Run) -> None:
    if not run.has_sources:
        raise ValueError("the scene has no source to play; give its cameras one, or push frames")


def _lacks_range(picture: NDArray[Any] | None) -> bool:
    if picture is None or picture.dtype == np.uint8:
        return False
    level = 257
    dark, light = int(picture.min()), int(picture.max())
    is_faint = light > dark and (light < 16 * level or light - dark < 2 * level)
    return is_faint or np.count_nonzero(picture == 255 * level) > picture.size / 2


def _moment_of(run: _core.Run) -> Moment:
    return Moment(run.time, table_of(run.tracks(False), TRACK), table_of(run.detections(False), DETECTION))


def track(
    scene: Scene, *, duration: float | None = None, backend: Backend | None = None, device: int | None = None
) -> Table:
    """Plays a scene to its end, or for `duration` seconds, and returns its tracks. Warns of what limits dropped."""
    longest = math.inf if duration is None else _checks.number(duration, "duration", 0)
    with Pipeline(scene, backend=backend, device=device) as pipeline:
        start = math.inf
        for moment in pipeline:
            start = min(start, moment.time)
            if moment.time - start >= longest:
                break
        warn_of(pipeline._losses()["drop_texts"], 2)
        return pipeline.tracks()
