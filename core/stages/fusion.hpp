// Cloud fusion for one point. Positions are doubles until they are stored, so map coordinates keep their millimetres.
#pragma once

#include <span>

#include "core/clouds/options.hpp"
#include "core/geometry/volume.hpp"

namespace vs {

struct Canvas;

enum class Scalar : std::uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f32, f64, none };

VS_HD constexpr int bytes_of(Scalar type) {
    if (type == Scalar::none) return 0;
    return type == Scalar::f32 ? 4 : (type == Scalar::f64 ? 8 : 1 << (static_cast<int>(type) / 2));
}

/// Files pack their fields without regard to alignment.
template <class T>
VS_HD T load_as(const std::uint8_t* at) {
#ifdef __CUDA_ARCH__
    if (reinterpret_cast<std::uintptr_t>(at) % sizeof(T) == 0) return *reinterpret_cast<const T*>(at);
#endif
    T value;
    memcpy(&value, at, sizeof value);
    return value;
}

/// On a GPU, `at` must be aligned.
template <class T>
VS_HD void store_as(std::uint8_t* at, T value) {
#ifdef __CUDA_ARCH__
    *reinterpret_cast<T*>(at) = value;
#else
    memcpy(at, &value, sizeof value);
#endif
}

VS_HD double load_scalar(const std::uint8_t* at, Scalar type) {
    if (type == Scalar::f32) return load_as<float>(at);
    if (type == Scalar::f64) return load_as<double>(at);
    if (type == Scalar::i32) return load_as<std::int32_t>(at);
    if (type == Scalar::u8) return *at;
    if (type == Scalar::u16) return load_as<std::uint16_t>(at);
    if (type == Scalar::u32) return load_as<std::uint32_t>(at);
    if (type == Scalar::i8) return load_as<std::int8_t>(at);
    if (type == Scalar::i16) return load_as<std::int16_t>(at);
    if (type == Scalar::i64) return static_cast<double>(load_as<std::int64_t>(at));
    return type == Scalar::u64 ? static_cast<double>(load_as<std::uint64_t>(at)) : 1;
}

/// `type` is f32, f64 or u8.
VS_HD void store_scalar(std::uint8_t* at, Scalar type, double value) {
    if (type == Scalar::f32) {
        store_as(at, static_cast<float>(value));
    } else if (type == Scalar::f64) {
        store_as(at, value);
    } else {
        *at = value > 0 ? static_cast<std::uint8_t>(lesser(value, 255.0) + 0.5) : 0;
    }
}

/// Where a number is within a point.
struct FieldSlot {
    std::uint16_t offset = 0;
    Scalar type = Scalar::none;  ///< Read, none gives 1.
    bool operator==(const FieldSlot&) const = default;
};

/// Bit for bit if the types are the same and `scale` is 1.
struct FieldCopy {
    FieldSlot from, to;
    float scale = 1;
};

inline constexpr int max_clouds = 64;
inline constexpr int max_fused_fields = 16;
inline constexpr int max_fused_stride = 160;
/// In one cloud, and in all that are fused at once.
inline constexpr std::uint32_t max_cloud_points = 500'000'000;

/// One cloud's part in FusionKernels::fuse().
struct CloudJob {
    const std::uint8_t* data = nullptr;
    std::uint32_t count = 0;
    std::uint32_t samples = 0;  ///< How many of them are looked at, evenly spread. At most `count`.
    int stride = 0;
    FieldSlot position[3];
    FieldSlot normal[3];
    glm::dmat3 linear{1};  ///< world = linear * position + shift
    glm::dvec3 shift{0};
    glm::mat3 rotation{1};  ///< For the normal.
    int copy_count = 0;
    FieldCopy copies[max_fused_fields];

    [[nodiscard]] VS_HD const std::uint8_t* sample(std::uint32_t index) const {
        const std::uint64_t point = samples == count ? index : std::uint64_t{index} * count / samples;
        return data + point * static_cast<std::uint64_t>(stride);
    }
    [[nodiscard]] VS_HD static glm::dvec3 vector_in(const std::uint8_t* point, const FieldSlot* slots) {
        return {load_scalar(point + slots[0].offset, slots[0].type),
                load_scalar(point + slots[1].offset, slots[1].type),
                load_scalar(point + slots[2].offset, slots[2].type)};
    }
    [[nodiscard]] VS_HD glm::dvec3 place(const std::uint8_t* point) const {
        return linear * vector_in(point, position) + shift;
    }
};

