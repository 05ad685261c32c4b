#include <algorithm>

#include "io/volume/volume_file.hpp"

namespace vs {
namespace {

/// Calls `visit(first, at, count, step)` for each part of a row of the slice that lies in one brick: the voxels from
/// `first` on along `step`, whose values are at `at` in the slice.
template <class Visit>
void for_each_run(glm::ivec3 size, HostVolume::Across axis, int index, const Visit& visit) {
    const bool is_x = axis == HostVolume::Across::x;
    const int length = is_x ? size.z : size.x;
    for (int y = 0; y < size.y; ++y) {
        for (int start = 0; start < length; start += brick_side) {
            visit(is_x ? glm::ivec3(index, y, start) : glm::ivec3(start, y, index), y * length + start,
                  std::min(brick_side, length - start), is_x ? glm::ivec3(0, 0, 1) : glm::ivec3(1, 0, 0));
        }
    }
}

}  // namespace

HostVolume::HostVolume(glm::ivec3 size)
    : layout_{size, bricks_for(size)}, bricks_(static_cast<std::size_t>(layout_.brick_count())) {}

HostVolume::HostVolume(Backend& backend, const Volume& volume) : HostVolume(volume.size) {
    std::vector<std::uint8_t> lit(bricks_.size());
    backend.download(volume.lit, std::as_writable_bytes(std::span(lit)));
    // A row of bricks at a time, as each download waits for the GPU.
    std::vector<Brick> row(static_cast<std::size_t>(volume.bricks.x));
    for (std::size_t first = 0; first < lit.size(); first += row.size()) {
        if (std::ranges::count(std::span(lit).subspan(first, row.size()), 0) == std::ssize(row)) continue;
        backend.download(volume.brick_values(static_cast<int>(first)), std::as_writable_bytes(std::span(row)));
        for (std::size_t index = 0; index < row.size(); ++index) {
            if (lit[first + index] != 0) bricks_[first + index] = std::make_unique<Brick>(row[index]);
        }
    }
}

std::size_t HostVolume::slice_voxels(Across axis) const {
    return Grid{.size = size()}.voxel_count() / static_cast<std::size_t>(slice_count(axis));
}

void HostVolume::set_slice(Across axis, int index, std::span<const float> values) {
    for_each_run(size(), axis, index, [&](glm::ivec3 first, int at, int count, glm::ivec3 step) {
        const float* run = values.data() + at;
        std::uint32_t bits = 0;
        for (int along = 0; along < count; ++along) bits |= bits_of(run[along]);
        if (bits == 0) return;
        std::unique_ptr<Brick>& brick = bricks_[static_cast<std::size_t>(layout_.brick_of(first))];
        if (!brick) brick = std::make_unique<Brick>();
        for (int along = 0; along < count; ++along)
            (*brick)[static_cast<std::size_t>(slot_of(first + along * step))] = run[along];
    });
}

void HostVolume::get_slice(Across axis, int index, std::span<float> values) const {
    std::ranges::fill(values, 0.0F);
    for_each_run(size(), axis, index, [&](glm::ivec3 first, int at, int count, glm::ivec3 step) {
        const Brick* brick = bricks_[static_cast<std::size_t>(layout_.brick_of(first))].get();
        float* run = values.data() + at;
        for (int along = 0; brick != nullptr && along < count; ++along)
            run[along] = (*brick)[static_cast<std::size_t>(slot_of(first + along * step))];
    });
}

}  // namespace vs
