#include "cuda/backend.hpp"

#include <algorithm>
#include <utility>

#include <nvtx3/nvToolsExt.h>

#include "core/base/error.hpp"
#include "cuda/device/inlet.hpp"
#include "cuda/stages.hpp"

namespace vs::cuda {
namespace {

constexpr int oldest_capability = 75;

class CudaBackend final : public Backend {
public:
    CudaBackend(int device, DeviceInfo info) : info_(std::move(info)), context_(device) {
        cudaStream_t stream = context_.stream();
        for (Event& event : begun_) event = make_event();
        for (Event& event : ended_) event = make_event();
        // Events that were never recorded cannot be timed.
        for (std::size_t stage = 0; stage < stage_count; ++stage) {
            check(cudaEventRecord(begun_[stage].get(), stream), "record an event");
            check(cudaEventRecord(ended_[stage].get(), stream), "record an event");
        }
    }

    [[nodiscard]] std::string description() const override { return "CUDA on " + info_.name; }
    [[nodiscard]] std::optional<DeviceUuid> uuid() const override { return info_.uuid; }

    [[nodiscard]] std::size_t free_bytes() const override {
        std::size_t free = 0;
        std::size_t total = 0;
        context_.use_device();
        check(cudaMemGetInfo(&free, &total), "query the memory");
        return free;
    }
    Buffer allocate(std::size_t bytes) override { return context_.allocate(bytes); }
    // From pageable memory, the call returns only when the bytes have been taken.
    void send(std::span<const std::byte> from, void* to) override {
        check(cudaMemcpyAsync(to, from.data(), from.size(), cudaMemcpyHostToDevice, context_.queue().stream),
              "upload data");
    }
    void download(const void* from, std::span<std::byte> to) override { context_.fetch({{from, to}}); }
    Planes upload(const Planes& planes, Buffer& store) override {
        const PlaneLayout layout(planes);
        context_.reserve(store, layout.bytes());
        send_planes(planes, layout.at(store), context_.queue().stream);
        return layout.at(store);
    }
    [[nodiscard]] std::shared_ptr<Inlet> open_inlet() const override {
        return make_inlet(context_.device(), context_.queue());
    }
    [[nodiscard]] const Kernels& kernels() const override { return kernels_; }

    void begin_stage(Stage stage) override {
        const auto index = static_cast<std::size_t>(stage);
        check(cudaEventRecord(begun_[index].get(), context_.queue().stream), "record an event");
        nvtxRangePushA(stage_names[index]);
    }
    void end_stage(Stage stage) override {
        // Called from a destructor. A fault here is sticky, so the next call reports it.
        cudaEventRecord(ended_[static_cast<std::size_t>(stage)].get(), context_.stream());
        nvtxRangePop();
    }
    double elapsed_ms(Stage first, Stage last) override {
        cudaEvent_t end = ended_[static_cast<std::size_t>(last)].get();
        float elapsed = 0;
        check(cudaEventSynchronize(end), "finish its work");
        check(cudaEventElapsedTime(&elapsed, begun_[static_cast<std::size_t>(first)].get(), end), "time a stage");
        return elapsed;
    }

private:
    DeviceInfo info_;
    Context context_;
    std::array<Event, stage_count> begun_, ended_;
    Kernels kernels_{make_motion(context_),        make_consensus(context_), make_rays(context_),
                     make_faint(context_),         make_filter(context_),    make_peaks(context_),
                     make_spots(context_),         make_paint(context_),     make_depth(context_),
                     make_fusion(*this, context_), make_terrain(context_),   make_pixeltovoxel(context_),
                     make_show(context_),          make_inspect(context_)};
};

}  // namespace

std::vector<DeviceInfo> list_devices() {
    int driver = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) throw Error("no NVIDIA driver is installed");
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorNoDevice || (status == cudaSuccess && count == 0)) throw Error("there is no NVIDIA GPU");
    if (status == cudaErrorInsufficientDriver) {
        throw Error("the NVIDIA driver is for CUDA {}, but this program needs {}", driver / 1000,
                    CUDART_VERSION / 1000);
    }
    check(status, "list its devices");
    std::vector<DeviceInfo> devices;
    for (int device = 0; device < count; ++device) {
        cudaDeviceProp properties{};
        check(cudaGetDeviceProperties(&properties, device), "query a device");
        DeviceInfo info{properties.name, {}, properties.totalGlobalMem, properties.major, properties.minor};
        std::memcpy(info.uuid.data(), properties.uuid.bytes, info.uuid.size());
        devices.push_back(std::move(info));
    }
    return devices;
}

std::unique_ptr<Backend> make_backend(int device) {
    const std::vector<DeviceInfo> devices = list_devices();
    if (device < 0 || static_cast<std::size_t>(device) >= devices.size()) {
        throw Error("there is no CUDA device {}; `voxelscope devices` lists the {} here", device, devices.size());
    }
    const DeviceInfo& info = devices[static_cast<std::size_t>(device)];
    if (info.major * 10 + info.minor < oldest_capability) {
        throw Error("{} has compute capability {}.{}, and 7.5 is the oldest that works", info.name, info.major,
                    info.minor);
    }
    return std::make_unique<CudaBackend>(device, info);
}

}  // namespace vs::cuda
