#pragma once

#include <memory>
#include <string>

#include <gtest/gtest.h>

#include "core/backend/backend.hpp"

namespace vs::test {

/// Marks the running test as skipped, or as failed under VOXELSCOPE_REQUIRE_GPU=1. The caller then returns.
void lacks_gpu(const std::string& reason);

/// `name` is "cpu" or "cuda". Without a GPU, calls lacks_gpu() and returns null.
std::unique_ptr<Backend> backend_named(const std::string& name);

/// A test that runs on each backend. Instantiate it with VS_ON_EACH_BACKEND.
class OnEachBackend : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override { backend_ = backend_named(GetParam()); }
    Backend& backend() { return *backend_; }

private:
    std::unique_ptr<Backend> backend_;
};

}  // namespace vs::test

#define VS_ON_EACH_BACKEND(suite)                                            \
    INSTANTIATE_TEST_SUITE_P(Backend, suite, testing::Values("cpu", "cuda"), \
                             [](const auto& instance) { return instance.param; })
