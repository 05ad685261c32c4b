#include "core/backend/storage.hpp"

#include <algorithm>

#include "core/base/error.hpp"

namespace vs {

std::string describe_bytes(std::size_t bytes) {
    const auto amount = static_cast<double>(bytes);
    return amount < 1e9 ? fmt::format("{:.0f} MB", amount / 1e6) : fmt::format("{:.1f} GB", amount / 1e9);
}

std::size_t VolumeStore::bytes_for(glm::ivec3 size) {
    return count_of(bricks_for(size)) * brick_voxels * sizeof(float);
}

VolumeStore::VolumeStore(Backend& backend, glm::ivec3 size)
    : values_(backend.allocate(bytes_for(size))),
      lit_(backend.allocate((count_of(bricks_for(size)) + 3) / 4 * 4)),  // a GPU sets bits a word at a time
      volume_{size, bricks_for(size), values_.as<float>(), lit_.as<std::uint8_t>()} {}

MotionStore::MotionStore(Backend& backend, glm::ivec2 size) {
    map_.size = size;
    map_.tile_count = {divide_up(size.x, tile_side), divide_up(size.y, tile_side)};
    map_.tile_pitch = round_up(map_.tile_count.x + 1, 8);
    const auto rows_of = [&](int rows, int entry_bytes) {
        return backend.allocate(count_of({map_.tile_pitch, rows, entry_bytes}));
    };
    pixels_ = rows_of(map_.tile_count.y, tile_side * tile_side);
    tiles_ = rows_of(map_.tile_count.y, sizeof(std::uint16_t));
    sums_ = rows_of(map_.tile_count.y + 1, sizeof(std::uint32_t));
    bands_ = rows_of(map_.band_count(), sizeof(std::uint32_t));
    map_.pixels = pixels_.as<std::uint8_t>();
    map_.tiles = tiles_.as<std::uint16_t>();
    map_.sums = sums_.as<std::uint32_t>();
    map_.bands = bands_.as<std::uint32_t>();
}

}  // namespace vs
