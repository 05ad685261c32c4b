#include "cuda/world.hpp"

#include "cuda/surfaces.hpp"
#include "cuda/world_kernels.hpp"

namespace vs::cuda {
namespace {

class CudaWorld final : public WorldKernels {
public:
    CudaWorld(Backend& backend, std::function<Queue()> queue) : backend_(backend), queue_(std::move(queue)) {}

    // From pageable memory, the call returns only when the bytes have been taken.
    void send(std::span<const std::byte> from, void* to) override {
        check(cudaMemcpyAsync(to, from.data(), from.size(), cudaMemcpyHostToDevice, queue_().stream), "upload data");
    }
    void convert_rgbd(std::span<const RgbdJob> jobs, const DepthFilter& filter) override {
        if (!jobs.empty()) cuda::convert_rgbd(queue_(), jobs, filter);
    }
    void survey(const SurveyJob& job) override { cuda::survey(queue_(), job); }
    void fuse(std::span<const CloudJob> jobs, const FusionPlan& plan, std::uint8_t* fused,
              std::uint32_t* ends) override {
        if (jobs.empty()) return;
        make_room(backend_, scratch_, fusion_scratch_bytes(jobs));
        cuda::fuse(queue_(), jobs, plan, fused, ends, scratch_.memory.get());
    }
    void deposit(std::span<const ViewPoint> points, float voxels_per_m, const Volume& volume) override {
        if (!points.empty()) cuda::deposit(queue_(), points, voxels_per_m, volume);
    }
    void rasterise(const Mesh& mesh, const Raster& raster) override { cuda::rasterise(queue_(), mesh, raster); }
    void project_over_ground(std::span<const View> views, int min_cameras, const Volume& volume) override {
        cuda::project_over_ground(queue_(), views, min_cameras, volume);
    }

    std::span<const Canvas> open_extras(Surfaces& surfaces, PaintOrder order) override {
        auto& own = dynamic_cast<CudaSurfaces&>(surfaces);
        own.wait_for_release(queue_(), order);
        canvases_.clear();
        for (const CudaSurfaces::Extra& extra : own.extras()) canvases_.push_back({extra.surface, nullptr, extra.size});
        return canvases_;
    }
    void paint_points(std::span<const ViewPoint> points, const Canvas& image) override {
        if (!points.empty()) cuda::paint_points(queue_(), points, image);
    }

    DenseKernels& dense() override { return *dense_; }

private:
    Backend& backend_;
    std::function<Queue()> queue_;
    Buffer scratch_;
    std::vector<Canvas> canvases_;
    std::unique_ptr<DenseKernels> dense_ = make_dense_kernels(queue_);
};

}  // namespace

std::shared_ptr<WorldKernels> make_world_kernels(Backend& backend, std::function<Queue()> queue) {
    return std::make_shared<CudaWorld>(backend, std::move(queue));
}

}  // namespace vs::cuda
