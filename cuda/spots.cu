// A warp measures one spot, with its lanes laid over the window as 8 x 4. To screen a maximum, the warps of a block
// measure its spots in all cameras, and a lane for each camera then counts the rays that its own may meet.
#include "core/stages/consensus.hpp"
#include "core/stages/screen.hpp"
#include "cuda/launch.cuh"

namespace vs::cuda {
namespace {

constexpr int spot_warps = 4;

struct WarpTeam {
    static constexpr int columns = 8, rows = 4;

    __device__ static glm::ivec2 place() { return {lane_index() % columns, lane_index() / columns}; }
    __device__ static std::int64_t total(std::int64_t own) {
        for (int step = warp_lanes / 2; step > 0; step /= 2) own += __shfl_xor_sync(all_lanes, own, step);
        return own;
    }
    __device__ static std::uint64_t largest(std::uint64_t own) {
        for (int step = warp_lanes / 2; step > 0; step /= 2) own = greater(own, __shfl_xor_sync(all_lanes, own, step));
        return own;
    }
};

__global__ void __launch_bounds__(spot_warps* warp_lanes)
    measure(const __grid_constant__ PerCamera<View> views, const SpotQuery* queries, int count, Observation* spots) {
    const int index = blockIdx.x * spot_warps + threadIdx.x / warp_lanes;
    if (index >= count) return;
    const SpotQuery query = queries[index];
    const MotionMap map = views.items[query.view].motion;
    const Observation spot = measure_spot<WarpTeam>(map, query);
    if (lane_index() == 0) spots[index] = spot;
}

__global__ void __launch_bounds__(spot_warps* warp_lanes)
    screen(const __grid_constant__ PerCamera<View> views, const Peak* peaks, Screening screening, bool* may_be_real) {
    __shared__ Glimpse glimpses[max_cameras];
    __shared__ bool sees[max_cameras];
    const glm::vec3 at = peaks[blockIdx.x].at;
    for (int camera = threadIdx.x / warp_lanes; camera < views.count; camera += spot_warps) {
        const View& view = views.items[camera];
        const MotionMap map = view.motion;
        SpotQuery query;
        const bool seen = query_under(view, camera, at, screening.target_size, query);
        const Glimpse glimpse = glimpse_of(view, seen ? measure_spot<WarpTeam>(map, query) : Observation());
        if (lane_index() != 0) continue;
        sees[camera] = seen;
        glimpses[camera] = glimpse;
    }
    __syncthreads();
    if (threadIdx.x >= warp_lanes) return;
    const bool is_camera = threadIdx.x < views.count;
    const int needed =
        cameras_needed(__popc(__ballot_sync(all_lanes, is_camera && sees[threadIdx.x])), screening.min_cameras);
    const int met = is_camera ? count_met(glimpses, views.count, threadIdx.x) : 0;
    const int agreeing = __popc(__ballot_sync(all_lanes, met >= needed));
    if (threadIdx.x == 0) may_be_real[blockIdx.x] = agreeing >= needed;
}

}  // namespace

void measure_spots(Queue queue, std::span<const View> views, std::span<const SpotQuery> queries, Observation* spots) {
    const int count = static_cast<int>(queries.size());
    measure<<<divide_up(count, spot_warps), spot_warps * warp_lanes, 0, queue.stream>>>(PerCamera<View>(views),
                                                                                        queries.data(), count, spots);
    check_launch("measure spots");
}

void screen_peaks(Queue queue, std::span<const View> views, std::span<const Peak> peaks, Screening screening,
                  bool* may_be_real) {
    screen<<<peaks.size(), spot_warps * warp_lanes, 0, queue.stream>>>(PerCamera<View>(views), peaks.data(), screening,
                                                                       may_be_real);
    check_launch("screen the maxima");
}

}  // namespace vs::cuda
