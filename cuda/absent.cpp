// Stands in for the backend in a build without the CUDA Toolkit.
#include "core/base/error.hpp"
#include "cuda/backend.hpp"

namespace vs::cuda {

std::vector<DeviceInfo> list_devices() {
    throw Error("this program was built without the CUDA Toolkit");
}

std::unique_ptr<Backend> make_backend(int /*device*/) {
    throw Error("this program was built without the CUDA Toolkit");
}

}  // namespace vs::cuda
