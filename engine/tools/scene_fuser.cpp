#include "engine/tools/scene_fuser.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "engine/sources/open_source.hpp"
#include "engine/sources/rich_source.hpp"
#include "engine/stages/depth_search.hpp"
#include "io/cloud/source.hpp"
#include "scene/calibrated.hpp"

namespace vs {
namespace {

bool gives_depth(const SceneCamera& camera) {
    return camera.is_enabled && has_depth(camera);
}

/// One for each sensor; null for a camera that gives no depth.
std::vector<std::unique_ptr<Prefetcher>> open_prefetchers(const Scene& scene, const Warn& warn) {
    if (scene.clouds.empty() && std::ranges::none_of(scene.cameras, gives_depth))
        throw Error("{}: there is nothing to fuse; add a [[cloud]], or a camera with depth", scene.title());
    for (const SceneCamera& camera : scene.cameras) {
        if (gives_depth(camera)) require_calibrated(scene, camera);
    }
    std::vector<std::unique_ptr<Prefetcher>> prefetchers;
    for (const SceneCamera& camera : scene.cameras)
        prefetchers.push_back(gives_depth(camera) ? std::make_unique<Prefetcher>(
                                                        open_rich_source(scene, with_any_clock(scene, camera), warn))
                                                  : nullptr);
    for (const SceneCloud& cloud : scene.clouds)
        prefetchers.push_back(std::make_unique<Prefetcher>(open_cloud_source(scene, cloud)));
    return prefetchers;
}

CloudLayout layout_for(const Scene& scene, std::span<const PlacedCloud> clouds) {
    std::vector<const CloudLayout*> sources;
    for (const PlacedCloud& cloud : clouds) {
        if (cloud.layout != nullptr) sources.push_back(cloud.layout);
    }
    return with_context(scene.title() + ": fusion.fields",
                        [&] { return fused_layout(scene.fusion.fields.value_or(usual_fields(sources)), sources); });
}

}  // namespace

SceneFuser::SceneFuser(Scene scene, Backend& backend, const Warn& warn)
    : backend_(backend),
      scene_(std::move(scene)),
      prefetchers_(open_prefetchers(scene_, warn)),
      sensors_(backend, scene_, warn, Sensors::Scans::pass),
      rig_(scene_.cameras.size()),
      fuser_(backend) {}

std::optional<Cloud> SceneFuser::next() {
    bool has_any = false;
    for (std::size_t sensor = 0; sensor < prefetchers_.size(); ++sensor) {
        if (!prefetchers_[sensor]) continue;
        const FramePtr frame = prefetchers_[sensor]->peek();
        if (frame) prefetchers_[sensor]->pop();
        sensors_[sensor].load(scene_, {frame, prefetchers_[sensor]->info()}, rig_);
        has_any = has_any || frame;
    }
    if (!has_any && frames_ > 0) return std::nullopt;
    sensors_.gather(scene_, Pass::commit, evidence_);
    measure_depths(backend_, evidence_);
    if (frames_++ == 0) layout_ = layout_for(scene_, evidence_.clouds);
    with_context(fmt::format("{}: frame {}", scene_.title(), frames_),
                 [&] { fuser_.fuse(evidence_.clouds, layout_, scene_.fusion.crop.value_or(Box{}), glm::dvec3(0)); });
    return fuser_.download(layout_);
}

double SceneFuser::expected_frames() const {
    double longest = 1;
    for (const auto& prefetcher : prefetchers_) {
        if (prefetcher) longest = std::max(longest, prefetcher->info().duration_s * prefetcher->info().frame_rate);
    }
    return longest;
}

}  // namespace vs
