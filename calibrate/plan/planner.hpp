#pragma once

#include "calibrate/plan/plan.hpp"
#include "scene/scene.hpp"

namespace vs {

/// `wanted`, with as many cameras as must agree in this scene.
PlanSettings plan_settings(const Scene& scene, PlanSettings wanted = {});

/// The plan of the scene as it is being edited, and a slice through its volume. Only what has changed is worked out.
class Planner {
public:
    /// `cameras` are the scene's, with their lenses. While `hurried`, a costly slice is coarser.
    void update(const Scene& scene, std::span<const Camera> cameras, const PlanSettings& settings, bool hurried,
                const Plan::Sights& sights = {});

    [[nodiscard]] const Plan& plan() const { return plan_; }
    [[nodiscard]] const PlanSurvey& survey() const { return survey_; }
    [[nodiscard]] const ShownPlan& shown() const { return shown_; }
    /// The middle of the voxel where a ray meets the slice.
    [[nodiscard]] std::optional<glm::dvec3> voxel_on(glm::dvec3 eye, glm::dvec3 direction) const;

    int axis = 2;        ///< The slice is at right angles to this one.
    double share = 0.5;  ///< How far along that axis of the volume it lies.

private:
    Plan plan_;
    PlanSurvey survey_;
    ShownPlan shown_;

    // What those were made from.
    std::vector<SceneCamera> described_;
    std::vector<Camera> cameras_;
    Plan::Sights sights_;
    PlanSettings settings_;
};

}  // namespace vs
