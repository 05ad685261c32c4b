// A volume as a plain array on the host, and copies between that and a backend's bricks.
#pragma once

#include <vector>

#include "core/backend/backend.hpp"
#include "core/geometry/volume.hpp"

namespace vs::bench {

/// x runs fastest.
VS_HD std::size_t dense_index(glm::ivec3 size, glm::ivec3 voxel) {
    return static_cast<std::size_t>(voxel.z * size.y + voxel.y) * static_cast<std::size_t>(size.x) +
           static_cast<std::size_t>(voxel.x);
}

VS_HD bool within(glm::ivec3 size, glm::ivec3 voxel) {
    return voxel.x >= 0 && voxel.y >= 0 && voxel.z >= 0 && voxel.x < size.x && voxel.y < size.y && voxel.z < size.z;
}

template <class Visit>
void for_each_voxel(glm::ivec3 size, const Visit& visit) {
    for (int z = 0; z < size.z; ++z) {
        for (int y = 0; y < size.y; ++y) {
            for (int x = 0; x < size.x; ++x) visit(glm::ivec3(x, y, z));
        }
    }
}

struct Dense {
    glm::ivec3 size;
    std::vector<float> values;

    explicit Dense(glm::ivec3 voxels) : size(voxels), values(Grid{.size = voxels}.voxel_count()) {}
    [[nodiscard]] float& at(glm::ivec3 voxel) { return values[dense_index(size, voxel)]; }
    [[nodiscard]] float at(glm::ivec3 voxel) const { return values[dense_index(size, voxel)]; }
};

template <class Item>
std::vector<Item> download(Backend& backend, const Item* from, int count) {
    std::vector<Item> items(static_cast<std::size_t>(count));
    backend.download(from, std::as_writable_bytes(std::span(items)));
    return items;
}

/// Throws an Error if a dark cell or a voxel past the volume's edge holds anything but zero.
Dense read_volume(Backend& backend, const Volume& volume);

/// A copy of a Dense that a backend's kernels can read and write.
class PlacedVolume {
public:
    PlacedVolume(Backend& backend, const Dense& dense);
    [[nodiscard]] const Volume& volume() const { return volume_; }

private:
    std::vector<float> values_;
    std::vector<std::uint8_t> lit_;
    Buffer values_store_, lit_store_;
    Volume volume_;
};

/// The sum of the differences over the sum of `expected`. NaN if either holds one.
double relative_l1(std::span<const float> found, std::span<const float> expected);

}  // namespace vs::bench
