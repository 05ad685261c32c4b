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
    /// With what the backend has found since. It uses only the host.
    void take(const SpotKernels::Found& found, const Outlook& outlook, const Evidence* evidence);
    [[nodiscard]] CameraSet wanted() const { return wanted_; }

    /// Replaces `observations` by all of them, camera by camera, each with its camera and its time.
    void list(const RigState& rig, std::vector<Observation>& observations) const;
    /// One for each view. Their spots have no camera or time of their own.
    [[nodiscard]] std::span<const Exposure> exposures() const { return exposures_; }
    /// How many spots the camera's last picture had, if that was too many to give any; otherwise 0.
    [[nodiscard]] std::uint32_t overflow(std::size_t camera) const { return overflows_[camera]; }

private:
    [[nodiscard]] bool is_wanted(std::size_t camera) const { return wanted_[camera]; }

    CameraSet wanted_;
    SpotFinder finder_;
    std::vector<SpotJob> jobs_;
    std::array<std::vector<Observation>, max_cameras> points_;
    std::vector<Exposure> exposures_;
    std::array<std::uint32_t, max_cameras> overflows_{};
};

}  // namespace vs
