#include "cuda/backend.hpp"

#include <algorithm>
#include <utility>

#include <nvtx3/nvToolsExt.h>

#include "core/base/error.hpp"
#include "cuda/courier.hpp"
#include "cuda/inlet.hpp"
#include "cuda/surfaces.hpp"
#include "cuda/world.hpp"

namespace vs::cuda {
namespace {

constexpr int oldest_capability = 75;

class CudaBackend final : public Backend {
public:
    CudaBackend(int device, DeviceInfo info) : device_(device), info_(std::move(info)) {
        check(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, device), "query the device");
        check(cudaSetDevice(device), "start the device");
        stream_ = make_stream(true);
        courier_.emplace();
        cudaStream_t stream = stream_.get();
        for (Event& event : begun_) event = make_event();
        for (Event& event : ended_) event = make_event();
        // Events that were never recorded cannot be timed.
        for (std::size_t stage = 0; stage < stage_count; ++stage) {
            check(cudaEventRecord(begun_[stage].get(), stream), "record an event");
            check(cudaEventRecord(ended_[stage].get(), stream), "record an event");
        }
        tallies_ = allocate(max_cameras * sizeof(std::uint32_t));
        counters_ = allocate(sizeof(Histogram));
        constexpr std::size_t most_spots = std::size_t{5120} * max_cameras;
        reserve(queries_, most_spots * sizeof(SpotQuery));
        reserve(results_, most_spots * sizeof(Observation));
    }

    [[nodiscard]] std::string description() const override { return "CUDA on " + info_.name; }
    [[nodiscard]] std::optional<DeviceUuid> uuid() const override { return info_.uuid; }

    [[nodiscard]] std::size_t free_bytes() const override {
        std::size_t free = 0;
        std::size_t total = 0;
        use_device();
        check(cudaMemGetInfo(&free, &total), "query the memory");
        return free;
    }
    Buffer allocate(std::size_t bytes) override {
        cudaStream_t stream = queue().stream;
        Buffer buffer = allocate_on_device(bytes);
        check(cudaMemsetAsync(buffer.memory.get(), 0, bytes, stream), "clear memory");
        return buffer;
    }
    void download(const void* from, std::span<std::byte> to) override { courier_->fetch(queue(), {{from, to}}); }
    Planes upload(const Planes& planes, Buffer& store) override {
        const PlaneLayout layout(planes);
        reserve(store, layout.bytes());
        send_planes(planes, layout.at(store), queue().stream);
        return layout.at(store);
    }
    [[nodiscard]] std::shared_ptr<Inlet> open_inlet() const override { return make_inlet(device_, queue()); }

