// The voxel volume in memory. Voxels are stored brick by brick (8^3), and within a brick cell by cell (4^3), so
// that a stage can skip what is dark and touches contiguous memory where it is not.
#pragma once

#include "core/base/hd.hpp"

namespace vs {

inline constexpr int brick_side = 8;
inline constexpr int cell_side = 4;
inline constexpr int brick_cells = 8;
inline constexpr int cell_voxels = 64;
inline constexpr int brick_voxels = 512;
inline constexpr std::uint8_t all_cells = 0xFF;

/// The number of items in a box of this size, which may be more than an int holds.
inline std::size_t count_of(glm::ivec3 size) {
    return static_cast<std::size_t>(size.x) * static_cast<std::size_t>(size.y) * static_cast<std::size_t>(size.z);
}

/// Where the voxels are in the world. Voxel (i, j, k) spans grid coordinates i..i+1, j..j+1, k..k+1.
struct Grid {
    glm::dvec3 center{0};
    glm::ivec3 size{1};
    double voxel = 1;

    [[nodiscard]] glm::dvec3 extent() const { return glm::dvec3(size) * voxel; }
    [[nodiscard]] glm::dvec3 corner() const { return center - 0.5 * extent(); }
    [[nodiscard]] glm::dvec3 to_world(glm::dvec3 at) const { return corner() + at * voxel; }
    [[nodiscard]] glm::dvec3 to_grid(glm::dvec3 world) const { return (world - corner()) / voxel; }
    [[nodiscard]] std::size_t voxel_count() const { return count_of(size); }
    bool operator==(const Grid&) const = default;
};

VS_HD glm::ivec3 bricks_for(glm::ivec3 size) {
    return {divide_up(size.x, brick_side), divide_up(size.y, brick_side), divide_up(size.z, brick_side)};
}

/// The first voxel of a cell, relative to its brick.
VS_HD glm::ivec3 cell_corner(int cell) {
    return {(cell & 1) << 2, (cell & 2) << 1, cell & 4};
}

/// The voxel stored at `slot` of a brick, relative to that brick.
VS_HD glm::ivec3 slot_voxel(int slot) {
    return cell_corner(slot >> 6) + glm::ivec3(slot & 3, (slot >> 2) & 3, (slot >> 4) & 3);
}

VS_HD int slot_of(glm::ivec3 v) {
    return (v.x & 3) | (v.y & 3) << 2 | (v.z & 3) << 4 | (v.x & 4) << 4 | (v.y & 4) << 5 | (v.z & 4) << 6;
}

/// A view of memory that a backend allocated. Every stage keeps two promises: a cell whose bit in `lit` is clear
/// holds only zeros, and so do the voxels of a brick that overhang `size`.
struct Volume {
    glm::ivec3 size{0};
    glm::ivec3 bricks{0};
    float* values = nullptr;
    std::uint8_t* lit = nullptr;  ///< One byte a brick, one bit a cell.

    [[nodiscard]] VS_HD int brick_count() const { return bricks.x * bricks.y * bricks.z; }
    [[nodiscard]] VS_HD glm::ivec3 brick_place(int brick) const {
        const int row = brick / bricks.x;
        return {brick - row * bricks.x, row % bricks.y, row / bricks.y};
    }
    [[nodiscard]] VS_HD glm::ivec3 brick_corner(int brick) const { return brick_place(brick) * brick_side; }
    [[nodiscard]] VS_HD int brick_of(glm::ivec3 v) const {
        return ((v.z >> 3) * bricks.y + (v.y >> 3)) * bricks.x + (v.x >> 3);
    }
    [[nodiscard]] VS_HD float* brick_values(int brick) const { return row_of(values, brick_voxels, brick); }
    [[nodiscard]] VS_HD bool contains(glm::ivec3 v) const {
        return v.x >= 0 && v.y >= 0 && v.z >= 0 && v.x < size.x && v.y < size.y && v.z < size.z;
    }
    [[nodiscard]] VS_HD float& at(glm::ivec3 v) const { return brick_values(brick_of(v))[slot_of(v)]; }
};

}  // namespace vs
