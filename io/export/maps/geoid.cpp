#include "io/export/maps/geoid.hpp"

#include <proj.h>

#include "core/base/error.hpp"

namespace vs {

struct Geoid::Grid {
    std::unique_ptr<PJ_CONTEXT, decltype(&proj_context_destroy)> context{proj_context_create(), proj_context_destroy};
    std::unique_ptr<PJ, decltype(&proj_destroy)> shift{nullptr, proj_destroy};
};

Geoid::Geoid() : grid_(std::make_unique<Grid>()) {
    proj_log_level(grid_->context.get(), PJ_LOG_NONE);
    proj_context_set_enable_network(grid_->context.get(), 0);
    grid_->shift.reset(proj_create(grid_->context.get(), "+proj=vgridshift +grids=egm96_15.gtx +multiplier=-1"));
    if (!grid_->shift) throw Error("heights above the sea need the geoid egm96_15.gtx; install the package proj-data");
}

Geoid::~Geoid() = default;

double Geoid::height_above_sea(const Geodetic& place) const {
    const PJ_COORD at = proj_coord(proj_torad(place.longitude), proj_torad(place.latitude), place.height, 0);
    return proj_trans(grid_->shift.get(), PJ_FWD, at).lpz.z;
}

}  // namespace vs
