// A thread measures one blob. There are few, and they differ widely in size, so blocks are small.
#include "cuda/launch.cuh"

namespace vs::cuda {
namespace {

__global__ void measure(const __grid_constant__ PerCamera<View> views, const BlobQuery* queries, int count,
                        Blob* blobs) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) return;
    const BlobQuery query = queries[index];
    const MotionMap map = views.items[query.view].motion;
    blobs[index] = measure_blob(map, query);
}

}  // namespace

void measure_blobs(Queue queue, std::span<const View> views, std::span<const BlobQuery> queries, Blob* blobs) {
    const int count = static_cast<int>(queries.size());
    measure<<<divide_up(count, warp_lanes), warp_lanes, 0, queue.stream>>>(PerCamera<View>(views), queries.data(),
                                                                           count, blobs);
    check_launch("measure blobs");
}

}  // namespace vs::cuda
