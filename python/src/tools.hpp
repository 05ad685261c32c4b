// The pipeline's kernels for clouds, depth, terrain and rays, on Arrays. The package has checked their shapes and
// types. Results are in the backend's memory.
#pragma once

#include "core/geometry/camera.hpp"
#include "io/pixeltovoxel/ray_grid.hpp"
#include "python/src/device.hpp"

namespace vs::python {

struct FusedArrays {
    Array points;
    std::vector<std::uint32_t> ends;  ///< For each cloud, how many points were kept up to its end.
};

/// Each cloud is indexed [point][field], with x, y and z first. `most` is how many points of each are looked at.
FusedArrays fuse_arrays(Device& device, const std::vector<Array>& clouds, const std::vector<Pose>& poses,
                        const Box& crop, std::uint32_t most);
/// Metres, as floats.
Array filter_depth(Device& device, const Array& depth, const std::optional<Array>& previous, double scale,
                   double offset_m, const DepthFilter& filter);
/// `vertices` is indexed [row][column][x, y, value].
Array rasterise(Device& device, const Array& vertices, glm::ivec2 size);

/// Both throw std::invalid_argument, with that name, for NaN or infinity.
Array checked_frames(Device& device, const Array& frames, const std::string& name);
Array blurred(Device& device, const Array& volume, const std::string& name, double sigma);
/// Of pictures, or stacks of them, that checked_frames() gave.
Array difference(Device& device, const Array& before, const Array& now);

/// A RayGrid that other libraries may look into.
class Rays : public std::enable_shared_from_this<Rays> {
public:
    Rays(std::shared_ptr<Device> device, const Grid& grid);

    /// Of pictures that checked_frames() gave.
    void add(const RayCamera& camera, const std::optional<Array>& before, const Array& now, const RayOptions& options);
    void clear();
    /// Its own memory.
    Array view();
    Array copy_to_host();

private:
    void wait_for_readers();

    std::shared_ptr<Device> device_;
    RayGrid grid_;
    bool is_shared_ = false;
};

}  // namespace vs::python
