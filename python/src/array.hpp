// Arrays as Python's libraries lend them, and as results go back.
#pragma once

#include <memory>
#include <vector>

#include "core/stages/fusion.hpp"

namespace vs::python {

inline constexpr int host = -1;

using Shape = std::vector<std::int64_t>;

/// A strided view, which keeps its memory alive.
struct Array {
    std::shared_ptr<const void> owner;
    std::uint8_t* data = nullptr;
    Scalar type = Scalar::u8;
    Shape shape;
    Shape strides;   ///< In bytes. They may be negative or 0.
    int gpu = host;  ///< The CUDA device that it is on.

    /// Row after row, without gaps.
    static Array packed(std::shared_ptr<const void> owner, void* data, Scalar type, Shape shape, int gpu = host);
    /// Takes over `items`, as numbers of `type`.
    template <class Items>
    static Array of(Items items, Scalar type, const Shape& shape) {
        const auto owner = std::make_shared<Items>(std::move(items));
        return packed(owner, owner->data(), type, shape);
    }
    /// The bytes of `items`, for NumPy to view as records.
    template <class Items>
    static Array of_records(Items items) {
        const auto bytes = static_cast<std::int64_t>(items.size() * sizeof(items[0]));
        return of(std::move(items), Scalar::u8, {bytes});
    }

    [[nodiscard]] std::int64_t count() const;
    [[nodiscard]] std::size_t packed_bytes() const { return static_cast<std::size_t>(count() * bytes_of(type)); }
    [[nodiscard]] bool is_packed() const;
    /// Whether every element lies at a multiple of its size.
    [[nodiscard]] bool is_aligned() const;
    /// One entry along the first axis.
    [[nodiscard]] Array at(std::int64_t index) const;
    /// Width and height, of an array that is indexed [y][x].
    [[nodiscard]] glm::ivec2 picture_size() const { return {shape.at(1), shape.at(0)}; }
};

}  // namespace vs::python
