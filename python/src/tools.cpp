#include "python/src/tools.hpp"

#include <algorithm>

#include <glm/geometric.hpp>

#include "core/base/error.hpp"
#include "core/stages/depth.hpp"
#include "core/stages/pixeltovoxel.hpp"
#include "core/stages/terrain.hpp"
#include "engine/stages/fuser.hpp"

namespace vs::python {
namespace {

/// `step` is the bytes from one field to the next.
CloudLayout layout_of(std::int64_t fields, Scalar type, std::int64_t step, std::int64_t stride) {
    CloudLayout layout{static_cast<int>(stride)};
    for (int field = 0; field < fields; ++field) {
        layout.fields.push_back({field < 3 ? std::string(1, static_cast<char>('x' + field)) : std::to_string(field),
                                 {static_cast<std::uint16_t>(field * step), type}});
    }
    return layout;
}

/// Whether a layout can describe it.
bool has_short_rows(const Array& cloud) {
    return cloud.strides[0] >= 0 && cloud.strides[0] < 1 << 16 && cloud.strides[1] >= 0 &&
           cloud.strides[1] * cloud.shape[1] < 1 << 16;
}

bool has_rows(const Array& pictures) {
    const std::size_t last = pictures.shape.size() - 1;
    const int sample = bytes_of(pictures.type);
    return pictures.strides[last] == sample && pictures.strides[last - 1] >= pictures.shape[last] * sample &&
           pictures.strides[last - 1] < 1 << 30;
}

GreyImage image_of(const Array& picture) {
    const SampleType type = picture.type == Scalar::u8    ? SampleType::uint8
                            : picture.type == Scalar::u16 ? SampleType::uint16
                                                          : SampleType::float32;
    return {picture.data, picture.picture_size(), type, picture.strides[0], picture.gpu != host};
}

void check_finite(Device& device, const Array& array, const std::string& name) {
    if (!device.is_finite(array)) throw std::invalid_argument(name + " holds NaN or infinity");
}

}  // namespace

FusedArrays fuse_arrays(Device& device, const std::vector<Array>& clouds, const std::vector<Pose>& poses,
                        const Box& crop, std::uint32_t most) {
    const std::int64_t fields = clouds.at(0).shape.at(1);
    const bool are_floats = std::ranges::all_of(clouds, [](const Array& cloud) { return cloud.type == Scalar::f32; });
    // Further out, a float has lost its millimetres.
    const bool are_near =
        std::ranges::all_of(poses, [](const Pose& pose) { return glm::length(pose.position) < 4096; });
    const Scalar type = are_floats && are_near ? Scalar::f32 : Scalar::f64;
    std::vector<Array> near;
    std::vector<CloudLayout> layouts;
    for (const Array& cloud : clouds) {
        Array& own = near.emplace_back(device.within_reach(cloud));
        if (!has_short_rows(own)) own = device.copy(own, type);
        layouts.push_back(layout_of(fields, own.type, own.strides[1], own.strides[0]));
    }
    std::vector<PlacedCloud> placed;
    for (std::size_t index = 0; index < near.size(); ++index) {
        placed.push_back({&layouts[index], near[index].data, static_cast<std::uint32_t>(near[index].shape[0]),
                          poses.at(index), most});
    }
    const auto fuser = std::make_shared<Fuser>(device.backend());
    fuser->fuse(placed, layout_of(fields, type, bytes_of(type), fields * bytes_of(type)), crop, glm::dvec3(0));
    const Shape shape{fuser->count(), fields};
    return {fuser->count() == 0 ? device.allocate(type, shape)
                                : Array::packed(fuser, const_cast<std::uint8_t*>(fuser->points<std::uint8_t>().data()),
                                                type, shape, device.gpu()),
            {fuser->ends().begin(), fuser->ends().end()}};
}

Array filter_depth(Device& device, const Array& depth, const std::optional<Array>& previous, double scale,
                   double offset_m, const DepthFilter& filter) {
    Array near = device.within_reach(depth);
    if (!has_rows(near)) near = device.copy(near, near.type);
    const Array past = previous ? device.packed(*previous, Scalar::f32) : Array{};
    if (previous) check_finite(device, past, "previous");
    Array metres = device.allocate(Scalar::f32, depth.shape);
    RgbdJob job;
    job.depth = {near.data, static_cast<int>(near.strides[0]), near.picture_size(), 1, bytes_of(near.type)};
    job.depth_gain = {static_cast<float>(scale), static_cast<float>(offset_m)};
    job.previous = reinterpret_cast<const float*>(past.data);
    job.metres = reinterpret_cast<float*>(metres.data);
    device.backend().depth().convert({&job, 1}, filter);
    device.wait();
    return metres;
}

Array rasterise(Device& device, const Array& vertices, glm::ivec2 size) {
    const Array mesh = device.packed(vertices, Scalar::f32);
    Array raster = device.allocate(Scalar::f32, {size.y, size.x});
    device.backend().terrain().rasterise({reinterpret_cast<const glm::vec3*>(mesh.data), mesh.picture_size()},
                                         {reinterpret_cast<float*>(raster.data), size});
    device.wait();
    return raster;
}

Array checked_frames(Device& device, const Array& frames, const std::string& name) {
    const Array near = device.within_reach(frames);
    check_finite(device, near, name);
    const Scalar type = near.type == Scalar::u8 || near.type == Scalar::u16 ? near.type : Scalar::f32;
    return type == near.type && has_rows(near) ? near : device.copy(near, type);
}

Array blurred(Device& device, const Array& volume, const std::string& name, double sigma) {
    const Array values = device.packed(volume, Scalar::f32);
    check_finite(device, values, name);
    const Shape& shape = values.shape;
    return device.adopt(gaussian_blur(device.backend(), reinterpret_cast<const float*>(values.data), values.gpu != host,
                                      {shape.at(0), shape.at(1), shape.at(2)}, sigma),
                        Scalar::f32, shape);
}

Array difference(Device& device, const Array& before, const Array& now) {
    Backend& backend = device.backend();
    if (now.shape.size() == 2)
        return device.adopt(absolute_difference(backend, image_of(before), image_of(now)), Scalar::f32, now.shape);
    Array result = device.allocate(Scalar::f32, now.shape);
    for (std::int64_t index = 0; index < now.shape[0]; ++index) {
        backend.pixeltovoxel().difference({image_of(now.at(index)), image_of(before.at(index))},
                                          reinterpret_cast<float*>(result.at(index).data));
    }
    device.wait();
    return result;
}

Rays::Rays(std::shared_ptr<Device> device, const Grid& grid)
    : device_(std::move(device)), grid_(device_->backend(), grid) {}

/// DLPack orders only the hand-over. Work that was queued since, on streams that are not known here, must see the
/// values as they were.
void Rays::wait_for_readers() {
    if (is_shared_) device_->kernels().wait_for_all();
}

void Rays::add(const RayCamera& camera, const std::optional<Array>& before, const Array& now,
               const RayOptions& options) {
    wait_for_readers();
    before ? grid_.add(camera, image_of(*before), image_of(now), options) : grid_.add(camera, image_of(now), options);
}

void Rays::clear() {
    wait_for_readers();
    grid_.clear();
}

Array Rays::view() {
    is_shared_ = true;
    const glm::ivec3 size = grid_.grid().size;
    return Array::packed(shared_from_this(), grid_.values(), Scalar::f32, {size.x, size.y, size.z}, device_->gpu());
}

Array Rays::copy_to_host() {
    wait_for_readers();
    const glm::ivec3 size = grid_.grid().size;
    Array copy = allocate_on_host(Scalar::f32, {size.x, size.y, size.z});
    grid_.download({reinterpret_cast<float*>(copy.data), grid_.grid().voxel_count()});
    return copy;
}

}  // namespace vs::python
