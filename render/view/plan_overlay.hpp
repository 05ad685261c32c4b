#pragma once

#include "core/results/shown_plan.hpp"
#include "render/view/sketch.hpp"
#include "render/view/view_options.hpp"

struct ImVec2;

namespace vs {

/// The planner in the 3D view: a slice and a lattice of dots, in bands of colour.
class PlanOverlay {
public:
    /// `options` has a plan, of this many cameras.
    void sketch(Sketch& sketch, const ViewOptions& options, std::size_t cameras);
    /// For the last sketch. Against this corner, its lower right.
    void draw_legend(ImVec2 corner) const;

private:
    struct Band {
        double from = 0;  ///< The least value in it.
        std::uint32_t rgb = 0;
    };

    void choose_bands(const ViewOptions& options);
    /// Null where no point is fixed.
    [[nodiscard]] const Band* band_of(const Prospect& prospect) const;
    void sketch_slice(const ShownPlan& plan, Sketch& sketch) const;

    PlanQuantity quantity_ = PlanQuantity::cameras;
    std::vector<Band> bands_;
    std::size_t cameras_ = 0;
    double target_m_ = 0;
};

/// Such as "4.2 cm".
std::string describe_length(double length_m);

}  // namespace vs
