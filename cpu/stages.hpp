// Each stage's kernels, from the file of its name. A shared_ptr lets the backend own them without their headers.
#pragma once

#include "core/backend/backend.hpp"

namespace vs::cpu {

std::shared_ptr<MotionKernels> make_motion();
std::shared_ptr<ConsensusKernels> make_consensus();
std::shared_ptr<RayKernels> make_rays();
std::shared_ptr<FaintKernels> make_faint();
std::shared_ptr<FilterKernels> make_filter();
std::shared_ptr<PeakKernels> make_peaks();
std::shared_ptr<SpotKernels> make_spots();
std::shared_ptr<PaintKernels> make_paint();
std::shared_ptr<InspectKernels> make_inspect();
std::shared_ptr<DepthKernels> make_depth();
std::shared_ptr<FusionKernels> make_fusion();
std::shared_ptr<TerrainKernels> make_terrain();
std::shared_ptr<PixeltovoxelKernels> make_pixeltovoxel();
std::shared_ptr<ShowKernels> make_show();

}  // namespace vs::cpu
