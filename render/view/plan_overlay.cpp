#include "render/view/plan_overlay.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <glm/common.hpp>

#include "core/pictures/colour_map.hpp"
#include "render/text/drawing.hpp"

namespace vs {
namespace {

constexpr std::uint32_t unfixed_rgb = 0x59606E;
constexpr int band_count = 7;

/// Brighter is better.
std::uint32_t rgb_of(double merit) {
    const glm::uvec3 colour = 255.0F * map_colour(ColourMap::lagoon, static_cast<float>(std::lerp(0.05, 0.88, merit)));
    return colour.r << 16U | colour.g << 8U | colour.b;
}

struct Unit {
    const char* name;
    double metres;
};

Unit unit_for(double length_m) {
    return length_m < 0.01 ? Unit{"mm", 1e-3} : (length_m < 0.9995 ? Unit{"cm", 1e-2} : Unit{"m", 1});
}

}  // namespace

std::string describe_length(double length_m) {
    const Unit unit = unit_for(length_m);
    const double value = length_m / unit.metres;
    return std::isfinite(value) ? fmt::format("{:.{}f} {}", value, value < 1 ? 2 : (value < 10 ? 1 : 0), unit.name)
                                : "unbounded";
}

void PlanOverlay::choose_bands(const ViewOptions& options) {
    const bool is_new = std::exchange(quantity_, options.plan_quantity) != options.plan_quantity;
    if (quantity_ == PlanQuantity::cameras) {
        const int most = std::clamp(static_cast<int>(cameras_), 2, band_count + 1);
        bands_.clear();
        for (int count = 2; count <= most; ++count)
            bands_.push_back({1.0 * count, rgb_of(most > 2 ? (count - 2.0) / (most - 2) : 0.6)});
        return;
    }
    const bool is_error = quantity_ == PlanQuantity::error;
    std::vector<double> values;
    for (const auto& [point, prospect] : options.plan->samples) {
        if (std::isfinite(prospect.error_m)) values.push_back(is_error ? prospect.error_m : prospect.target_px);
    }
    if (values.empty()) values.push_back(1);
    std::ranges::sort(values);
    const double low = values[values.size() / 20];
    const double high = std::max(values[values.size() * 19 / 20], 1.6 * low);  // keeps rounded edges apart
    // The colours keep their meaning while a camera is dragged, and afterwards too if they still tell voxels apart.
    const auto is_near = [](double a, double b) { return a < 1.3 * b && b < 1.3 * a; };
    if (!is_new && (options.is_dragging || (is_near(low, bands_[1].from) && is_near(high, bands_.back().from)))) return;
    bands_.clear();
    for (int band = 0; band < band_count; ++band) {
        const double edge = low * std::pow(high / low, (band - 1.0) / (band_count - 2));
        const double share = band / (band_count - 1.0);
        bands_.push_back({band == 0 ? 0 : ui::rounded(edge, 2), rgb_of(is_error ? 1 - share : share)});
    }
}

const PlanOverlay::Band* PlanOverlay::band_of(const Prospect& prospect) const {
    if (prospect.cameras < 2) return nullptr;
    const std::array values{1.0 * prospect.cameras, prospect.error_m, prospect.target_px};
    return &*(std::ranges::upper_bound(bands_, values[static_cast<std::size_t>(quantity_)], {}, &Band::from) - 1);
}

void PlanOverlay::sketch_slice(const ShownPlan& plan, Sketch& sketch) const {
    const glm::ivec2 cells = plan.cells;
    const auto colour_at = [&](int x, int y) {
        const Band* band = band_of(plan.cell(x, y));
        return band != nullptr ? rgba(band->rgb, 0.66) : rgba(unfixed_rgb, plan.cell(x, y).cameras * 0.4);
    };
    // In runs, which are kept short as one that reaches behind the eye is left out.
    constexpr int longest = 32;
    for (int y = 0; y < cells.y; ++y) {
        for (int x = 0, end = 0; x < cells.x; x = end) {
            const std::uint32_t colour = colour_at(x, y);
            for (end = x + 1; end < cells.x && end % longest != 0 && colour_at(end, y) == colour;) ++end;
            if (colour >> 24U == 0) continue;
            sketch.fill({plan.slice_point({x, y}), plan.slice_point({end, y}), plan.slice_point({x, y + 1}),
                         plan.slice_point({end, y + 1})},
                        colour);
        }
    }
    const std::array<glm::ivec2, 5> rim{{{0, 0}, {cells.x, 0}, cells, {0, cells.y}, {0, 0}}};
    for (std::size_t side = 0; side < 4; ++side)
        sketch.line(plan.slice_point(rim[side]), plan.slice_point(rim[side + 1]), {rgba(0xA9B6CC, 0.5), 1});
}

void PlanOverlay::sketch(Sketch& sketch, const ViewOptions& options, std::size_t cameras) {
    const ShownPlan& plan = *options.plan;
    cameras_ = cameras;
    target_m_ = plan.target_m;
    choose_bands(options);
    const double level = plan.slice_point({0, 0})[plan.axis];
    const bool eye_is_above = sketch.viewpoint().pose.position[plan.axis] > level;
    const auto dots = [&](bool near_side) {
        for (const auto& [point, prospect] : plan.samples) {
            const Band* band = band_of(prospect);
            if (band != nullptr && ((point[plan.axis] > level) == eye_is_above) == near_side)
                sketch.ring(point, 0, {rgba(band->rgb, near_side ? 0.55 : 0.4), 2});
        }
    };
    if (options.plan_dots) dots(false);
    sketch_slice(plan, sketch);
    if (options.plan_dots) dots(true);
}

void PlanOverlay::draw_legend(ImVec2 corner) const {
    const bool counts = quantity_ == PlanQuantity::cameras;
    const Unit unit = quantity_ == PlanQuantity::error ? unit_for(bands_[3].from) : Unit{"", 1};
    const std::array<std::string, 3> titles{"Cameras that see a voxel", fmt::format("Expected error, {}", unit.name),
                                            fmt::format("Pixels across a target of {:.4g} m", target_m_)};
    const std::string& title = titles[static_cast<std::size_t>(quantity_)];
    const float width = ui::px(236);
    const float margin = ui::px(8);
    const ImVec2 low = corner - ImVec2(width + margin, ui::px(48));
    ImDrawList& list = *ImGui::GetWindowDrawList();
    ui::draw_plate(low - ImVec2(margin, ui::px(5)), corner);
    ui::draw_text(low, {0, 0}, title, theme::text);

    const float top = low.y + ui::px(19);
    const float foot = top + ui::px(8);
    const float grey = counts ? width / static_cast<float>(bands_.size() + 1) : ui::px(40);
    const float step = (width - grey) / static_cast<float>(bands_.size());
    list.AddRectFilled({low.x, top}, {low.x + grey - ui::px(counts ? 1 : 6), foot}, rgba(unfixed_rgb));
    ui::draw_text({low.x + grey / 2 - ui::px(counts ? 0 : 3), foot + ui::px(2)}, {0.5F, 0}, counts ? "1" : "1 cam",
                  theme::muted);
    for (std::size_t band = 0; band < bands_.size(); ++band) {
        const float left = std::round(low.x + grey + step * static_cast<float>(band));
        list.AddRectFilled({left, top}, {std::round(left + step) - 1, foot}, rgba(bands_[band].rgb));
        if (!counts && band == 0) continue;
        const bool has_more = counts && band + 1 == bands_.size() && cameras_ > band + 2;
        ui::draw_text({left + (counts ? step / 2 : 0), foot + ui::px(2)}, {0.5F, 0},
                      fmt::format("{:g}{}", bands_[band].from / unit.metres, has_more ? "+" : ""), theme::muted);
    }
}

}  // namespace vs
