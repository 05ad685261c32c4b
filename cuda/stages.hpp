// Each stage's kernels, from the file of its name. A shared_ptr lets the backend own them without their headers.
// The arguments must outlive the result.
#pragma once

#include "cuda/device/context.hpp"

namespace vs::cuda {

std::shared_ptr<MotionKernels> make_motion(Context& context);
std::shared_ptr<ConsensusKernels> make_consensus(Context& context);
std::shared_ptr<RayKernels> make_rays(Context& context);
std::shared_ptr<FaintKernels> make_faint(Context& context);
std::shared_ptr<FilterKernels> make_filter(Context& context);
std::shared_ptr<PeakKernels> make_peaks(Context& context);
std::shared_ptr<SpotKernels> make_spots(Context& context);
std::shared_ptr<PaintKernels> make_paint(Context& context);
std::shared_ptr<InspectKernels> make_inspect(Context& context);
std::shared_ptr<DepthKernels> make_depth(Context& context);
std::shared_ptr<FusionKernels> make_fusion(Backend& backend, Context& context);
std::shared_ptr<TerrainKernels> make_terrain(Context& context);
std::shared_ptr<PixeltovoxelKernels> make_pixeltovoxel(Context& context);
std::shared_ptr<ShowKernels> make_show(Context& context);

}  // namespace vs::cuda
