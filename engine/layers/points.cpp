#include "engine/layers/points.hpp"

#include <algorithm>
#include <utility>

#include "core/pictures/colour_map.hpp"
#include "core/stages/depth.hpp"
#include "core/stages/fusion.hpp"
#include "core/stages/paint.hpp"
#include "scene/scene.hpp"

namespace vs {
namespace {

/// All but the lowest and the highest hundredth.
glm::dvec2 usual_range(std::vector<double>& values) {
    std::ranges::sort(values);
    return {values[values.size() / 100], values[values.size() - 1 - values.size() / 100]};
}

}  // namespace

void PointLayer::follow(const Scene& scene, const RigState& /*rig*/, Evidence& evidence) {
    scene_ = &scene;
    evidence_ = &evidence;
    if (has_changed_ || evidence.points_move) is_fused_ = false;
    if (std::exchange(has_changed_, false)) extent_.reset();
    depth_views_.resize(evidence.depths.size());
    for (std::size_t index = 0; index < depth_views_.size(); ++index) {
        const Evidence::Depth& depth = evidence.depths[index];
        depth_views_[index].camera = depth.camera;
        if (depth.present) depth_views_[index].size = depth.placed.lens.size;
    }
}

void PointLayer::add_to(const Volume& volume) {
    if (!scene_->fusion.accumulate || evidence_->clouds.empty()) return;
    fuse_for_view();
    backend_.fusion().deposit(shown_.points<ViewPoint>(), static_cast<float>(1 / scene_->grid().voxel), volume);
}

/// Into `shown_`, with at most about `most` points in all.
void PointLayer::fuse(std::uint32_t most, glm::dvec3 origin) {
    static const CloudLayout layout = float_layout({"red", "green", "blue", shade_field}, Scalar::u8);
    clouds_ = evidence_->clouds;
    double total = 0;
    for (PlacedCloud& cloud : clouds_) total += cloud.most = std::min(cloud.most, cloud.count);
    for (PlacedCloud& cloud : clouds_) {
        if (total > most) cloud.most = static_cast<std::uint32_t>(std::ceil(cloud.most * (most / total)));
    }
    shown_.fuse(clouds_, layout, scene_->fusion.crop.value_or(Box{}), origin);
}

void PointLayer::fuse_for_view() {
    if (!std::exchange(is_fused_, true)) fuse(max_shown_points, scene_->grid().center);
}

/// It also finds the depth cameras' ranges.
std::optional<Box> PointLayer::take_stock(glm::dvec3 origin) {
    constexpr std::uint32_t sample_size = 20011;
    is_fused_ = false;
    fuse(sample_size, origin);
    if (shown_.count() == 0) return std::nullopt;
    points_.resize(shown_.count());
    backend_.download(shown_.points<ViewPoint>().data(), std::as_writable_bytes(std::span(points_)));
    const auto range_of = [&](std::size_t first, std::size_t end, const auto& measure) {
        std::vector<double> values;
        for (const ViewPoint& point : std::span(points_).subspan(first, end - first))
            values.push_back(measure(origin + glm::dvec3(point.x, point.y, point.z)));
        return usual_range(values);
    };
    Box extent;
    for (int axis = 0; axis < 3; ++axis) {
        const glm::dvec2 range = range_of(0, points_.size(), [&](glm::dvec3 point) { return point[axis]; });
        extent.low[axis] = range.x;
        extent.high[axis] = range.y;
    }
    for (std::size_t index = 0, first = 0; index < depth_views_.size(); first = shown_.ends()[index++]) {
        if (first == shown_.ends()[index]) continue;
        const Pose& pose = evidence_->depths[index].placed.pose;
        const glm::vec2 range =
            range_of(first, shown_.ends()[index], [&](glm::dvec3 at) { return pose.to_camera(at).z; });
        depth_views_[index].near_m = std::floor(8 * range.x) / 10;  // leaves colours for what comes nearer
        depth_views_[index].far_m = std::ceil(10.5F * range.y) / 10;
    }
    return extent;
}

void PointLayer::describe(Moment& moment, ImageLayout& layout) {
    ShownPoints& points = moment.points;
    points.sensors.clear();
    if (evidence_->clouds.empty()) return;
    if (!extent_) extent_ = take_stock(scene_->grid().center);
    fuse_for_view();

    // Another size means new images, so that of the points only grows, and in steps.
    point_rows_ =
        std::max(point_rows_, round_up(divide_up(static_cast<int>(shown_.count()) + 1, point_image_width), 32));
    layout.extras.push_back({TexelFormat::words4, {point_image_width, point_rows_}});
    for (const ShownPoints::DepthView& view : depth_views_)
        layout.extras.insert(layout.extras.end(), 2, {TexelFormat::rgba8, view.size});

    points.depths = depth_views_;
    points.origin = scene_->grid().center;
    points.extent = extent_;
    for (const PlacedCloud& cloud : evidence_->clouds) {
        const std::size_t index = points.sensors.size();
        const auto has = [&](const char* field) {
            return cloud.layout != nullptr && cloud.layout->find(field) != nullptr;
        };
        points.sensors.push_back({index < depth_views_.size() ? scene_->cameras[depth_views_[index].camera].name
                                                              : scene_->clouds[index - depth_views_.size()].name,
                                  cloud.count, shown_.ends()[index], has("red"), has("intensity")});
    }
}

void PointLayer::paint(Surfaces& surfaces, PaintOrder order) {
    if (evidence_->clouds.empty()) return;
    const std::span<const Canvas> canvases = backend_.paint().open_extras(surfaces, order);
    backend_.fusion().paint_points(shown_.points<ViewPoint>(), canvases[0]);
    if (!ramp_.memory) {
        std::array<std::uint32_t, ramp_colours> ramp{};
        for (std::size_t index = 0; index < ramp.size(); ++index) {
            const glm::ivec3 colour =
                255.0F * map_colour(depth_colours, static_cast<float>(index) / (ramp_colours - 1)) + 0.5F;
            ramp[index] = pack_rgba(colour.x, colour.y, colour.z, 255);
        }
        send_to<std::uint32_t>(backend_, ramp, ramp_);
    }
    jobs_.clear();
    for (std::size_t index = 0; index < depth_views_.size(); ++index) {
        if (!evidence_->depths[index].present) continue;
        RgbdJob& job = jobs_.emplace_back(evidence_->depths[index].filtering);
        job.metres = nullptr;
        job.colour_image = canvases[1 + 2 * index];
        job.depth_image = canvases[2 + 2 * index];
        job.ramp = ramp_.as<std::uint32_t>();
        job.near_m = depth_views_[index].near_m;
        job.far_m = depth_views_[index].far_m;
    }
    backend_.depth().convert(jobs_, evidence_->depth_filter);
}

}  // namespace vs
