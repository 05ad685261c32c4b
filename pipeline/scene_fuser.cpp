#include "pipeline/scene_fuser.hpp"

#include "core/error.hpp"

namespace vs {
namespace {

/// In the order of Sensors.
std::vector<std::unique_ptr<Feed>> open_feeds(const Scene& scene, const Warn& warn) {
    std::vector<std::unique_ptr<Feed>> feeds;
    for (const SceneCamera& camera : scene.cameras) {
        if (has_depth(camera)) feeds.push_back(std::make_unique<Feed>(open_rich_source(scene, camera, warn)));
    }
    for (const SceneCloud& cloud : scene.world.clouds)
        feeds.push_back(std::make_unique<Feed>(open_cloud_source(scene, cloud)));
    if (feeds.empty())
        throw Error("{}: there is nothing to fuse; add a [[cloud]], or a camera with depth", scene.title());
    return feeds;
}

CloudLayout layout_for(const Scene& scene, std::span<const PlacedCloud> clouds) {
    std::vector<const CloudLayout*> sources;
    for (const PlacedCloud& cloud : clouds) {
        if (cloud.layout != nullptr) sources.push_back(cloud.layout);
    }
    return with_context(scene.title() + ": fusion.fields", [&] {
        return fused_layout(scene.world.fusion.fields.value_or(usual_fields(sources)), sources);
    });
}

}  // namespace

SceneFuser::SceneFuser(Scene scene, Backend& backend, const Warn& warn)
    : scene_(std::move(scene)), feeds_(open_feeds(scene_, warn)), sensors_(backend, scene_), fuser_(backend) {}

std::optional<Cloud> SceneFuser::next() {
    bool has_any = false;
    for (std::size_t sensor = 0; sensor < feeds_.size(); ++sensor) {
        const FramePtr frame = feeds_[sensor]->peek();
        if (frame) feeds_[sensor]->pop();
        sensors_.load(sensor, frame);
        has_any = has_any || frame;
    }
    if (!has_any && frames_ > 0) return std::nullopt;
    sensors_.measure(scene_, nullptr, true);
    if (frames_++ == 0) layout_ = layout_for(scene_, sensors_.clouds());
    with_context(fmt::format("{}: frame {}", scene_.title(), frames_), [&] {
        fuser_.fuse(sensors_.clouds(), layout_, scene_.world.fusion.crop.value_or(Box{}), glm::dvec3(0));
    });
    return fuser_.download(layout_);
}

double SceneFuser::expected_frames() const {
    double longest = 1;
    for (const auto& feed : feeds_) longest = std::max(longest, feed->info().duration_s * feed->info().frame_rate);
    return longest;
}

}  // namespace vs
