#include "engine/nodes/steering.hpp"

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"

namespace vs::node {
namespace {

/// A slider or a brush changes the rule at every moment.
constexpr double least_period_s = 0.3;
/// A large mask may take long on a thin link, where sending it again would only make that worse.
constexpr double first_pause_s = 2, longest_pause_s = 60;

}  // namespace

void Steering::want(const Rule& rule, std::shared_ptr<const MaskPicture> mask, bool insists) {
    const std::scoped_lock lock(mutex_);
    new_wish_ = {rule, std::move(mask), insists};
}

void Steering::adopt(Wish wish, std::vector<std::string>& news) {
    wish.rule.centre = centre_;
    if (wish_ && wish.mask == wish_->mask) {
        wish.rule.mask_size = wish_->rule.mask_size;
        wish.rule.mask_bits = wish_->rule.mask_bits;
    } else if (wish.mask) {
        try {
            wish.rule.set_mask(*wish.mask);
        } catch (const Error& error) {
            news.push_back(fmt::format("{}, so its node sends the masked spots too", error.what()));
        }
    }
    const std::uint32_t digest = wish.rule.digest();
    if (std::exchange(digest_, digest) != digest)
        pause_s_ = 0;
    else if (wish_)
        wish.insists = wish_->insists;
    wish_ = std::move(wish);
}

std::optional<Rule> Steering::due(const std::optional<Answer>& answer, double now_s, std::vector<std::string>& news) {
    std::unique_lock lock(mutex_);
    std::optional<Wish> wish = now_s >= adopted_s_ + least_period_s ? std::exchange(new_wish_, {}) : std::nullopt;
    lock.unlock();
    try {
        if (wish) {
            adopted_s_ = now_s;
            adopt(std::move(*wish), news);
        }
    } catch (const Error& error) {
        news.push_back(fmt::format("its node cannot be given its settings, as {}", error.what()));
    }
    if (!wish_ || !answer) return std::nullopt;
    if (std::exchange(node_, answer->node) != answer->node) pause_s_ = 0;

    const bool is_in_force = answer->rule == digest_;
    const bool is_overruled =
        !is_in_force && !wish_->insists && answer->steered_by != 0 && answer->steered_by != centre_;
    if (std::exchange(is_overruled_, is_overruled) != is_overruled && is_overruled)
        news.emplace_back("its node has the threshold and the mask of another run, for as long as that lasts");
    if (is_in_force) {
        wish_->insists = false;
        pause_s_ = 0;
    }
    if (is_in_force || is_overruled || now_s < sent_s_ + pause_s_) return std::nullopt;
    sent_s_ = now_s;
    pause_s_ = std::clamp(2 * pause_s_, first_pause_s, longest_pause_s);
    return wish_->rule;
}

}  // namespace vs::node
