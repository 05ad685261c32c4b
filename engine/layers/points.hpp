#pragma once

#include "engine/layers/layer.hpp"

namespace vs {

/// The most points that are drawn or accumulated. Of more, each cloud gives an even sample.
inline constexpr std::uint32_t max_shown_points = 16'000'000;

/// The points of the depth cameras and clouds, fused for the view and, if the scene asks, counted into the volume.
class PointLayer final : public Layer {
public:
    /// `backend` must outlive it.
    explicit PointLayer(Backend& backend) : backend_(backend), shown_(backend) {}

    void configure(const Scene& /*scene*/) override { has_changed_ = true; }
    void follow(const Scene& scene, const RigState& rig, Evidence& evidence) override;
    void add_to(const Volume& volume) override;
    void describe(Moment& moment, ImageLayout& layout) override;
    void paint(Surfaces& surfaces, PaintOrder order) override;

    /// Around all but the outermost few of a sample of the points, which lie near `origin`. Nothing if there are none.
    /// The depths must have been measured.
    std::optional<Box> take_stock(glm::dvec3 origin);

private:
    void fuse(std::uint32_t most, glm::dvec3 origin);
    void fuse_for_view();

    Backend& backend_;
    const Scene* scene_ = nullptr;
    const Evidence* evidence_ = nullptr;
    Fuser shown_;
    std::vector<PlacedCloud> clouds_;
    std::vector<ViewPoint> points_;
    bool is_fused_ = false, has_changed_ = false;
    std::optional<Box> extent_;
    std::vector<ShownPoints::DepthView> depth_views_;
    int point_rows_ = 0;
    std::vector<RgbdJob> jobs_;
    Buffer ramp_;
};

}  // namespace vs
