#include "engine/sensors/sensors.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/settings.hpp"
#include "engine/sensors/cloud.hpp"
#include "engine/sensors/depth.hpp"
#include "scene/address.hpp"

namespace vs {
namespace {

void warn_of_far_offsets(const Scene& scene, const Warn& warn) {
    double latest_s = -INFINITY;
    for (const SceneCamera& camera : scene.cameras) {
        if (is_live(camera)) latest_s = std::max(latest_s, camera.time_offset_s);
    }
    for (const SceneCamera& camera : scene.cameras) {
        const double behind_s = latest_s - camera.time_offset_s;
        if (!warn || !is_live(camera) || behind_s <= Aligner::longest_wait_s) continue;
        warn(fmt::format("{}: its time_offset is {:g} s below another's, and a live camera is awaited for only {:g} s",
                         scene.place(camera), behind_s, Aligner::longest_wait_s));
    }
}

void warn_of_faint_nodes(const Scene& scene, const Warn& warn) {
    const auto remote = std::ranges::find_if(scene.cameras, is_remote);
    if (!warn || remote == scene.cameras.end() || scene.settings->projection.mode != ProjectionMode::faint) return;
    warn(scene.place(*remote) + ": a node sends only what passes its threshold, so faint mode gains nothing from it");
}

}  // namespace

Sensors::Sensors(Backend& backend, const Scene& scene, const Warn& warn, Scans scans) {
    if (std::ranges::count_if(scene.cameras, has_depth) > max_depth_cameras)
        throw Error("{}: a scene holds at most {} cameras with depth", scene.title(), max_depth_cameras);
    for (const SceneCamera& camera : scene.cameras) {
        all_.push_back(has_depth(camera) ? std::make_unique<DepthSensor>(backend, all_.size(), warn)
                                         : std::make_unique<CameraSensor>(backend, all_.size(), warn));
    }
    bool has_time = std::ranges::any_of(scene.cameras, has_source);
    CloudSensor* first = nullptr;
    for (std::size_t index = 0; index < scene.clouds.size(); ++index) {
        auto cloud = std::make_unique<CloudSensor>(backend, scene, index);
        if (scans == Scans::pass) cloud->make_a_moment();
        if (index == 0) first = cloud.get();
        has_time = has_time || cloud->is_sequence();
        all_.push_back(std::move(cloud));
    }
    if (!has_time && first != nullptr) first->make_a_moment();
}

std::vector<Aligner::Input> Sensors::open(const Scene& scene, Opening opening) {
    warn_of_far_offsets(scene, opening.warn);
    warn_of_faint_nodes(scene, opening.warn);
    std::vector<std::future<Aligner::Input>> opened;
    opened.reserve(all_.size());
    for (const auto& sensor : all_) opened.push_back(sensor->open(scene, opening));
    std::vector<Aligner::Input> inputs;
    inputs.reserve(all_.size());
    for (std::future<Aligner::Input>& one : opened) inputs.push_back(one.get());
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        Aligner::Input& input = inputs[index];
        if (index < scene.cameras.size()) {
            input.kind = has_depth(scene.cameras[index]) ? Aligner::Kind::depth : Aligner::Kind::pictures;
            if (!scene.cameras[index].is_enabled) input.kind = Aligner::Kind::cloud;  // as it is only shown
            input.name = scene.cameras[index].name;
            input.warn = opening.warn;
            input.rate = input.camera ? 1 : scene.cameras[index].clock_rate;
        } else {
            input.kind = Aligner::Kind::cloud;
            input.name = scene.clouds[index - scene.cameras.size()].name;
        }
    }
    return inputs;
}

void Sensors::load(const Scene& scene, const Aligner& aligner, RigState& rig) {
    rig.time_s = aligner.time_s();
    for (std::size_t index = 0; index < all_.size(); ++index) {
        all_[index]->load(scene,
                          {aligner.frames()[index], aligner.info(index), aligner.time_s(), aligner.lags_s()[index],
                           aligner.period_s(index)},
                          rig);
    }
}

void Sensors::jump() {
    for (const auto& sensor : all_) sensor->jump();
}

void Sensors::forget() {
    for (const auto& sensor : all_) sensor->forget();
}

void Sensors::gather(const Scene& scene, Pass pass, Evidence& evidence) {
    evidence.pictures.resize(scene.cameras.size());
    evidence.depths.clear();
    evidence.clouds.clear();
    evidence.depth_filter = scene.depth_filter;
    evidence.points_move = false;
    for (const auto& sensor : all_) sensor->add_evidence(scene, pass, evidence);
}

void Sensors::describe(Moment& moment) const {
    for (const auto& sensor : all_) sensor->describe(moment);
}

}  // namespace vs
