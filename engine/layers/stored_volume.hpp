#pragma once

#include "core/backend/storage.hpp"
#include "engine/layers/layer.hpp"
#include "io/source/source.hpp"
#include "scene/scene.hpp"

namespace vs {

/// The volume in a scene's `volume.source`, in a backend's memory.
class StoredVolume final : public Layer {
public:
    /// Gives the scene's grid the file's size, and its centre and voxel where the scene leaves them open.
    StoredVolume(Backend& backend, Scene& scene, const Warn& warn);

    void configure(const Scene& scene) override;
    /// Each voxel of `volume` becomes the brighter of the two.
    void add_to(const Volume& volume) override;

private:
    Backend& backend_;
    VolumeStore store_;
};

}  // namespace vs
