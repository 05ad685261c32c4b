#pragma once

#include "core/world/depth_channel.hpp"
#include "io/world_sources.hpp"

namespace vs {

/// A scene's depth cameras and clouds at one moment, in a backend's memory. They are numbered in that order.
class Sensors {
public:
    struct Depth {
        std::size_t camera;  ///< Its index in the scene.
        std::shared_ptr<const RichFrame> frame;
        glm::ivec2 first_size{0};
        bool present = false;
        DepthChannel channel;
        std::optional<Calibration> calibration;  ///< What the channel's lens was made from.
    };

    /// `backend` must outlive it. Later scenes must have the same depth cameras and clouds.
    Sensors(Backend& backend, const Scene& scene);

    [[nodiscard]] std::size_t count() const { return depths_.size() + clouds_.size(); }
    /// A frame of that sensor's source. Null means that it has none; the same frame again, that it has no newer one.
    void load(std::size_t sensor, const FramePtr& frame);
    void forget();

    /// Filters the depth frames and finds their points, and with `motion` those that move.
    void measure(const Scene& scene, const MotionSettings* motion, bool commit);
    /// One for each sensor, as the last measure() left them. One without a frame has no points.
    [[nodiscard]] std::span<const PlacedCloud> clouds() const { return placed_; }
    [[nodiscard]] std::span<const Depth> depths() const { return depths_; }
    [[nodiscard]] static RgbdJob rgbd_job(const Scene& scene, const Depth& depth);

private:
    struct Points {
        std::shared_ptr<const CloudFrame> frame;
        bool present = false;
        Buffer store;
    };

    void place(const Scene& scene, Depth& depth);

    Backend& backend_;
    std::vector<Depth> depths_;
    std::vector<Points> clouds_;
    std::vector<RgbdJob> jobs_;
    std::vector<PlacedCloud> placed_;
};

}  // namespace vs
