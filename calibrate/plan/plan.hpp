// What a rig would give at each point, before it has filmed anything.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/geometry/camera.hpp"
#include "core/geometry/volume.hpp"
#include "core/pictures/picture.hpp"
#include "core/results/shown_plan.hpp"

namespace vs {

class GroundSight;

struct PlanSettings {
    double target_m = 0.5;  ///< A target's width.
    double sigma_px = 0.5;  ///< The error of a target's place in a picture, per axis.
    int min_cameras = 3;
    bool operator==(const PlanSettings&) const = default;
};

class Plan {
public:
    using Mask = std::shared_ptr<const MaskPicture>;
    using Sights = std::vector<std::shared_ptr<const GroundSight>>;

    Plan() = default;
    /// `masks` has one for each camera, which may be null, or is empty.
    Plan(std::vector<Camera> cameras, std::vector<Mask> masks, const PlanSettings& settings);

    /// A camera with a sight, which may be null, does not see what is more than `margin_m` behind the ground.
    void set_ground(Sights sights, double margin_m);

    [[nodiscard]] Prospect at(glm::dvec3 point) const;
    /// A box around the space that enough cameras share, as grid_for() gives. Nothing if no two share any.
    [[nodiscard]] std::optional<Grid> fit() const;

private:
    /// The only test of whether a camera sees a point.
    [[nodiscard]] bool sees(std::size_t camera, glm::dvec3 point) const;

    std::vector<Camera> cameras_;
    std::vector<Mask> masks_;
    PlanSettings settings_;
    Sights sights_;
    double margin_m_ = 1;
};

/// A plan over a volume, from voxels that are spread evenly through it.
struct PlanSurvey {
    PlanSurvey() = default;
    /// From about `count` voxels.
    PlanSurvey(const Plan& plan, const Grid& grid, int count);

    std::vector<PlanSample> samples;
    double by_two = 0, by_three = 0;  ///< Shares of the volume.
    /// Medians over the part that two cameras or more see; 0 if there is none.
    double error_m = 0, target_px = 0;
};

/// A pose for one more camera: in the widest gap of the ring that the others form around the volume, and aimed at its
/// centre.
Pose next_pose(std::span<const Pose> others, const Grid& grid);

}  // namespace vs
