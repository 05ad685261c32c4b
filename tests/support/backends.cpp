#include "tests/support/backends.hpp"

#include <cstdlib>

#include "core/base/error.hpp"
#include "cpu/backend.hpp"
#include "cuda/backend.hpp"

namespace vs::test {

void lacks_gpu(const std::string& reason) {
    const char* required = std::getenv("VOXELSCOPE_REQUIRE_GPU");
    if (required != nullptr && std::string(required) == "1") FAIL() << "a GPU is required, but " << reason;
    GTEST_SKIP() << "needs a GPU: " << reason;
}

std::unique_ptr<Backend> backend_named(const std::string& name) {
    if (name == "cpu") return cpu::make_backend();
    try {
        return cuda::make_backend(0);
    } catch (const Error& error) {
        lacks_gpu(error.what());
        return nullptr;
    }
}

}  // namespace vs::test
