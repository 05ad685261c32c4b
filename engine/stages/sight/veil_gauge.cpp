#include "engine/stages/sight/veil_gauge.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>

namespace vs {
namespace {

/// A cell has detail above this mean square, which is three grey levels.
constexpr float least_detail = 9;
/// Shares of the usual detail, which goes with the square of the contrast. An exposure of 0.3 times keeps 0.09.
constexpr float lost_share = 0.03F, regained_share = 0.05F, doubtful_share = 0.5F;
/// Two pictures share no detail if the camera is turning, and then more than this share of the pixels change.
constexpr double turning_share = 0.05;
constexpr int first_surveys = 4;

}  // namespace

void VeilGauge::add(double changed_share, const Glance* glance, bool is_survey) {
    ++frames_;
    still_for_ = changed_share > 0 ? 0 : still_for_ + 1;
    is_blank_ = is_blank_ && still_for_ > 0;
    if (glance == nullptr) return;
    is_in_doubt_ = glance->shade != Shade::other || has_lost_detail_;
    // A few rows can miss a bright target in a black sky.
    is_blank_ = glance->shade != Shade::other && still_for_ >= 8;
    if (changed_share > turning_share) return;
    if (surveys_ >= first_surveys) compare(*glance);
    if (is_survey && !has_lost_detail_ && glance->shade == Shade::other) learn(*glance);
}

void VeilGauge::compare(const Glance& glance) {
    CellValues shares{};
    std::size_t had = 0;
    std::size_t has = 0;
    std::bitset<PictureSample::most_columns> columns;
    for (std::size_t cell = 0; cell < glance.cells; ++cell) {
        has += glance.detail[cell] > least_detail ? 1 : 0;
        if (usual_detail_[cell] <= least_detail) continue;
        shares[had++] = glance.detail[cell] / usual_detail_[cell];
        columns.set(cell % glance.columns);
    }
    // One thing that stood in a plain sky may simply leave.
    if (2 * columns.count() < glance.columns) return;

    // Without the extremes, as a clock that is burnt into the picture stays sharp in any fog.
    std::ranges::sort(std::span(shares).first(had));
    const auto middle = std::span(shares).subspan(had / 6, had - 2 * (had / 6));
    const auto count = static_cast<float>(middle.size());
    float kept = 0;
    for (const float share : middle) kept += share / count;
    float variance = 0;
    for (const float share : middle) variance += square(share - kept) / count;
    // A camera that was turned has its detail elsewhere.
    const bool is_bare = 2 * has < had;
    has_lost_detail_ = has_lost_detail_ ? is_bare && kept - 3 * std::sqrt(variance / count) < regained_share
                                        : is_bare && kept < lost_share;
    is_in_doubt_ = is_in_doubt_ || (is_bare && kept < doubtful_share);
}

void VeilGauge::learn(const Glance& glance) {
    surveys_ = std::min(surveys_ + 1, first_surveys + 1);
    for (std::size_t cell = 0; cell < glance.cells; ++cell) {
        float& usual = usual_detail_[cell];
        if (surveys_ <= first_surveys) {
            usual += (glance.detail[cell] - usual) / static_cast<float>(surveys_);
        } else {
            // Small steps, so that what passes leaves no mark. They are smaller downward, so that dusk is not learnt.
            usual = std::max(usual, 1.0F) * (glance.detail[cell] > usual ? 1.03F : 0.998F);
        }
    }
}

}  // namespace vs
