#pragma once

#include "app/window/theme.hpp"
#include "app/window/workspace.hpp"

namespace vs::panels {

/// The planner in the 3D view: a slice and a lattice of dots, in bands of colour.
class PlanLayer {
public:
    void sketch(const Workspace& work, Sketch& sketch);
    /// Against this corner, its lower right.
    void draw_legend(const Workspace& work, ImVec2 corner) const;

private:
    struct Band {
        double from = 0;  ///< The least value in it.
        std::uint32_t rgb = 0;
    };

    void choose_bands(const Workspace& work);
    /// Null where no point is fixed.
    [[nodiscard]] const Band* band_of(const Prospect& prospect) const;
    void sketch_slice(const Planner& planner, Sketch& sketch) const;

    PlanQuantity quantity_ = PlanQuantity::cameras;
    std::vector<Band> bands_;
};

/// Such as "4.2 cm".
std::string describe_length(double length_m);
/// What the plan says of the voxel of the slice at this pixel of the view, as a tooltip.
void probe_plan(const Workspace& work, const Camera& viewpoint, glm::vec2 pixel);

}  // namespace vs::panels
