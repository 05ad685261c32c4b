#include "app/window/alignment/change_log.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace vs {
namespace {

bool has_like(const std::vector<RigChange>& changes, const RigChange& change) {
    constexpr double same_s = 1;
    return std::ranges::any_of(changes, [&](const RigChange& other) {
        return other.camera == change.camera && other.kind == change.kind &&
               std::abs(other.time_s - change.time_s) < same_s;
    });
}

}  // namespace

std::vector<RigChange> ChangeLog::take(const std::shared_ptr<const std::vector<RigChange>>& changes) {
    if (std::exchange(taken_, changes) == changes) return {};
    const std::vector<RigChange> known = std::exchange(listed_, {});
    if (!changes) return {};
    std::vector<RigChange> news;
    for (const RigChange& change : *changes) {
        if (has_like(listed_, change)) continue;
        listed_.push_back(change);
        if (!has_like(known, change)) news.push_back(change);
    }
    std::ranges::stable_sort(listed_, std::greater(), &RigChange::time_s);
    return news;
}

}  // namespace vs
