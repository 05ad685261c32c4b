#pragma once

#include <cstdint>
#include <vector>

#include "core/base/hd.hpp"

namespace vs {

/// Puts a crowd's indices in order of a number that is not negative: the highest first, and of equals the lowest index.
class Ranking {
public:
    void clear() { keys_.clear(); }
    void reserve(std::size_t count) { keys_.reserve(count); }
    void add(std::uint32_t index, float value) { keys_.push_back(std::uint64_t{~bits_of(value)} << 32U | index); }
    [[nodiscard]] bool empty() const { return keys_.empty(); }

    /// Calls `visit(index)` for each, in that order.
    template <class Visit>
    void visit(const Visit& visit) {
        sort();
        for (const std::uint64_t key : keys_) visit(static_cast<std::uint32_t>(key));
    }

private:
    void sort();

    std::vector<std::uint64_t> keys_;
};

}  // namespace vs
