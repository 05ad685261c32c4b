// The CUDA backend. These functions exist in every build; without the toolkit they report that it was missing.
#pragma once

#include <vector>

#include "core/backend/backend.hpp"

namespace vs::cuda {

struct DeviceInfo {
    std::string name;
    DeviceUuid uuid{};
    std::size_t memory_bytes = 0;
    int major = 0, minor = 0;
};

/// At least one device. Throws an Error that says why if there is none.
std::vector<DeviceInfo> list_devices();
std::unique_ptr<Backend> make_backend(int device);

}  // namespace vs::cuda
