#pragma once

#include "core/storage.hpp"
#include "io/scene.hpp"
#include "io/source.hpp"

namespace vs {

/// The volume in a scene's `volume.source`, in a backend's memory.
class StoredVolume {
public:
    /// Gives the scene's grid the file's size, and its centre and voxel where the scene leaves them open.
    StoredVolume(Backend& backend, Scene& scene, const Warn& warn);

    /// Each voxel of `volume` becomes the brighter of the two.
    void lay_under(const Volume& volume) { backend_.fade(volume, store_.volume(), 1, false); }

private:
    Backend& backend_;
    VolumeStore store_;
};

}  // namespace vs
