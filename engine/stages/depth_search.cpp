#include "engine/stages/depth_search.hpp"

#include "core/settings.hpp"
#include "core/stages/depth.hpp"
#include "core/stages/fusion.hpp"

namespace vs {

void measure_depths(Backend& backend, const Evidence& evidence) {
    if (evidence.depths.empty()) return;
    std::array<RgbdJob, max_depth_cameras> jobs;
    std::size_t count = 0;
    for (const Evidence::Depth& depth : evidence.depths) {
        if (depth.present) jobs[count++] = depth.filtering;
    }
    backend.depth().convert(std::span(jobs).first(count), evidence.depth_filter);
    for (const Evidence::Depth& depth : evidence.depths) {
        if (depth.present) backend.depth().survey(depth.survey);
    }
}

void DepthSearch::light(std::span<const Evidence::Depth> depths, const Grid& grid, const Volume& volume) {
    static const CloudLayout layout = float_layout({"pixel"}, Scalar::u32);
    if (depths.empty()) return;
    clouds_.clear();
    for (const Evidence::Depth& depth : depths) clouds_.push_back(depth.moving);
    moving_.fuse(clouds_, layout, {grid.corner(), grid.corner() + grid.extent()}, grid.center);
    backend_.fusion().deposit(moving_.points<ViewPoint>(), static_cast<float>(1 / grid.voxel), volume);
}

std::uint32_t DepthSearch::moving_pixels(std::size_t depth) const {
    const std::span<const std::uint32_t> ends = moving_.ends();
    return depth < ends.size() ? ends[depth] - (depth > 0 ? ends[depth - 1] : 0) : 0;
}

std::span<const Detection> DepthSearch::detect(std::span<const Evidence::Depth> depths, const Settings& settings) {
    if (moving_.count() == 0) return {};
    points_.resize(moving_.count());
    backend_.download(moving_.points<ViewPoint>().data(), std::as_writable_bytes(std::span(points_)));
    detector_.clear();
    std::span<const ViewPoint> rest = points_;
    for (std::size_t index = 0; index < depths.size(); ++index) {
        const Evidence::Depth& depth = depths[index];
        const std::uint32_t count = moving_pixels(index);
        if (count > 0) detector_.add(rest.first(count), settings.grid.center, depth.placed, depth.camera, depth.lag_s);
        rest = rest.subspan(count);
    }
    return detector_.detect(settings);
}

}  // namespace vs
