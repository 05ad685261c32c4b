#pragma once

#include "engine/sensors/camera.hpp"

namespace vs {

struct RichFrame;

/// A camera that measures distances. Its picture is only shown: what moves before it is found among its points.
///
/// A frame can be computed as often as wanted with other settings; only once it is committed does the next build on it.
class DepthSensor final : public CameraSensor {
public:
    using CameraSensor::CameraSensor;

    void load(const Scene& scene, const Arrival& arrival, RigState& rig) override;
    /// The filter and the background start again.
    void forget() override { is_committed_ = has_past_ = false; }
    void add_evidence(const Scene& scene, Pass pass, Evidence& evidence) override;

private:
    struct State {
        Buffer metres, background;
        Pose pose;
    };

    [[nodiscard]] std::uint32_t count() const { return static_cast<std::uint32_t>(depth_.size.x * depth_.size.y); }
    void upload();
    void follow_scene(const Scene& scene);
    SurveyJob survey_job(const MotionSettings& motion);

    std::shared_ptr<const RichFrame> frame_;  ///< The last, also while it is not present.
    bool is_present_ = false;
    double lag_s_ = 0;
    glm::ivec2 first_size_{0};
    Lens lens_;
    std::optional<Calibration> calibration_;  ///< What the lens was made from.
    std::shared_ptr<const MaskPicture> mask_picture_;

    // In the backend's memory.
    Pixels colour_, depth_, mask_;
    Buffer colour_store_, depth_store_, mask_store_, points_, moving_;
    State now_, before_;
    bool is_committed_ = false, has_past_ = false;
};

}  // namespace vs
