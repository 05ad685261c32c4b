"""Scenes, and their cameras."""

import dataclasses
import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks, _core
from ._arrays import as_numpy
from ._engine import warn_of


def _toml_key(key: object) -> str:
    return key if isinstance(key, str) and re.fullmatch(r"[\w-]+", key, re.ASCII) else _toml_value(str(key), "a key")


def _toml_value(value: Any, name: str, depth: int = 0) -> str:
    if isinstance(value, os.PathLike):
        value = os.fsdecode(value)
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, str | bool):
        # JSON's strings are TOML's, but for this one character.
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    if isinstance(value, int | float):
        return repr(value)
    if isinstance(value, list | tuple) and depth < 2:
        return "[" + ", ".join(_toml_value(item, name, depth + 1) for item in value) + "]"
    raise TypeError(f"{name} must be text, a path, a number, or a list or matrix of those, not {type(value).__name__}")


def _toml_table(header: str, name: str, table: Any) -> str:
    if not isinstance(table, Mapping):
        raise TypeError(f"{name} must be a dict, not {type(table).__name__}")
    given = {key: value for key, value in table.items() if value is not None}
    lines = [f"{_toml_key(key)} = {_toml_value(value, f'{name}[{key!r}]')}" for key, value in given.items()]
    return "\n".join(["", header, *lines, ""])


def _guessed_lenses(cameras: Sequence[Mapping[str, Any]]) -> list[str]:
    return [
        f"cameras[{index}] has neither fov nor intrinsics, so its field of view is taken to be 60 degrees"
        for index, camera in enumerate(cameras)
        if camera.get("fov") is None and camera.get("intrinsics") is None
    ]


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _map_rows(values: ArrayLike, name: str, length: int, work: Callable[[_core.Array], _core.Array]) -> NDArray[Any]:
    rows = _checks.reals(values, name)
    if rows.shape[-1:] != (length,):
        raise ValueError(f"{name} must have the shape (..., {length}), not {rows.shape}")
    mapped = as_numpy(work(_core.Array.from_buffer(rows.reshape(-1, length))))
    return mapped.reshape(*rows.shape[:-1], mapped.shape[1])


@dataclasses.dataclass(frozen=True)
class Camera:
    """A camera as the pipeline sees it, with OpenCV's axes. The centre of the top-left pixel is (0, 0)."""

    name: str
    position: tuple[float, float, float] | None
    """None if it is not placed."""
    rotation: tuple[tuple[float, float, float], ...] | None
    """Row by row: x_camera = rotation @ (x - position). None if it has no aim."""
    resolution: tuple[int, int]
    intrinsics: tuple[float, float, float, float] | None
    """fx, fy, cx and cy, at that resolution; None if the lens is unknown."""
    lens: str
    distortion: tuple[float, ...]
    _optics: _core.Optics | str = dataclasses.field(repr=False, compare=False)
    """Or why there are none."""

    def _known_optics(self) -> _core.Optics:
        if isinstance(self._optics, str):
            raise _core.Error(f'camera "{self.name}": {self._optics}')
        return self._optics

    def project(self, points: ArrayLike) -> NDArray[np.float64]:
        """The pixels (..., 2) of points (..., 3). They may lie outside the picture; NaN where the lens has none."""
        return _map_rows(points, "points", 3, self._known_optics().project)

    def rays(self, pixels: ArrayLike) -> NDArray[np.float64]:
        """The unit directions (..., 3) in the world through pixels (..., 2); NaN where the lens has none."""
        return _map_rows(pixels, "pixels", 2, self._known_optics().rays)


@dataclasses.dataclass(frozen=True, repr=False)
class _Recipe:
    """All that a Scene is made from, in a form that can be pickled. It may hold passwords, so it is never shown."""

    text: bytes
    """Empty for a volume."""
    file: bytes
    overrides: Mapping[str, str] = dataclasses.field(default_factory=dict)
    has_sources: bool = True

    def read(self) -> _core.Scene:
        sets = [_encoded(f"{key}={value}") for key, value in self.overrides.items()]
        native = _core.Scene.parse(self.text, self.file, sets) if self.text else _core.Scene.load(self.file, sets)
        return native if self.has_sources else native.without_sources()


