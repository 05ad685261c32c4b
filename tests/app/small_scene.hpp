#pragma once

#include <gtest/gtest.h>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

#include "core/base/files.hpp"
#include "tests/support/places.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {

/// A scene on disk: two cameras see a ball at (2.25, -1.25, 1.25), which is voxel [16][7][10]. The ball has grey
/// level 100 on black, and is the same in all 6 frames, which are 0.1 s apart.
class SmallScene : public testing::Test {
protected:
    SmallScene();
    /// Now a smaller ball flies straight and level for 20 frames. It is not seen before `first_frame`.
    void let_the_ball_fly(int first_frame = 0);
    static glm::dvec3 flying_ball_at(double time_s);
    /// Replaces the first `from` in the scene file, and returns "scene.toml:LINE" for it.
    std::string edit(const std::string& from, const std::string& to);

    Scratch folder;
    Path scene = folder / "scene.toml";
};

std::string contents_of(const Path& file);
/// It exited with `status`, and said each of `words`: on standard output after success, else on standard error.
testing::AssertionResult ends(const Outcome& outcome, int status, const Words& words = {});

}  // namespace vs::test
