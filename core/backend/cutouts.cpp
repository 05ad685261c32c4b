#include "core/backend/cutouts.hpp"

#include <algorithm>
#include <stdexcept>
#include <tuple>

#include "core/stages/inspect.hpp"

namespace vs {
namespace {

RowsCopy copy_for(const Planes& planes, Excerpt excerpt) {
    const std::uint8_t* row = row_of(planes.luma, planes.luma_pitch, excerpt.corner.y);
    return {row_of(row, planes.sample_bytes, excerpt.corner.x), planes.luma_pitch, excerpt.size.x * planes.sample_bytes,
            excerpt.size.y};
}

auto key_of(const RowsCopy& copy) {
    return std::tuple(reinterpret_cast<std::uintptr_t>(copy.first), copy.row_bytes, copy.rows);
}

}  // namespace

void Cutouts::clear() {
    copies_.clear();
    bytes_ = nullptr;
}

void Cutouts::order(const Frame& frame, Excerpt excerpt) {
    if (frame.on_device) copies_.push_back(copy_for(frame.planes, excerpt));
}

void Cutouts::fetch(Backend& backend) {
    if (copies_.empty()) return;
    std::ranges::sort(copies_, {}, key_of);
    const auto is_same = [](const RowsCopy& a, const RowsCopy& b) { return key_of(a) == key_of(b); };
    copies_.erase(std::unique(copies_.begin(), copies_.end(), is_same), copies_.end());
    std::uint32_t size = 0;
    for (RowsCopy& copy : copies_) {
        copy.offset = size;
        size += static_cast<std::uint32_t>(round_up(copy.row_bytes * copy.rows, 4));
    }
    bytes_ = backend.inspect().gather(copies_, size, room_);
}

Planes Cutouts::of(const Frame& frame, Excerpt excerpt) const {
    const RowsCopy wanted = copy_for(frame.planes, excerpt);
    Planes planes{excerpt.size, frame.planes.sample_bytes, wanted.first, wanted.pitch};
    planes.levels = frame.planes.levels;
    if (!frame.on_device) return planes;
    const auto copy = std::ranges::lower_bound(copies_, key_of(wanted), {}, key_of);
    if (bytes_ == nullptr || copy == copies_.end() || key_of(*copy) != key_of(wanted))
        throw std::logic_error("that part of the frame was not fetched");
    planes.luma = bytes_ + copy->offset;
    planes.luma_pitch = copy->row_bytes;
    return planes;
}

}  // namespace vs
