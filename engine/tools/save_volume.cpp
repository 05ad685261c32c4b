#include "engine/tools/save_volume.hpp"

#include "engine/engine.hpp"
#include "io/volume/volume_file.hpp"

namespace vs {

void save_volume(const Engine& engine, Backend& backend, OutputFile& file, const Path& name) {
    const Scene& scene = engine.scene();
    // What is shown of a stored volume lacks its negative and its faintest values.
    const HostVolume volume =
        scene.is_only_volume() ? read_volume(scene.resolve(scene.volume_source)) : HostVolume(backend, engine.volume());
    const bool is_nrrd = volume_format_of(name, VolumeFormat::npy) == VolumeFormat::nrrd;
    write_volume(file, is_nrrd ? VolumeFormat::nrrd : VolumeFormat::npy, volume, scene.grid());
}

}  // namespace vs
