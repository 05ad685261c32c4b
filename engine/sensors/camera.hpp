#pragma once

#include "engine/sensors/sensor.hpp"
#include "scene/scene.hpp"

namespace vs {

/// A camera's lens for pictures of `size`. Where the scene gives no resolution, the calibration is for `first_size`.
/// Throws an Error that names the camera if the pictures do not fit.
Lens lens_for(const Scene& scene, const SceneCamera& camera, glm::ivec2 first_size, glm::ivec2 size);

/// A camera that gives pictures, from files, a stream or the caller. It may move, if its frames bring poses.
class CameraSensor : public Sensor {
public:
    /// `backend` must outlive it.
    CameraSensor(Backend& backend, std::size_t index, Warn warn)
        : backend_(backend), index_(index), warn_(std::move(warn)) {}

    std::future<Aligner::Input> open(const Scene& scene, Opening& opening) override;
    void place(const Scene& scene, const SourceInfo& source, RigState& rig) const override;
    void load(const Scene& scene, const Arrival& arrival, RigState& rig) override;
    void jump() override { seen_s_ = INFINITY; }
    void add_evidence(const Scene& scene, Pass pass, Evidence& evidence) override;
    void describe(Moment& moment) const override;

protected:
    Backend& backend_;
    std::size_t index_;

private:
    [[nodiscard]] Camera placed(const Scene& scene, glm::ivec2 first_size, glm::ivec2 size) const;
    void fit_lens(const Scene& scene, const SourceInfo& source, RigState& rig);

    Warn warn_;
    FramePtr frame_;  ///< Null too if it fits no lens.
    double lag_s_ = 0;
    std::optional<Pose> pose_;  ///< The last that a frame brought.
    glm::ivec2 size_{0};        ///< Of the last frame that fitted.
    double seen_s_ = INFINITY;  ///< The last moment at which it had a frame.
    bool follows_gap_ = false;
    std::string misfit_;
};

}  // namespace vs
