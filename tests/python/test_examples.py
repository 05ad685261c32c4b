import inspect
import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import voxel_cuda
import voxelscope
from voxelscope import _core

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def example(monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(ROOT / "python/examples" / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_the_demo_is_plotted(example, tmp_path):
    image = pytest.importorskip("matplotlib.image")
    assert len(re.findall(r"track \d+: \d\d+ points", example("plot_tracks.py", tmp_path / "a.png"))) >= 3
    assert (np.ptp(image.imread(tmp_path / "a.png")[..., :3], axis=2) > 0.3).sum() > 1000


def test_gravity_is_measured(example):
    assert float(example("push_frames.py").split()[1]) == pytest.approx(9.81, abs=0.1)


def test_points_are_tracked(example):
    assert example("push_points.py") == "track 1 rose to 5.1 m\n"


def test_scans_are_fused(example):
    assert example("fuse_lidars.py") == "[600, 600] points, up to 1.9 m\n1.25 m at pixel (50, 60)\n"


@pytest.mark.parametrize("package", [voxelscope, voxel_cuda])
def test_everything_public_has_a_docstring_and_is_in_the_manual(package):
    manual = (ROOT / "docs/python.md").read_text()
    for name in set(package.__all__) - {"__version__"}:
        item = getattr(package, name)
        members = vars(item).items() if inspect.isclass(item) else []
        methods = {key: value for key, value in members if not key.startswith("_") and inspect.isroutine(value)}
        for key, value in {name: item, **methods}.items():
            assert key in manual and (value.__doc__ or not callable(value)), key


def test_the_stubs_name_what_the_compiled_module_has():
    stubs = Path(_core.__file__).with_name("_core.pyi").read_text()
    stubbed = set(re.findall(r"^(?:    )?(?:def |class )?([A-Za-z]\w*)(?:\(|: (?!.*,$)|:$)", stubs, re.MULTILINE))
    present = {*vars(_core), *(key for item in vars(_core).values() if inspect.isclass(item) for key in vars(item))}
    assert stubbed == {name for name in present if not name.startswith("_")}
