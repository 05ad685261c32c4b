#include "track/decoys.hpp"

#include <algorithm>

#include <glm/geometric.hpp>

#include "core/settings.hpp"

namespace vs {
namespace {

constexpr double spell_s = 10;
/// Coincidences last long more often than an exponential law says, as clutter drifts with one wind.
constexpr double safety = 1.5;

/// How far a shift of its picture moves a camera's ray at `middle`.
glm::vec3 displacement(const View& view, glm::vec2 shift, glm::vec3 middle) {
    return view.to_grid({shift / view.lens.focal, 0}) * glm::distance(view.eye, middle);
}

}  // namespace

Decoys::Decoys() {
    views_.reserve(max_cameras);
    peaks_.reserve(FaintHypotheses::births);
}

void Decoys::forget() {
    hypotheses_.forget();
    shifts_ = {};
    spells_ = {};
    until_search_ = 0;
    bar_ = 0;
}

void Decoys::predict(double elapsed_s, double agility) {
    hypotheses_.predict(elapsed_s, agility);
    // A time without pictures says nothing of the clutter.
    spells_[0].seconds += std::isfinite(elapsed_s) ? std::min(elapsed_s, 1.0) : 0;
    if (spells_[0].seconds < spell_s) return;
    std::shift_right(spells_.begin(), spells_.end(), 1);
    spells_[0] = {};
}

/// A shift along an epipolar line would only move a target. So this takes the one by which the camera's ray misses
/// the others' rays most, in the middle of the volume.
glm::vec2 Decoys::choose_shift(const FaintView& view, std::span<const FaintView> views, std::span<const int> cameras,
                               const Grid& grid) const {
    constexpr int steps = 4;
    const glm::vec3 middle = 0.5F * glm::vec3(grid.size);
    const glm::vec2 reach = glm::min(glm::vec2(view.evidence.size) / 6.0F, 40.0F);
    const auto least_miss = [&](glm::vec2 shift) {
        float least = INFINITY;
        for (std::size_t index = 0; index < views.size(); ++index) {
            const std::optional<glm::vec2>& theirs = shifts_[static_cast<std::size_t>(cameras[index])];
            if (!theirs) continue;
            const View& other = views[index].view;
            const glm::vec3 apart = displacement(view.view, shift, middle) - displacement(other, *theirs, middle);
            const glm::vec3 across = glm::cross(view.view.eye - middle, other.eye - middle);
            const float area = glm::length(across);
            least = std::min(least, area > 0 ? std::abs(glm::dot(apart, across)) / area : glm::length(apart));
        }
        return least;
    };
    glm::vec2 best(0);
    for (int y = -steps; y <= steps; ++y) {
        for (int x = -steps; x <= steps; ++x) {
            const glm::vec2 shift = glm::vec2(x, y) * reach / static_cast<float>(steps);
            if (least_miss(shift) > least_miss(best)) best = shift;
        }
    }
    return best;
}

void Decoys::search(Backend& backend, const Volume& scratch, FaintFinder& finder, std::span<const FaintView> views,
                    std::span<const int> cameras, const Grid& grid) {
    views_.assign(views.begin(), views.end());
    for (std::size_t index = 0; index < views.size(); ++index) {
        std::optional<glm::vec2>& shift = shifts_[static_cast<std::size_t>(cameras[index])];
        if (!shift) shift = choose_shift(views[index], views, cameras, grid);
        Lens& lens = views_[index].view.lens;
        lens.centre += *shift;
        lens.low -= *shift / lens.focal;
        lens.high -= *shift / lens.focal;
    }
    peaks_.clear();
    if (views.size() < 2 || --until_search_ > 0) return;
    until_search_ = period;
    ++spells_[0].searches;
    finder.search(backend, views_, FaintHypotheses::plan(views_, grid), scratch);
    const std::span<const Peak> found = finder.peaks(backend, scratch);
    std::ranges::copy(found.first(std::min(found.size(), FaintHypotheses::births)), std::back_inserter(peaks_));
}

void Decoys::update(Backend& backend, FaintHypotheses::Sight sight, const Settings& settings,
                    const FaintHypotheses& real) {
    sight.views = views_;
    sight.peaks = peaks_;
    hypotheses_.update(backend, sight, settings, &real);
    for (const Hypothesis& decoy : hypotheses_.all()) {
        // White noise seldom gets half way to the threshold.
        if (decoy.log_ratio > sight.threshold / 2 && decoy.is_supported())
            spells_[0].best_merit = std::max(spells_[0].best_merit, decoy.merit);
    }
    double best = 0;
    double searches = 1;
    for (const Spell& spell : spells_) {
        best = std::max(best, spell.best_merit);
        searches += spell.searches;
    }
    // The best of many tries grows as the logarithm of their number, and seconds must stand for hours. The threshold
    // is the logarithm of the frames for each false alarm.
    const double log_births = std::log(static_cast<double>(FaintHypotheses::births));
    bar_ = best * safety * std::max((sight.threshold + log_births) / (std::log(searches) + log_births), 1.0);
}

}  // namespace vs
