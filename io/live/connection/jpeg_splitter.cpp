#include "io/live/connection/jpeg_splitter.hpp"

#include <algorithm>

#include "core/base/error.hpp"

namespace vs {
namespace {

constexpr std::uint8_t prefix = 0xFF, picture_start = 0xD8, picture_end = 0xD9;

/// The others are escapes and restarts within the coded data, padding, or not in use.
bool has_length(std::uint8_t marker) {
    return marker >= 0xC0 && marker != prefix && (marker < 0xD0 || marker > picture_end);
}

}  // namespace

void JpegSplitter::add(std::span<const std::uint8_t> bytes) {
    const std::size_t used = is_in_picture_ ? start_ : at_;
    bytes_.erase(bytes_.begin(), bytes_.begin() + static_cast<std::ptrdiff_t>(used));
    at_ -= used;
    start_ = 0;
    if (bytes_.size() > most_bytes) throw Error("it sends a picture of more than {} MiB", most_bytes >> 20U);
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
}

std::span<const std::uint8_t> JpegSplitter::next() {
    const std::span<const std::uint8_t> all = bytes_;
    while (at_ < all.size()) {
        at_ = static_cast<std::size_t>(std::ranges::find(all.subspan(at_), prefix) - all.begin());
        if (at_ + 2 > all.size()) break;
        const std::uint8_t marker = all[at_ + 1];
        if (is_in_picture_ && (marker == picture_end || marker == picture_start)) {
            // One that was cut short ends where the next starts, and is the decoder's to judge.
            at_ += marker == picture_end ? 2 : 0;
            is_in_picture_ = false;
            return all.subspan(start_, at_ - start_);
        }
        if (is_in_picture_ && has_length(marker)) {
            // Such a segment may hold anything, even a whole thumbnail.
            if (at_ + 4 > all.size()) break;
            at_ += 2 + 256U * all[at_ + 2] + all[at_ + 3];
            continue;
        }
        if (marker == picture_start) {
            is_in_picture_ = true;
            start_ = at_;
        }
        ++at_;
    }
    return {};
}

}  // namespace vs
