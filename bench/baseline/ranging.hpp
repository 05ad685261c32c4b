// The straightforward methods that `depth`, `fusion` and `terrain` are measured beside, and checked against.
#pragma once

#include <memory>
#include <span>

#include "core/clouds/options.hpp"

namespace vs::bench {

// Every pointer is to the backend's memory, which the backend must have finished writing.

struct DepthWork {
    glm::ivec2 size;
    const std::uint8_t* rgb;
    const std::uint16_t* millimetres;
    const float* previous;
    DepthFilter filter;
    std::uint32_t* rgba;
    float *measured, *filtered;
};

/// As a lidar's driver lays it out.
struct LidarPoint {
    float x, y, z;
    std::uint32_t id;
    float intensity;
    std::uint8_t red, green, blue, alpha;
    double time;
};

struct KeptPoint {
    float x, y, z, intensity;
    std::uint32_t id;
    std::uint8_t red, green, blue, unused;
};

struct FusionWork {
    const LidarPoint* points;
    int count;
    glm::dmat3 rotation;
    glm::dvec3 position;
    Box crop;
    LidarPoint* moved;
    KeptPoint* kept;  ///< In no order.
    std::uint32_t* kept_count;
};

struct TerrainWork {
    const glm::vec3* vertices;
    int side;        ///< Of the model and of the image.
    float* heights;  ///< Minus infinity where nothing is drawn.
};

/// Each returns its milliseconds.
class RangingBaseline {
public:
    virtual ~RangingBaseline() = default;
    /// For each camera: a pass for colour, one for metres, and one that reads each pixel's whole patch.
    virtual double depth(std::span<const DepthWork> cameras) = 0;
    /// For each cloud: a pass that moves its points, and one that appends those in the box by an atomic counter.
    virtual double fusion(std::span<const FusionWork> clouds) = 0;
    /// Each triangle tests the pixels around it by barycentric coordinates in doubles.
    virtual double terrain(const TerrainWork& work) = 0;
};

/// Scalar, on one thread.
std::unique_ptr<RangingBaseline> make_cpu_ranging_baseline();
/// On the current device.
std::unique_ptr<RangingBaseline> make_cuda_ranging_baseline();

}  // namespace vs::bench
