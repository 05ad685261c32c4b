#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include <glm/common.hpp>

#include "core/base/hd.hpp"

namespace vs {

/// Finds the items near a pixel. It has about a cell for each item, over the part of the picture that they cover.
class PixelGrid {
public:
    void reserve(std::size_t count) {
        entries_.reserve(count);
        ends_.reserve(3 * count + 2);
    }

    void clear() { entries_.clear(); }
    /// `pixel_of` takes an index below `count`.
    template <class PixelOf>
    void build(std::size_t count, const PixelOf& pixel_of) {
        entries_.resize(count);
        if (count == 0) return;
        low_ = glm::vec2(INFINITY);
        glm::vec2 high(-INFINITY);
        for (std::size_t index = 0; index < count; ++index) {
            low_ = glm::min(low_, pixel_of(index));
            high = glm::max(high, pixel_of(index));
        }
        const glm::vec2 extent = high - low_ + 1.0F;
        const auto items = static_cast<float>(count);
        scale_ = 1 / std::max({std::sqrt(extent.x * extent.y / items), extent.x / items, extent.y / items});
        last_ = glm::ivec2(extent * scale_);
        ends_.assign(static_cast<std::size_t>(last_.x + 1) * static_cast<std::size_t>(last_.y + 1) + 1, 0);
        for (std::size_t index = 0; index < count; ++index) ++ends_[number_of(cell_of(pixel_of(index)))];
        std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
        for (std::size_t index = count; index-- > 0;)
            entries_[--ends_[number_of(cell_of(pixel_of(index)))]] = {pixel_of(index), static_cast<int>(index)};
    }

    /// Calls `visit(index, pixel)` for each item from `low` to `high`, and for some around that.
    template <class Visit>
    void visit_cells(glm::vec2 low, glm::vec2 high, const Visit& visit) const {
        if (entries_.empty()) return;
        const glm::ivec2 first = cell_of(low);
        const glm::ivec2 last = cell_of(high);
        for (int y = first.y; y <= last.y; ++y) {
            const std::uint32_t end = ends_[number_of({last.x, y}) + 1];
            for (std::uint32_t place = ends_[number_of({first.x, y})]; place < end; ++place)
                visit(entries_[place].index, entries_[place].pixel);
        }
    }

    /// Calls `visit(index, offset)` for each item within `reach` of `pixel`. The offset leads from there to the item.
    template <class Visit>
    void visit(glm::vec2 pixel, float reach, const Visit& visit) const {
        if (!(reach >= 0) || !std::isfinite(pixel.x + pixel.y)) return;
        visit_cells(pixel - reach, pixel + reach, [&](int index, glm::vec2 at) {
            const glm::vec2 offset = at - pixel;
            if (offset.x * offset.x + offset.y * offset.y <= reach * reach) visit(index, offset);
        });
    }

    /// The squared distance from an item to the nearest other one. Beyond `reach`, it may be too large.
    [[nodiscard]] float clearance2(int index, glm::vec2 pixel, float reach) const {
        float least = INFINITY;
        visit_cells(pixel - reach, pixel + reach, [&](int other, glm::vec2 at) {
            const float distance2 = square(at.x - pixel.x) + square(at.y - pixel.y);
            least = lesser(least, other != index ? distance2 : INFINITY);
        });
        return least;
    }

    /// Items a square pixel: in the cells around `pixel`, and never less than over a picture of `size`.
    [[nodiscard]] float density(glm::vec2 pixel, glm::ivec2 size) const {
        const float overall = (static_cast<float>(entries_.size()) + 1) / static_cast<float>(size.x * size.y);
        constexpr std::size_t fewest = 30;
        if (entries_.size() < fewest) return overall;
        const glm::ivec2 middle = cell_of(pixel);
        const glm::ivec2 low = glm::max(middle - 1, 0);
        const glm::ivec2 high = glm::min(middle + 1, last_);
        std::uint32_t count = 0;
        for (int y = low.y; y <= high.y; ++y) count += ends_[number_of({high.x, y}) + 1] - ends_[number_of({low.x, y})];
        return std::max(overall, static_cast<float>(count) * square(scale_) / 9);
    }

private:
    struct Entry {
        glm::vec2 pixel;
        int index;
    };

    [[nodiscard]] glm::ivec2 cell_of(glm::vec2 pixel) const {
        const glm::vec2 at = (pixel - low_) * scale_;
        return {clamped(at.x, 0.0F, static_cast<float>(last_.x)), clamped(at.y, 0.0F, static_cast<float>(last_.y))};
    }
    [[nodiscard]] std::size_t number_of(glm::ivec2 cell) const {
        return static_cast<std::size_t>(cell.y) * static_cast<std::size_t>(last_.x + 1) +
               static_cast<std::size_t>(cell.x);
    }

    std::vector<Entry> entries_;       ///< Cell by cell.
    std::vector<std::uint32_t> ends_;  ///< Where each cell starts, and so where the one before it ends.
    glm::vec2 low_{0};
    glm::ivec2 last_{0};
    float scale_ = 1;
};

/// Tells at once where no item is near, which is nearly everywhere.
class PixelSieve {
public:
    void reset(glm::ivec2 size, float reach) {
        constexpr float most_cells = 512;
        reach_ = reach;
        scale_ = 1 / std::max(2 * reach, static_cast<float>(std::max(size.x, size.y)) / most_cells);
        last_ = glm::vec2(size) * scale_;
        pitch_ = static_cast<std::size_t>(last_.x) / word_bits + 1;
        words_.assign(pitch_ * (static_cast<std::size_t>(last_.y) + 1), 0);
    }
    void add(glm::vec2 pixel) {
        for (const glm::vec2 corner : {glm::vec2(-1, -1), {1, -1}, {-1, 1}, {1, 1}}) {
            const std::size_t bit = bit_of(pixel + corner * reach_);
            words_[bit / word_bits] |= std::uint64_t{1} << bit % word_bits;
        }
    }
    [[nodiscard]] bool may_hold(glm::vec2 pixel, float reach) const {
        const std::size_t bit = bit_of(pixel);
        return reach > reach_ || (words_[bit / word_bits] >> bit % word_bits & 1U) != 0;
    }

private:
    static constexpr std::size_t word_bits = 64;

    [[nodiscard]] std::size_t bit_of(glm::vec2 pixel) const {
        return static_cast<std::size_t>(static_cast<int>(clamped(pixel.y * scale_, 0.0F, last_.y))) * pitch_ *
                   word_bits +
               static_cast<std::size_t>(static_cast<int>(clamped(pixel.x * scale_, 0.0F, last_.x)));
    }

    std::vector<std::uint64_t> words_;
    std::size_t pitch_ = 0;
    glm::vec2 last_{0};
    float reach_ = 0, scale_ = 1;
};

}  // namespace vs
