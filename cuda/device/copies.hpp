// Launches of the kernels that move data. Pointers are to the device.
#pragma once

#include "core/backend/inlet.hpp"
#include "cuda/device/runtime.hpp"

namespace vs::cuda {

/// Both are aligned to 16 bytes, and may be pinned memory.
void copy_bytes(Queue queue, const void* from, void* to, std::size_t bytes);
void unpack(Queue queue, const DecodedPicture& picture, const Planes& to);
void fingerprint(Queue queue, const Planes& planes, std::uint64_t* sum);

}  // namespace vs::cuda
