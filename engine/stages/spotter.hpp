#pragma once

#include "core/base/camera_set.hpp"
#include "engine/stages/channel.hpp"
#include "track/history.hpp"
#include "track/outlook.hpp"
#include "track/spot_finder.hpp"

namespace vs {

struct Evidence;

/// Gives each camera's observations at a moment: the spots in its motion, or the points that its frame brings.
class Spotter {
public:
    /// Only the cameras in `wanted` are searched. `evidence` is null for frames that came alone.
    void start(Backend& backend, const Outlook& outlook, std::span<const Channel> channels, const Evidence* evidence,
               MotionModel model, CameraSet wanted, const std::uint32_t* changed);
    /// With what the backend has found since, lists the exposures without their spots. Returns about how many those
    /// will be. These three use only the host.
    std::size_t lay_out(const SpotKernels::Found& found, const Outlook& outlook, const Evidence* evidence);
    /// After that, gives one exposure its spots. Each may have a thread of its own.
    void fill(std::size_t view);
    /// Both, for all of them.
    void take(const SpotKernels::Found& found, const Outlook& outlook, const Evidence* evidence);
    [[nodiscard]] CameraSet wanted() const { return wanted_; }

    /// Replaces `observations` by all of them, camera by camera, each with its camera and its time.
    void list(const RigState& rig, std::vector<Observation>& observations) const;
    /// One for each view. Their spots have no camera or time of their own.
    [[nodiscard]] std::span<const Exposure> exposures() const { return exposures_; }
    /// How many spots the camera's last picture had, if that was too many to give any; otherwise 0.
    [[nodiscard]] std::uint32_t overflow(std::size_t camera) const { return overflows_[camera]; }

private:
    /// It has blobs, or points.
    struct Picture {
        std::span<const Blob> blobs;
        std::span<const Observation> points;
        int width = 0;
        SpotFinder finder;
        std::vector<Observation> unmasked;
    };

    [[nodiscard]] bool is_wanted(std::size_t camera) const { return wanted_[camera]; }

    CameraSet wanted_;
    std::vector<SpotJob> jobs_;
    std::array<Picture, max_cameras> pictures_;  ///< By camera.
    std::vector<Exposure> exposures_;
    std::array<std::uint32_t, max_cameras> overflows_{};
};

}  // namespace vs
