// Launches of the kernels. Each does what the Backend function of its name promises; pointers are to the device.
#pragma once

#include "core/backend/backend.hpp"
#include "cuda/runtime.hpp"

namespace vs {
struct DecodedPicture;
}

namespace vs::cuda {

struct Queue {
    cudaStream_t stream = nullptr;
    int multiprocessors = 0;
};

/// The bricks that a camera's rays may reach.
struct BrickList {
    int* bricks = nullptr;   ///< Room for every brick.
    int* lengths = nullptr;  ///< Of the part that grows from the front, and of that from the back.
};

struct CameraSurfaces {
    cudaSurfaceObject_t picture = 0, motion = 0;
    glm::ivec2 size{0};
};

/// Both are aligned to 16 bytes, and may be pinned memory.
void copy_bytes(Queue queue, const void* from, void* to, std::size_t bytes);
void unpack(Queue queue, const DecodedPicture& picture, const Planes& to);
void fingerprint(Queue queue, const Planes& planes, std::uint64_t* sum);
/// `holds` are in device memory.
void hold(Queue queue, std::span<const MotionJob> jobs, std::span<const Hold> holds);
/// `tallies` has one zero for each job, and is left so.
void find_motion(Queue queue, MotionModel model, std::span<const MotionJob> jobs, std::uint32_t* tallies);
std::size_t consensus_scratch_bytes(std::span<const View> views, const Volume& volume);
void project_consensus(Queue queue, std::span<const View> views, int min_cameras, const Volume& volume, void* scratch);
std::size_t row_sums_bytes(std::span<const View> views, float attenuation);
void project_rays(Queue queue, std::span<const View> views, float attenuation, const Volume& volume, BrickList list,
                  std::uint32_t* row_sums);
void match_evidence(Queue queue, std::span<const FaintView> views, Loudness* loudness);
void project_faint(Queue queue, std::span<const FaintView> views, const FaintSearch& search, const Volume& volume);
/// `probes` are in device memory.
void probe(Queue queue, std::span<const FaintView> views, std::span<const Probe> probes, Posterior* posteriors);
void clear(Queue queue, const Volume& volume);
void blur(Queue queue, const Volume& from, const BlurPass& pass, const Volume& to);
void fade(Queue queue, const Volume& present, const Volume& past, float keep, bool remember);
void histogram(Queue queue, const Volume& volume, std::uint32_t* counts);
void find_peaks(Queue queue, const Volume& volume, float floor, std::span<Peak> peaks, std::uint32_t* count);
/// `peaks` are in device memory.
void screen_peaks(Queue queue, std::span<const View> views, std::span<const Peak> peaks, Screening screening,
                  bool* may_be_real);
void measure_spots(Queue queue, std::span<const View> views, std::span<const SpotQuery> queries, Observation* spots);
void paint_volume(Queue queue, const Volume& volume, cudaSurfaceObject_t voxels, cudaSurfaceObject_t bricks);
void paint_cameras(Queue queue, std::span<const PaintJob> jobs, std::span<const CameraSurfaces> surfaces);

}  // namespace vs::cuda
