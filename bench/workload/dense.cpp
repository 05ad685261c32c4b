#include "bench/workload/dense.hpp"

#include "core/base/error.hpp"

namespace vs::bench {
namespace {

/// A backend takes data only as pictures. Rows of a multiple of 128 bytes stay contiguous in its copy.
template <class Item>
Item* upload_rows(Backend& backend, std::vector<Item>& items, int row_bytes, int rows, Buffer& store) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(items.data());
    backend.upload({.size = {row_bytes, rows}, .luma = bytes, .luma_pitch = row_bytes}, store);
    return store.memory ? store.as<Item>() : items.data();
}

}  // namespace

Dense read_volume(Backend& backend, const Volume& volume) {
    const std::vector<std::uint8_t> lit = download(backend, volume.lit, volume.brick_count());
    const int layer_bricks = volume.bricks.x * volume.bricks.y;
    Dense dense(volume.size);
    for (int first = 0; first < volume.brick_count(); first += layer_bricks) {
        const std::vector<float> layer = download(backend, volume.brick_values(first), layer_bricks * brick_voxels);
        auto value = layer.begin();
        for (int brick = first; brick < first + layer_bricks; ++brick) {
            const glm::ivec3 corner = volume.brick_corner(brick);
            for (int slot = 0; slot < brick_voxels; ++slot, ++value) {
                if (*value == 0) continue;
                const glm::ivec3 voxel = corner + slot_voxel(slot);
                if (!volume.contains(voxel) || (lit[static_cast<std::size_t>(brick)] >> slot / cell_voxels & 1) == 0) {
                    throw Error("voxel ({}, {}, {}) is marked dark but holds {}", voxel.x, voxel.y, voxel.z, *value);
                }
                dense.at(voxel) = *value;
            }
        }
    }
    return dense;
}

PlacedVolume::PlacedVolume(Backend& backend, const Dense& dense) : volume_{dense.size, bricks_for(dense.size)} {
    const int bricks = volume_.brick_count();
    lit_.resize(static_cast<std::size_t>(bricks));
    values_.resize(lit_.size() * brick_voxels);
    volume_.values = values_.data();
    volume_.lit = lit_.data();
    for_each_voxel(dense.size, [&](glm::ivec3 voxel) {
        if (dense.at(voxel) == 0) return;
        volume_.at(voxel) = dense.at(voxel);
        volume_.lit[volume_.brick_of(voxel)] |= static_cast<std::uint8_t>(1 << slot_of(voxel) / cell_voxels);
    });
    volume_.values = upload_rows(backend, values_, brick_voxels * sizeof(float), bricks, values_store_);
    volume_.lit = upload_rows(backend, lit_, bricks, 1, lit_store_);
}

double relative_l1(std::span<const float> found, std::span<const float> expected) {
    double difference = 0;
    double total = 0;
    for (std::size_t index = 0; index < expected.size(); ++index) {
        difference += std::abs(found[index] - expected[index]);
        total += std::abs(expected[index]);
    }
    return difference == 0 ? 0 : difference / total;
}

}  // namespace vs::bench
