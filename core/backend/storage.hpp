// Owners of the memory behind a Volume and a MotionMap.
#pragma once

#include "core/backend/backend.hpp"
#include "core/geometry/volume.hpp"
#include "core/stages/motion.hpp"

namespace vs {

/// "1.5 GB".
std::string describe_bytes(std::size_t bytes);

class VolumeStore {
public:
    VolumeStore() = default;
    VolumeStore(Backend& backend, glm::ivec3 size);

    [[nodiscard]] const Volume& volume() const { return volume_; }
    [[nodiscard]] bool empty() const { return !values_.memory; }
    [[nodiscard]] static std::size_t bytes_for(glm::ivec3 size);

private:
    Buffer values_, lit_;
    Volume volume_;
};

class MotionStore {
public:
    MotionStore() = default;
    MotionStore(Backend& backend, glm::ivec2 size);

    [[nodiscard]] const MotionMap& map() const { return map_; }
    /// Including the padding of the rows and of the last row of tiles.
    [[nodiscard]] std::size_t pixel_count() const { return pixels_.bytes; }

private:
    Buffer pixels_, tiles_, sums_, bands_;
    MotionMap map_;
};

}  // namespace vs
