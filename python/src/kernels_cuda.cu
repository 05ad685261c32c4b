// A thread converts every so-manieth element, so that a warp's lie side by side in the result. A warp unpacks one lit
// brick at a time.
#include "cuda/device/launch.cuh"
#include "python/src/kernels.hpp"

namespace vs::python {
namespace {

using namespace cuda;

__global__ void __launch_bounds__(block_threads) convert_elements(const __grid_constant__ Conversion job, int* faults) {
    const std::int64_t count = job.rows() * job.shape[2];
    const std::int64_t step = std::int64_t{gridDim.x} * block_threads;
    bool is_finite = true;
    for (std::int64_t index = std::int64_t{blockIdx.x} * block_threads + threadIdx.x; index < count; index += step) {
        const std::int64_t y = index / job.shape[2];
        job.convert(job.row(y), y, index - y * job.shape[2], is_finite);
    }
    if (__syncthreads_and(is_finite) == 0 && threadIdx.x == 0) atomicAdd(faults, 1);
}

__global__ void __launch_bounds__(block_threads) unpack_bricks(Volume volume, float* to) {
    const auto wanted = [&](int brick) { return volume.lit[brick] != 0; };
    for_each_brick(volume, wanted, [&](int brick) {
        for (int slot = lane_index(); slot < brick_voxels; slot += warp_lanes) unbrick_voxel(volume, brick, slot, to);
    });
}

class CudaKernels final : public ArrayKernels {
public:
    explicit CudaKernels(int device) : device_(device) {
        check(cudaSetDevice(device), "select the device");
        check(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, device), "query the device");
        stream_ = make_stream();
        faults_ = allocate_on_device(sizeof(int));
    }

    bool convert(const Conversion& job) override {
        const Queue on = queue();
        const std::int64_t blocks =
            std::min<std::int64_t>(job.rows() * job.shape[2] / block_threads + 1, 16 * multiprocessors_);
        check(cudaMemsetAsync(faults_.memory.get(), 0, sizeof(int), on.stream), "clear memory");
        convert_elements<<<static_cast<unsigned>(blocks), block_threads, 0, on.stream>>>(job, faults_.as<int>());
        check_launch("convert an array");
        int faults = 0;
        check(cudaMemcpyAsync(&faults, faults_.memory.get(), sizeof faults, cudaMemcpyDeviceToHost, on.stream),
              "convert an array");
        wait();
        return faults == 0;
    }

    void unbrick(const Volume& volume, float* to) override {
        const Queue on = queue();
        unpack_bricks<<<brick_blocks(on, volume), block_threads, 0, on.stream>>>(volume, to);
        check_launch("unpack the volume");
        wait();
    }

    [[nodiscard]] std::uintptr_t stream() const override { return reinterpret_cast<std::uintptr_t>(stream_.get()); }
    void wait() override { check(cudaStreamSynchronize(queue().stream), "finish its work"); }
    void wait_for_all() override {
        check(cudaSetDevice(device_), "select the device");
        check(cudaDeviceSynchronize(), "finish its work");
    }

private:
    [[nodiscard]] Queue queue() const {
        check(cudaSetDevice(device_), "select the device");
        return {stream_.get(), multiprocessors_};
    }

    int device_;
    int multiprocessors_ = 0;
    Stream stream_;
    Buffer faults_;
};

}  // namespace

std::unique_ptr<ArrayKernels> make_cuda_kernels(int device) {
    return std::make_unique<CudaKernels>(device);
}

}  // namespace vs::python
