#pragma once

#include "core/backend/backend.hpp"
#include "core/stages/fusion.hpp"
#include "core/stages/raster.hpp"
#include "core/stages/survey.hpp"

namespace vs {

class DenseKernels;

/// A backend's loops over the maths of depth cameras, clouds and terrain. Calls take effect in order with the
/// backend's own, and every pointer within an argument is to the backend's memory.
class WorldKernels {
public:
    virtual ~WorldKernels() = default;

    /// Copies host memory, which may change as soon as this returns.
    virtual void send(std::span<const std::byte> from, void* to) = 0;

    /// At most max_cameras jobs.
    virtual void convert_rgbd(std::span<const RgbdJob> jobs, const DepthFilter& filter) = 0;
    virtual void survey(const SurveyJob& job) = 0;

    /// Writes the points that are kept to `fused`, which has room for every sample: cloud after cloud, each in its own
    /// order. `ends` receives, for each job, how many were kept up to its end. At most max_clouds jobs, none empty.
    virtual void fuse(std::span<const CloudJob> jobs, const FusionPlan& plan, std::uint8_t* fused,
                      std::uint32_t* ends) = 0;
    /// Adds 1 to the voxel of each point.
    virtual void deposit(std::span<const ViewPoint> points, float voxels_per_m, const Volume& volume) = 0;

    virtual void rasterise(const Mesh& mesh, const Raster& raster) = 0;
    /// Backend::project_consensus() for views with ground maps. It is apart so that scenes without pay nothing.
    virtual void project_over_ground(std::span<const View> views, int min_cameras, const Volume& volume) = 0;

    /// The `extras` of a SurfaceSet, once the renderer has released them. What is written into them is handed over
    /// by the next Backend::paint() with the same `order`.
    virtual std::span<const Canvas> open_extras(Surfaces& surfaces, PaintOrder order) = 0;
    /// Row after row, into an image of 16-byte texels that has room for them.
    virtual void paint_points(std::span<const ViewPoint> points, const Canvas& image) = 0;

    /// The kernels for plain arrays.
    virtual DenseKernels& dense() = 0;
};

/// Makes `buffer` hold at least `bytes`. What it held is lost if it grows, which it does with room to spare.
inline void make_room(Backend& backend, Buffer& buffer, std::size_t bytes) {
    if (buffer.memory && buffer.bytes >= bytes) return;
    const std::size_t spare = buffer.memory ? bytes / 4 : 0;
    buffer = {};
    buffer = backend.allocate(bytes + spare + 1);
}

/// A copy of `items` in the backend's memory, in `store`.
template <class Item>
Item* send_to(Backend& backend, std::span<const Item> items, Buffer& store) {
    make_room(backend, store, items.size_bytes());
    if (!items.empty()) backend.world().send(std::as_bytes(items), store.memory.get());
    return store.as<Item>();
}

}  // namespace vs
