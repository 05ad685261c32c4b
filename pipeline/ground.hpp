#pragma once

#include "core/processor.hpp"
#include "io/source.hpp"
#include "io/terrain.hpp"

namespace vs {

/// A scene's terrain, and each camera's depth map of it in a backend's memory.
class Ground {
public:
    /// `backend` must outlive it.
    Ground(Backend& backend, Warn warn) : backend_(backend), warn_(std::move(warn)) {}

    /// Reads the terrain if its files or the site are new. If it throws, nothing has changed.
    void read(const Scene& scene);
    /// Draws the maps of the cameras that have changed, and gives every camera of the processor its own.
    void place(const Scene& scene, std::span<const Camera> cameras, Processor& processor);

    /// Null for none.
    [[nodiscard]] const std::shared_ptr<const PlacedTerrain>& terrain() const { return terrain_; }
    [[nodiscard]] std::vector<std::shared_ptr<const GroundSight>> sights() const;

private:
    struct Lookout {
        std::shared_ptr<const GroundSight> sight;
        Buffer map;
        std::optional<glm::dvec3> buried_at;
    };

    void look(const std::string& name, const Camera& camera, Lookout& lookout);

    Backend& backend_;
    Warn warn_;
    std::array<Path, 2> files_;
    std::optional<GeoSite> site_;
    std::shared_ptr<const PlacedTerrain> terrain_;
    std::vector<Lookout> lookouts_;
    std::vector<Lookout> retired_;  ///< The processor may refer to their maps until the next place().
};

}  // namespace vs
