#pragma once

#include "core/picture.hpp"
#include "core/world/fuser.hpp"

namespace vs {

/// One depth camera's frame, filter, background and points, in a backend's memory. A frame goes through load(), the
/// RGB-D pass and the survey, as often as wanted with other settings; only after commit() does the next build on it.
class DepthChannel {
public:
    /// The pixels must stay as they are until the next load().
    void load(Backend& backend, const Pixels& colour, const Pixels& depth);
    /// `is_moving` says that a change of pose is the camera's own movement, and not a correction.
    void place(const Camera& camera, bool is_moving);
    void set_mask(Backend& backend, std::shared_ptr<const MaskPicture> mask);
    void commit() { committed_ = true; }
    /// The filter and the background start again.
    void forget() { committed_ = has_past_ = false; }

    [[nodiscard]] RgbdJob rgbd_job(Gain depth_gain) const;
    /// Finds the points, and with `motion` those that move. After the RGB-D pass.
    void survey(Backend& backend, const MotionSettings* motion);

    [[nodiscard]] const Camera& camera() const { return camera_; }
    [[nodiscard]] bool has_colour() const { return colour_.data != nullptr; }
    /// x, y, z, and colour if there is any.
    [[nodiscard]] PlacedCloud points() const;
    /// x, y, z and "pixel", which is y * width + x.
    [[nodiscard]] PlacedCloud moving_points() const;

private:
    struct State {
        Buffer metres, background;
        Pose pose;
    };

    [[nodiscard]] std::uint32_t count() const { return static_cast<std::uint32_t>(depth_.size.x * depth_.size.y); }

    Camera camera_;
    bool is_moving_ = false;
    Pixels colour_, depth_, mask_;
    Buffer colour_store_, depth_store_, mask_store_, points_, moving_;
    std::shared_ptr<const MaskPicture> mask_picture_;
    State now_, before_;
    bool committed_ = false, has_past_ = false;
};

}  // namespace vs
