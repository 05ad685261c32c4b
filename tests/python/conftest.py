import os
import subprocess
from pathlib import Path

import pytest

import voxelscope as vs

SKIPPED = 77


def lacking(what):
    if os.environ.get("VOXELSCOPE_REQUIRE_GPU") == "1":
        pytest.fail(f"VOXELSCOPE_REQUIRE_GPU is set, but there is {what}")
    pytest.skip(what)


@pytest.fixture
def gpu():
    if not vs.gpus():
        lacking("no CUDA device")


@pytest.fixture(params=["cpu", "cuda"])
def backend(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param


@pytest.fixture
def data():
    if not os.environ.get("VOXELSCOPE_DATA"):
        pytest.skip("VOXELSCOPE_DATA is not set")
    return Path(os.environ["VOXELSCOPE_DATA"])


@pytest.fixture(scope="session")
def command():
    def run(*words):
        done = subprocess.run(
            [os.environ["VOXELSCOPE_PROGRAM"], *map(str, words)], capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def pytest_sessionfinish(session):
    counts = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if session.exitstatus == 0 and not counts.get("passed"):
        session.exitstatus = SKIPPED