class Scene:
    """Cameras, clouds and settings, as a scene file has them. It never changes: `updated` gives another.

    Each camera, cloud and table is a dict with the file's keys, and paths are relative to `folder`:

    >>> Scene([{"source": "a.mp4", "position": [0, -50, 2], "look_at": [0, 0, 20]}, ...], targets={"max_size": 0.4})

    Cameras whose frames are pushed need no source. `format` is the file's key too: with 2, heights are above the sea,
    and a camera without `fov` or `intrinsics` has an unknown lens. As in a file, leaving it out means 1, where
    such a camera has 60 degrees and gets a warning.
    """

    def __init__(
        self,
        cameras: Sequence[Mapping[str, Any]] = (),
        *,
        clouds: Sequence[Mapping[str, Any]] = (),
        folder: _checks.PathLike = ".",
        format: int | None = None,
        **tables: Mapping[str, Any],
    ) -> None:
        cameras = _checks.items(cameras, "cameras")
        text = f"format = {_toml_value(1 if format is None else format, 'format')}\n"
        text += "".join(_toml_table(f"[{_toml_key(name)}]", name, table) for name, table in tables.items())
        for kind, listed in (("camera", cameras), ("cloud", clouds)):
            for index, table in enumerate(_checks.items(listed, f"{kind}s")):
                text += _toml_table(f"[[{kind}]]", f"{kind}s[{index}]", table)
        file = os.path.join(os.path.normpath(_checks.path(folder, "folder")), b"<Scene>")
        self.__setstate__(_Recipe(_encoded(text), file))
        if format is None:
            warn_of(_guessed_lenses(cameras), 2)

    def __getstate__(self) -> _Recipe:
        return self._recipe

    def __setstate__(self, recipe: _Recipe) -> None:
        self._recipe, self._native = recipe, recipe.read()

    @classmethod
    def _from(cls, recipe: _Recipe) -> "Scene":
        scene = cls.__new__(cls)
        scene.__setstate__(recipe)
        return scene

    @classmethod
    def _of_file(cls, path: bytes) -> "Scene":
        loaded = _core.Scene.load(path, [])
        return cls._from(_Recipe(loaded.text, loaded.file if loaded.text else path))

    @classmethod
    def load(cls, path: _checks.PathLike) -> "Scene":
        """Reads a scene file, a folder that holds a scene.toml, or a volume. It opens no source."""
        return cls._of_file(_checks.path(path, "path"))

    @classmethod
    def demo(cls) -> "Scene":
        """The built-in demo, whose pictures are drawn as they are needed."""
        return cls._of_file(b"")

    def updated(self, settings: Mapping[str, Any]) -> "Scene":
        """The same with other values, as `--set` names them: `{"motion.threshold": 8, "camera.north.tilt": 19}`."""
        if not isinstance(settings, Mapping):
            raise TypeError(f"settings must be a dict, not {type(settings).__name__}")
        more = {str(key): _toml_value(value, str(key)) for key, value in settings.items()}
        kept = {key: value for key, value in self._recipe.overrides.items() if key not in more}
        return self._from(dataclasses.replace(self._recipe, overrides=kept | more))

    def without_sources(self) -> "Scene":
        """The same cameras and settings, for frames that are pushed."""
        return self._from(dataclasses.replace(self._recipe, has_sources=False))

    def save(self, path: _checks.PathLike) -> None:
        """Writes a scene file, with the comments of the one that was read and paths that hold from the new place."""
        warn_of(self._native.save(_checks.path(path, "path")), 2)

    @property
    def cameras(self) -> tuple[Camera, ...]:
        """For pictures of each one's `resolution`. Where it has none, `Pipeline.cameras` knows the real size."""
        return tuple(Camera(**camera) for camera in self._native.cameras())

    @property
    def settings(self) -> dict[str, Any]:
        """The volume's, motion's, projection's, targets' and view's, by names such as "volume.voxel"."""
        return self._native.settings()

    def to_geodetic(self, points: ArrayLike) -> NDArray[np.float64]:
        """Latitude, longitude and height of points (..., 3), in a scene with a site. Heights follow `site.heights`."""
        return _map_rows(points, "points", 3, self._native.to_geodetic)

    def terrain(self) -> NDArray[np.float64]:
        """The points (rows, columns, 3) of the scene's terrain, in the world; NaN for no-data."""
        return as_numpy(self._native.terrain())

    def __repr__(self) -> str:
        return f"<Scene with the cameras {[camera.name for camera in self.cameras]}>"


def native_of(scene: Scene) -> _core.Scene:
    if not isinstance(scene, Scene):
        raise TypeError(f"scene must be a Scene, such as Scene.load(path) gives, not {type(scene).__name__}")
    return scene._native