    void hold(std::span<const MotionJob> jobs, std::span<const Hold> holds) override {
        if (!holds.empty()) cuda::hold(queue(), jobs, send(holds));
    }
    void find_motion(MotionModel model, std::span<const MotionJob> jobs) override {
        cuda::find_motion(queue(), model, jobs, tallies_.as<std::uint32_t>());
    }
    void project_consensus(std::span<const View> views, int min_cameras, const Volume& volume) override {
        reserve(lists_, consensus_scratch_bytes(views, volume));
        cuda::project_consensus(queue(), views, min_cameras, volume, lists_.memory.get());
    }
    void project_rays(std::span<const View> views, float attenuation, const Volume& volume) override {
        reserve(row_sums_, row_sums_bytes(views, attenuation));
        reserve(lists_, static_cast<std::size_t>(volume.brick_count()) * sizeof(int));
        cuda::project_rays(queue(), views, attenuation, volume, {lists_.as<int>(), counters_.as<int>()},
                           row_sums_.as<std::uint32_t>());
    }
    void match_evidence(std::span<const FaintView> views, std::span<Loudness> loudness) override {
        if (views.empty()) return;
        cuda::match_evidence(queue(), views, results_.as<Loudness>());
        download(results_.memory.get(), std::as_writable_bytes(loudness.first(views.size())));
    }
    void project_faint(std::span<const FaintView> views, const FaintSearch& search, const Volume& volume) override {
        cuda::project_faint(queue(), views, search, volume);
    }
    void probe(std::span<const FaintView> views, std::span<const Probe> probes,
               std::span<Posterior> posteriors) override {
        if (probes.empty()) return;
        reserve(results_, posteriors.size_bytes());
        cuda::probe(queue(), views, send(probes), results_.as<Posterior>());
        download(results_.memory.get(), std::as_writable_bytes(posteriors));
    }
    void clear(const Volume& volume) override { cuda::clear(queue(), volume); }
    void blur(const Volume& from, const BlurPass& pass, const Volume& to) override {
        cuda::blur(queue(), from, pass, to);
    }
    void fade(const Volume& present, const Volume& past, float keep, bool remember) override {
        cuda::fade(queue(), present, past, keep, remember);
    }
    Histogram histogram(const Volume& volume) override {
        Histogram result;
        cuda::histogram(queue(), volume, counters_.as<std::uint32_t>());
        download(counters_.memory.get(), std::as_writable_bytes(std::span(result.counts)));
        return result;
    }
    std::size_t find_peaks(const Volume& volume, float floor, std::span<Peak> peaks) override {
        reserve(results_, peaks.size_bytes());
        cuda::find_peaks(queue(), volume, floor, {results_.as<Peak>(), peaks.size()}, counters_.as<std::uint32_t>());
        std::uint32_t count = 0;
        // With the count come about as many as last time. Asking again could mean waiting for Vulkan's turn to end.
        const std::span<Peak> likely = peaks.first(std::min(last_peaks_ + last_peaks_ / 4 + 64, peaks.size()));
        courier_->fetch(queue(), {{counters_.memory.get(), std::as_writable_bytes(std::span(&count, 1))},
                                  {results_.memory.get(), std::as_writable_bytes(likely)}});
        last_peaks_ = std::min<std::size_t>(count, peaks.size());
        if (last_peaks_ > likely.size())
            download(results_.memory.get(), std::as_writable_bytes(peaks.first(last_peaks_)));
        return count;
    }
    void screen_peaks(std::span<const View> views, std::span<const Peak> peaks, Screening screening,
                      std::span<bool> may_be_real) override {
        constexpr std::size_t worth_a_wait = 64;
        if (peaks.size() < worth_a_wait) return;
        reserve(results_, may_be_real.size_bytes());
        cuda::screen_peaks(queue(), views, send(peaks), screening, results_.as<bool>());
        download(results_.memory.get(), std::as_writable_bytes(may_be_real));
    }
    void measure_spots(std::span<const View> views, std::span<const SpotQuery> queries,
                       std::span<Observation> spots) override {
        if (queries.empty()) return;
        reserve(results_, spots.size_bytes());
        cuda::measure_spots(queue(), views, send(queries), results_.as<Observation>());
        download(results_.memory.get(), std::as_writable_bytes(spots));
    }

    std::unique_ptr<Surfaces> attach(const SurfaceSet& set) override {
        return std::make_unique<CudaSurfaces>(device_, set, queue().stream);
    }
    void paint(Surfaces& surfaces, const Volume& volume, std::span<const PaintJob> cameras, PaintOrder order) override {
        dynamic_cast<CudaSurfaces&>(surfaces).paint(queue(), volume, cameras, order);
    }

    WorldKernels& world() override { return *world_; }

    void begin_stage(Stage stage) override {
        const auto index = static_cast<std::size_t>(stage);
        check(cudaEventRecord(begun_[index].get(), queue().stream), "record an event");
        nvtxRangePushA(stage_names[index]);
    }
    void end_stage(Stage stage) override {
        // Called from a destructor. A fault here is sticky, so the next call reports it.
        cudaEventRecord(ended_[static_cast<std::size_t>(stage)].get(), stream_.get());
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
    /// The current device belongs to the thread, and the caller's thread may change between calls.
    void use_device() const { check(cudaSetDevice(device_), "select the device"); }
    [[nodiscard]] Queue queue() const {
        use_device();
        return {stream_.get(), multiprocessors_};
    }
    /// A copy on the device, which lasts until the next one.
    template <class Item>
    std::span<const Item> send(std::span<const Item> items) {
        reserve(queries_, items.size_bytes());
        courier_->send(queue(), std::as_bytes(items), queries_.memory.get());
        return {queries_.as<Item>(), items.size()};
    }
    void reserve(Buffer& buffer, std::size_t bytes) {
        if (buffer.bytes < bytes) buffer = allocate(bytes);
    }

    int device_;
    DeviceInfo info_;
    int multiprocessors_ = 0;
    std::size_t last_peaks_ = 0;
    Stream stream_;
    std::optional<Courier> courier_;
    std::array<Event, stage_count> begun_, ended_;
    Buffer tallies_, counters_, lists_, row_sums_, queries_, results_;
    std::shared_ptr<WorldKernels> world_ = make_world_kernels(*this, [this] { return queue(); });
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
