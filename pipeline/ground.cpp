#include "pipeline/ground.hpp"

#include "core/error.hpp"
#include "core/world/kernels.hpp"

namespace vs {

void Ground::read(const Scene& scene) {
    const auto file_of = [&](const std::string& written) {
        std::error_code ignored;
        return written.empty() ? Path() : weakly_canonical(scene.resolve(written), ignored);
    };
    const SceneTerrain& wanted = scene.world.terrain;
    const std::array files{file_of(wanted.source), file_of(wanted.image)};
    if (files == files_ && scene.site == site_ && (terrain_ || wanted.source.empty())) return;
    terrain_ = wanted.source.empty() ? nullptr : load_terrain(scene);
    files_ = files;
    site_ = scene.site;
    retired_ = std::exchange(lookouts_, {});
    const Grid& grid = scene.settings.grid;
    const glm::dvec3 low = grid.corner();
    const glm::dvec3 high = low + grid.extent();
    if (terrain_ && warn_ &&
        (terrain_->low.x > high.x || terrain_->low.y > high.y || terrain_->high.x < low.x || terrain_->high.y < low.y))
        warn_(fmt::format("{}: no part of the terrain is under the volume; check [site]", scene.place(wanted.line)));
}

void Ground::look(const std::string& name, const Camera& camera, Lookout& lookout) {
    const glm::dvec3 eye = camera.pose.position;
    if (lookout.buried_at == eye || (lookout.sight && lookout.sight->is_for(camera))) return;
    // From below, the ground would hide the whole sky.
    if (const double depth_m = terrain_->height_at(eye).value_or(eye.z) - eye.z; depth_m > 0) {
        if (!lookout.buried_at && warn_) {
            warn_(
                fmt::format("camera \"{}\" is {:.1f} m below the terrain, which therefore hides nothing from it; "
                            "check its height and the terrain's datum",
                            name, depth_m));
        }
        lookout.sight = nullptr;
        lookout.buried_at = eye;
        return;
    }
    lookout.buried_at.reset();
    lookout.sight = std::make_shared<const GroundSight>(backend_, *terrain_, camera);
    send_to<float>(backend_, lookout.sight->nearness(), lookout.map);
}

void Ground::place(const Scene& scene, std::span<const Camera> cameras, Processor& processor) {
    lookouts_.resize(cameras.size());
    for (std::size_t index = 0; index < cameras.size(); ++index) {
        Lookout& lookout = lookouts_[index];
        if (terrain_) look(scene.cameras[index].name, cameras[index], lookout);
        const bool hides = lookout.sight && lookout.sight->share() > 0;
        processor.set_ground(index, hides ? lookout.sight->map(lookout.map.as<float>()) : GroundMap{});
    }
    retired_.clear();
}

std::vector<std::shared_ptr<const GroundSight>> Ground::sights() const {
    std::vector<std::shared_ptr<const GroundSight>> all;
    all.reserve(lookouts_.size());
    for (const Lookout& lookout : lookouts_) all.push_back(lookout.sight);
    return all;
}

}  // namespace vs