/// What all clouds of one fusion share. A fused point starts with its position less `origin`.
struct FusionPlan {
    Box crop;
    glm::dvec3 origin{0};
    Scalar position_type = Scalar::f32;
    int stride = 12;         ///< A multiple of 4, and of the size of each field.
    int normal_offset = -1;  ///< Of three floats; negative for none.
};

VS_HD void copy_field(const FieldCopy& copy, const std::uint8_t* point, std::uint8_t* fused) {
    const std::uint8_t* from = point + copy.from.offset;
    std::uint8_t* to = fused + copy.to.offset;
    const int bytes = bytes_of(copy.to.type);
    if (copy.from.type != copy.to.type || copy.scale != 1) {
        store_scalar(to, copy.to.type, load_scalar(from, copy.from.type) * copy.scale);
    } else if (bytes == 4) {
        store_as(to, load_as<std::uint32_t>(from));
    } else if (bytes == 8) {
        store_as(to, load_as<std::uint64_t>(from));
    } else if (bytes == 2) {
        store_as(to, load_as<std::uint16_t>(from));
    } else {
        *to = *from;
    }
}

VS_HD void write_position(Scalar type, glm::dvec3 position, std::uint8_t* fused) {
    const int step = bytes_of(type);
    store_scalar(fused, type, position.x);
    store_scalar(fused + step, type, position.y);
    store_scalar(fused + 2 * step, type, position.z);
}

VS_HD bool has_normal(const CloudJob& job, const FusionPlan& plan) {
    return plan.normal_offset >= 0 && job.normal[0].type != Scalar::none;
}

VS_HD void write_normal(const CloudJob& job, const FusionPlan& plan, const std::uint8_t* point, std::uint8_t* fused) {
    const glm::vec3 normal = job.rotation * glm::vec3(CloudJob::vector_in(point, job.normal));
    store_as(fused + plan.normal_offset, normal.x);
    store_as(fused + plan.normal_offset + 4, normal.y);
    store_as(fused + plan.normal_offset + 8, normal.z);
}

/// `fused` holds zeros, which stay in the fields that this cloud lacks.
VS_HD void write_fused(const CloudJob& job, const FusionPlan& plan, const std::uint8_t* point, glm::dvec3 world,
                       std::uint8_t* fused) {
    write_position(plan.position_type, world - plan.origin, fused);
    for (int index = 0; index < job.copy_count; ++index) copy_field(job.copies[index], point, fused);
    if (has_normal(job, plan)) write_normal(job, plan, point, fused);
}

/// A fused point as the view draws it and the volume takes it: from the volume's centre, with one word of fields.
struct alignas(16) ViewPoint {
    float x, y, z;
    std::uint32_t extra;
};

/// False for a point outside the volume.
VS_HD bool voxel_of(const ViewPoint& point, const Volume& volume, float voxels_per_m, glm::ivec3& voxel) {
    const glm::vec3 size(volume.size);
    const glm::vec3 at = glm::vec3(point.x, point.y, point.z) * voxels_per_m + 0.5F * size;
    if (!(at.x >= 0 && at.y >= 0 && at.z >= 0 && at.x < size.x && at.y < size.y && at.z < size.z)) return false;
    voxel = glm::ivec3(at);
    return true;
}

class FusionKernels {
public:
    virtual ~FusionKernels() = default;

    /// Writes the points that are kept to `fused`, which has room for every sample: cloud after cloud, each in its own
    /// order. `ends` receives, for each job, how many were kept up to its end. At most max_clouds jobs, none empty.
    virtual void fuse(std::span<const CloudJob> jobs, const FusionPlan& plan, std::uint8_t* fused,
                      std::uint32_t* ends) = 0;
    /// Adds 1 to the voxel of each point.
    virtual void deposit(std::span<const ViewPoint> points, float voxels_per_m, const Volume& volume) = 0;
    /// Row after row, into an image of 16-byte texels that has room for them.
    virtual void paint_points(std::span<const ViewPoint> points, const Canvas& image) = 0;
};

}  // namespace vs
