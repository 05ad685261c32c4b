#pragma once

#include "core/backend/backend.hpp"
#include "core/clouds/cloud.hpp"
#include "core/geometry/camera.hpp"

namespace vs {

/// A cloud in a backend's memory, and its place in the world.
struct PlacedCloud {
    const CloudLayout* layout = nullptr;
    const std::uint8_t* data = nullptr;
    std::uint32_t count = 0;
    Pose pose;
    std::uint32_t most = max_cloud_points;  ///< It is sampled evenly down to this many.
    float intensity_scale = 1;              ///< For the shade.
};

/// A fused field that holds the intensity, scaled to be shown. No file can name a field so.
inline constexpr const char* shade_field = "shade of intensity";

/// A layout for fused points: x, y and z as doubles, then the `names` that are not those. "rgb" stands for red, green
/// and blue, "normal" for its three parts, and "source" is the cloud's number. A field takes a type that holds its
/// value in any of the `sources`. Throws an Error for a name that none of them has.
CloudLayout fused_layout(std::span<const std::string> names, std::span<const CloudLayout* const> sources);
/// Colour and intensity, as far as any source has them.
std::vector<std::string> usual_fields(std::span<const CloudLayout* const> sources);

/// Fuses clouds on a backend, and keeps the result there.
class Fuser {
public:
    /// `backend` must outlive it.
    explicit Fuser(Backend& backend) : backend_(backend) {}

    /// Positions are stored less `origin`. Fields of `layout` must be aligned, with x, y and z first.
    void fuse(std::span<const PlacedCloud> clouds, const CloudLayout& layout, const Box& crop, glm::dvec3 origin);
    /// The same without waiting for the result, so that ends() and count() are not yet up to date.
    void start(std::span<const PlacedCloud> clouds, const CloudLayout& layout, const Box& crop, glm::dvec3 origin);
    void finish();

    /// For each cloud, how many points were kept up to its end.
    [[nodiscard]] std::span<const std::uint32_t> ends() const { return ends_; }
    [[nodiscard]] std::uint32_t count() const { return ends_.empty() ? 0 : ends_.back(); }
    template <class Point>
    [[nodiscard]] std::span<const Point> points() const {
        return {fused_.as<Point>(), count()};
    }
    /// A copy on the host, with the layout that it was fused into.
    [[nodiscard]] Cloud download(const CloudLayout& layout) const;

private:
    Backend& backend_;
    std::vector<CloudJob> jobs_;
    std::vector<std::uint32_t> ends_;  ///< Between start() and finish(): how many jobs there are up to each cloud.
    Buffer fused_, job_ends_;
};

}  // namespace vs
