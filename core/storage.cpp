#include "core/storage.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace vs {
namespace {

std::size_t count_of(glm::ivec3 size) {
    return Grid{.size = size}.voxel_count();
}

}  // namespace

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

void read_slices(Backend& backend, const Volume& volume, const std::function<void(std::span<const float>)>& take) {
    std::vector<std::uint8_t> lit(count_of(volume.bricks));
    backend.download(volume.lit, std::as_writable_bytes(std::span(lit)));

    // One wall of bricks at a time, so that a large volume needs no second copy.
    const glm::ivec3 wall_size(brick_side, volume.size.y, volume.size.z);
    std::vector<float> values(count_of(bricks_for(wall_size)) * brick_voxels);
    const Volume wall{wall_size, bricks_for(wall_size), values.data(), nullptr};
    std::vector<float> slice(count_of({1, volume.size.y, volume.size.z}));
    for (int x = 0; x < volume.size.x; ++x) {
        for (int index = 0; x % brick_side == 0 && index < wall.brick_count(); ++index) {
            const int brick = index * volume.bricks.x + x / brick_side;
            const std::span<float> to(wall.brick_values(index), brick_voxels);
            if (lit[static_cast<std::size_t>(brick)] != 0) {
                backend.download(volume.brick_values(brick), std::as_writable_bytes(to));
            } else {
                std::fill(to.begin(), to.end(), 0.0F);
            }
        }
        auto out = slice.begin();
        for (int y = 0; y < volume.size.y; ++y) {
            for (int z = 0; z < volume.size.z; ++z) *out++ = wall.at({x % brick_side, y, z});
        }
        take(slice);
    }
}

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
