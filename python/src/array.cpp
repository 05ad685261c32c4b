#include "python/src/array.hpp"

#include <stdexcept>

namespace vs::python {

Array Array::packed(std::shared_ptr<const void> owner, void* data, Scalar type, Shape shape, int gpu) {
    Shape strides(shape.size(), bytes_of(type));
    for (std::size_t axis = shape.size(); axis > 1; --axis) strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
    return {std::move(owner), static_cast<std::uint8_t*>(data), type, std::move(shape), std::move(strides), gpu};
}

std::int64_t Array::count() const {
    std::int64_t product = 1;
    for (const std::int64_t length : shape) product *= length;
    return product;
}

bool Array::is_packed() const {
    const Shape wanted = packed(nullptr, data, type, shape).strides;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] > 1 && strides[axis] != wanted[axis]) return count() == 0;
    }
    return true;
}

bool Array::is_aligned() const {
    auto bits = reinterpret_cast<std::uintptr_t>(data);
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        bits |= shape[axis] > 1 ? static_cast<std::uintptr_t>(strides[axis]) : 0;
    return count() == 0 || bits % static_cast<unsigned>(bytes_of(type)) == 0;
}

Array Array::at(std::int64_t index) const {
    if (index < 0 || index >= shape.at(0)) throw std::out_of_range("there is no such entry in the array");
    return {
        owner, data + index * strides[0], type, {shape.begin() + 1, shape.end()}, {strides.begin() + 1, strides.end()},
        gpu};
}

}  // namespace vs::python
