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


needs_tidy = pytest.mark.skipif(not shutil.which("clang-tidy"), reason="scripts/lint has not installed clang-tidy yet")


def tidy(root):
    files = sorted(str(file.relative_to(root)) for file in root.glob("core/*.cpp"))
    entries = [
        {"directory": str(root), "file": f"{root}/{name}", "command": f"c++ -I{root} -c {root}/{name}"}
        for name in files
    ]
    put(root, "build/compile_commands.json", json.dumps(entries))
    command = [ROOT / "scripts/tidy", "build", *files]
    env = os.environ | {"XDG_CACHE_HOME": str(root / "cache")}
    return subprocess.run(command, cwd=root, env=env, capture_output=True, text=True, check=False)


def status_and_count(done):
    return done.returncode, int(done.stderr.split()[1])


@needs_tidy
def test_tidy_looks_again_at_what_a_change_reaches_and_at_what_failed(tmp_path):
    shutil.copy(ROOT / ".clang-tidy", tmp_path)
    put(tmp_path, "core/a.cpp", '#include "core/a.hpp"\n')
    put(tmp_path, "core/a.hpp", '#include "core/deep.hpp"\n')
    put(tmp_path, "core/deep.hpp", "")
    put(tmp_path, "core/b.cpp", "")
    assert status_and_count(tidy(tmp_path)) == (0, 2)
    assert status_and_count(tidy(tmp_path)) == (0, 0)
    put(tmp_path, "core/deep.hpp", "inline int* nothing() { return 0; }\n")
    assert status_and_count(tidy(tmp_path)) == (1, 1)
    assert status_and_count(tidy(tmp_path)) == (1, 1)
    put(tmp_path, "core/deep.hpp", "")
    put(tmp_path, ".clang-tidy", (ROOT / ".clang-tidy").read_text() + "# changed\n")
    assert status_and_count(tidy(tmp_path)) == (0, 2)


@needs_tidy
@pytest.mark.parametrize(
    ("code", "check"),
    [
        ("int* nothing() { return 0; }", "modernize-use-nullptr"),
        ("int crash() { int* p = nullptr; return *p; }", "clang-analyzer-core.NullDereference"),
        ("namespace n { int f(); }\nusing n::f;", "misc-unused-using-decls"),
        ("namespace n {}\nnamespace m = n;", "misc-unused-alias-decls"),
    ],
)
def test_tidy_finds_a_fault_in_one_of_many_sources(tmp_path, code, check):
    shutil.copy(ROOT / ".clang-tidy", tmp_path)
    for number in range(30):
        put(tmp_path, f"core/{number}.cpp", f"namespace {{\nint own_{number % 15} = 0;\n}}  // namespace\n")
    put(tmp_path, "core/17.cpp", code + "\n")
    done = tidy(tmp_path)
    assert status_and_count(done) == (1, 30)
    assert "core/17.cpp:" in done.stdout and check in done.stdout
    assert status_and_count(tidy(tmp_path)) == (1, 1)
