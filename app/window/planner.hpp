#pragma once

#include "calibrate/plan/plan.hpp"
#include "scene/scene.hpp"

namespace vs {

/// The plan of the scene as it is being edited, and a slice through its volume. Only what has changed is worked out.
class Planner {
public:
    /// `cameras` are the scene's, with their lenses. While `hurried`, a costly slice is coarser.
    void update(const Scene& scene, std::span<const Camera> cameras, const PlanSettings& settings, bool hurried,
                const Plan::Sights& sights = {});

    [[nodiscard]] const Plan& plan() const { return plan_; }
    [[nodiscard]] const PlanSurvey& survey() const { return survey_; }
    /// The slice's cells along its two axes, which are those after `axis`. A cell is a voxel, or a square of them.
    [[nodiscard]] glm::ivec2 cells() const { return cells_; }
    [[nodiscard]] const Prospect& cell(int x, int y) const { return row_of(slice_.data(), cells_.x, y)[x]; }
    /// `at` is in cells.
    [[nodiscard]] glm::dvec3 slice_point(glm::dvec2 at) const;
    /// The middle of the voxel where a ray meets the slice.
    [[nodiscard]] std::optional<glm::dvec3> voxel_on(glm::dvec3 eye, glm::dvec3 direction) const;

    int axis = 2;        ///< The slice is at right angles to this one.
    double share = 0.5;  ///< How far along that axis of the volume it lies.

private:
    Plan plan_;
    PlanSurvey survey_;
    std::vector<Prospect> slice_;
    glm::ivec2 cells_{0};

    // What those were made from.
    std::vector<SceneCamera> described_;
    std::vector<Camera> cameras_;
    Plan::Sights sights_;
    Grid grid_{.size = glm::ivec3(0)};
    PlanSettings settings_;
    int axis_ = 2, layer_ = 0;
};

}  // namespace vs
