"""The scripts that scripts/lint runs."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def put(root, name, text):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text)


def check_includes(root):
    return subprocess.run([ROOT / "scripts/check-includes", root], capture_output=True, text=True, check=False)


def test_the_projects_includes_point_the_right_way():
    done = check_includes(ROOT)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("file", "include", "cause"),
    [
        ("core/a.hpp", '"scene/scene.hpp"', "core/ may not include scene/"),
        ("track/a.cpp", "<io/cloud/cloud.hpp>", "track/ may not include io/"),
        ("engine/stages/a.cpp", '"render/renderer.hpp"', "engine/ may not include render/"),
        ("engine/a.cpp", "<volk.h>", "engine/ may not know of Vulkan"),
        ("render/a.cpp", "<cuda_runtime.h>", "render/ may not know of CUDA"),
        ("python/src/a.cpp", '"app/window/viewer.hpp"', "python/ may not include app/"),
        ("cuda/a.cu", '"cuda/../engine/engine.hpp"', "written from the top"),
        ("app/a.hpp", '"core/settings.hpp"', "settings_fwd.hpp instead"),
    ],
)
def test_an_include_that_points_the_wrong_way_is_named(tmp_path, file, include, cause):
    put(tmp_path, file, f'#include "core/base/hd.hpp"\n#include {include}\n')
    done = check_includes(tmp_path)
    assert done.returncode == 1
    assert done.stderr.startswith(f"{file}:2: ") and cause in done.stderr


@pytest.mark.skipif(not shutil.which("clang-tidy"), reason="scripts/lint has not installed clang-tidy yet")
def test_tidy_looks_again_at_what_a_change_reaches_and_at_what_failed(tmp_path):
    shutil.copy(ROOT / ".clang-tidy", tmp_path)
    put(tmp_path, "core/a.cpp", '#include "core/a.hpp"\n')
    put(tmp_path, "core/a.hpp", '#include "core/deep.hpp"\n')
    put(tmp_path, "core/deep.hpp", "")
    put(tmp_path, "core/b.cpp", "")
    files = ["core/a.cpp", "core/b.cpp"]
    entries = [
        {"directory": str(tmp_path), "file": f"{tmp_path}/{name}", "command": f"c++ -I{tmp_path} -c {tmp_path}/{name}"}
        for name in files
    ]
    put(tmp_path, "build/compile_commands.json", json.dumps(entries))

    def tidy():
        command = [ROOT / "scripts/tidy", "build", *files]
        env = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, check=False)
        return done.returncode, int(done.stderr.split()[1])

    assert tidy() == (0, 2)
    assert tidy() == (0, 0)
    put(tmp_path, "core/deep.hpp", "inline int* nothing() { return 0; }\n")
    assert tidy() == (1, 1)
    assert tidy() == (1, 1)
    put(tmp_path, "core/deep.hpp", "")
    put(tmp_path, ".clang-tidy", (ROOT / ".clang-tidy").read_text() + "# changed\n")
    assert tidy() == (0, 2)
