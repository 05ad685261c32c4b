// Launches of the kernels. Each does what the WorldKernels function of its name promises; pointers are to the device.
#pragma once

#include "core/backend/kernels.hpp"
#include "cuda/kernels.hpp"

namespace vs::cuda {

void convert_rgbd(Queue queue, std::span<const RgbdJob> jobs, const DepthFilter& filter);
void survey(Queue queue, const SurveyJob& job);
std::size_t fusion_scratch_bytes(std::span<const CloudJob> jobs);
void fuse(Queue queue, std::span<const CloudJob> jobs, const FusionPlan& plan, std::uint8_t* fused, std::uint32_t* ends,
          void* scratch);
void deposit(Queue queue, std::span<const ViewPoint> points, float voxels_per_m, const Volume& volume);
void paint_points(Queue queue, std::span<const ViewPoint> points, const Canvas& image);
void rasterise(Queue queue, const Mesh& mesh, const Raster& raster);
void project_over_ground(Queue queue, std::span<const View> views, int min_cameras, const Volume& volume);

}  // namespace vs::cuda
