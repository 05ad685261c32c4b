#include "engine/stages/sight/switch_guard.hpp"

#include <algorithm>
#include <cmath>

namespace vs {
namespace {

/// The first few frames are surveyed, as some may be copies, and then one in so many.
constexpr std::uint64_t first_surveys = 4, survey_period = 64;
/// As long as a background's.
constexpr int memory_frames = 32;
/// Fewer changed pixels than this share are no burst. More than the second are one, whatever was usual.
constexpr double harmless_share = 1e-4, flood_share = 0.05;
/// A thing that comes into view may cover half of it.
constexpr double most_share = 0.6;

/// The `background` model allows for a smaller change of gain by itself.
bool is_far(float level, float other) {
    return std::abs(level - other) > std::max(0.15F * std::min(level, other), 4.0F);
}

/// Whether most cells pass the test. Those that stay black or white, as the corners of a fisheye do, have no say.
template <class Test>
bool is_most(const Glance& glance, const Test& passes) {
    std::size_t passing = 0;
    std::size_t voters = 0;
    for (std::size_t cell = 0; cell < glance.cells; ++cell) {
        const bool is_clipped = (glance.level[cell] < 8 || glance.level[cell] > 250) &&
                                std::abs(glance.shift[cell]) < 0.5F && glance.spread[cell] < 0.5F;
        voters += is_clipped ? 0 : 1;
        passing += !is_clipped && passes(cell) ? 1 : 0;
    }
    return static_cast<double>(passing) >= most_share * static_cast<double>(std::max(voters, glance.cells / 2));
}

/// Whether cells that pass the test reach across the picture in two rows, as the ground does under a sky.
template <class Test>
bool is_band(const Glance& glance, const Test& passes) {
    int rows = 0;
    for (std::size_t start = 0; start < glance.cells; start += glance.columns) {
        std::size_t passing = 0;
        for (std::size_t cell = start; cell < start + glance.columns; ++cell) passing += passes(cell) ? 1 : 0;
        rows += 8 * passing >= 7 * glance.columns ? 1 : 0;
    }
    return rows >= 2;
}

}  // namespace

bool SwitchGuard::wants_survey() const {
    return age_ < first_surveys || age_ % survey_period == 0;
}

double SwitchGuard::usual_limit(Count count) const {
    return usual_count_ + 4 * count_deviation_ + harmless_share * count.pixels + 4;
}

bool SwitchGuard::is_switch(Count count, const Glance& glance, MotionModel model) const {
    // A background's first frame shows no motion, though it may be the end of a black one.
    return (is_unusual(count) || has_just_switched()) && (is_step(glance) || is_ramp(glance, model));
}

/// The level, the texture or the noise has changed since the frame before.
bool SwitchGuard::is_step(const Glance& glance) const {
    const auto has_jumped = [&](std::size_t cell) {
        return is_far(glance.level[cell], glance.level[cell] - glance.shift[cell]);
    };
    // Compression holds a picture still, and then alters all of it a little with a keyframe.
    const auto is_stirred = [&](std::size_t cell) {
        return knows_picture_ && glance.spread[cell] > std::max(1.25F * usual_spread_[cell], 2.0F);
    };
    // Shaking stirs the ground too, but leaves it alike.
    const auto is_replaced = [&](std::size_t cell) {
        return has_jumped(cell) || (is_stirred(cell) && glance.spread[cell] > glance.contrast[cell]);
    };
    return is_most(glance, [&](std::size_t cell) { return has_jumped(cell) || is_stirred(cell); }) ||
           is_band(glance, is_replaced);
}

/// The picture is growing brighter or darker.
bool SwitchGuard::is_ramp(const Glance& glance, MotionModel model) const {
    if (!knows_picture_) return false;
    return std::ranges::any_of(std::array{-1.0F, 1.0F}, [&](float sign) {
        return is_most(glance, [&](std::size_t cell) {
            const float shift = sign * glance.shift[cell];
            // Only a background is blind to the level itself.
            if (model != MotionModel::background && shift > 1.5F) return true;
            return shift > 0.15F && sign * (glance.level[cell] - earlier_level_[cell]) > 0 &&
                   is_far(glance.level[cell], earlier_level_[cell]);
        });
    });
}

void SwitchGuard::learn(const Glance& glance) {
    if (age_ % survey_period == 0) {
        earlier_level_ = age_ == 0 ? glance.level : last_level_;
        last_level_ = glance.level;
    }
    if (age_ > 0 && glance.is_copy) return;
    for (std::size_t cell = 0; cell < glance.cells; ++cell) {
        float& usual = usual_spread_[cell];
        const float spread = glance.spread[cell];
        // It leans to the higher of two, as a compressed picture changes unevenly.
        usual = age_ == 0 ? spread : std::clamp((usual + spread) / 2, spread, 1.25F * spread + 0.5F);
    }
    knows_picture_ = true;
    // For Gaussian noise, sigma is 4 / 3 of the spread.
    CellValues sorted = usual_spread_;
    const auto cells = std::span(sorted).first(glance.cells);
    std::ranges::nth_element(cells, cells.begin() + std::ssize(cells) / 2);
    noise_ = 4.0 / 3 * cells[cells.size() / 2];
}

void SwitchGuard::learn(Count count) {
    // Once there is a usual count, outliers are clipped, so that a slow ramp stays unusual.
    const double change = count.changed - usual_count_;
    const double off = counts_learnt_ < 4 ? change : std::min(change, usual_limit(count) - usual_count_);
    counts_learnt_ = std::min(counts_learnt_ + 1, memory_frames);
    usual_count_ += off / counts_learnt_;
    if (counts_learnt_ > 1) count_deviation_ += (std::abs(off) - count_deviation_) / counts_learnt_;
}

void SwitchGuard::add(Count count, const Glance* glance, MotionModel model) {
    // A picture that flickers for good does not keep its camera out for good.
    const bool is_overdue = out_for_ > 3 * memory_frames && count.changed < flood_share * count.pixels;
    if (glance != nullptr && !is_overdue && is_switch(count, *glance, model)) {
        age_ = 0;
        knows_picture_ = false;
        out_for_ = std::min(out_for_ + 1, 1 << 20);
        has_switched_ = true;
        return;
    }
    if (glance != nullptr && wants_survey()) learn(*glance);
    ++age_;
    if (out_for_ == 0) return learn(count);

    const bool is_quiet = age_ > 1 && !is_unusual(count);
    const bool has_settled = is_overdue || (age_ > memory_frames && count.changed < flood_share * count.pixels);
    out_for_ = is_quiet || has_settled ? 0 : std::min(out_for_ + 1, 1 << 20);
    if (is_quiet || !has_settled) return;
    counts_learnt_ = 0;
    count_deviation_ = 0;
    learn(count);
}

void SwitchGuard::forget() {
    SwitchGuard fresh;
    fresh.has_switched_ = has_switched_;
    fresh.noise_ = noise_;
    *this = fresh;
}

Blindness SwitchGuard::blindness() const {
    if (out_for_ == 0) return Blindness::none;
    return age_ > memory_frames ? Blindness::clutter : Blindness::switched;
}

}  // namespace vs
