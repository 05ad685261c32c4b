// Consensus over terrain: a camera from which the ground hides a voxel has no vote on it.
#pragma once

#include "core/stages/consensus.hpp"

namespace vs {

/// The ground may hide any camera that sees no motion, so only those that do can rule a cube out.
VS_HD bool may_light_over_ground(const View* views, int count, glm::ivec3 corner, int side) {
    int moving = 0;
    for (int camera = 0; camera < count; ++camera) moving += sight_of_cube(views[camera], corner, side).moving ? 1 : 0;
    return moving >= 2;
}

VS_HD float value_over_ground(const View* views, int count, int min_cameras, glm::ivec3 voxel) {
    Tally tally;
    for (const View* view = views; view != views + count; ++view)
        tally.ask(*view, view->to_camera(glm::vec3(voxel) + 0.5F));
    return tally.value(min_cameras);
}

}  // namespace vs
