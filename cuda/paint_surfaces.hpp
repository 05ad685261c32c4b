#pragma once

#include <vector>

#include "core/stages/paint.hpp"
#include "cuda/device/runtime.hpp"

namespace vs::cuda {

struct CameraSurfaces {
    cudaSurfaceObject_t picture = 0, motion = 0;
    glm::ivec2 size{0};
};

// The launches that CudaSurfaces::paint() puts between its semaphores.
void paint_volume(Queue queue, const Volume& volume, cudaSurfaceObject_t voxels, cudaSurfaceObject_t bricks);
void paint_cameras(Queue queue, std::span<const PaintJob> jobs, std::span<const CameraSurfaces> surfaces);

/// A surface over an image of the renderer's. An exported image is written in place. For a host image the surface
/// has memory of its own, which finish() copies out.
class Surface {
public:
    Surface(const SurfaceImage& image, cudaStream_t stream);
    ~Surface();
    Surface(const Surface&) = delete;
    Surface& operator=(const Surface&) = delete;

    [[nodiscard]] cudaSurfaceObject_t handle() const { return surface_; }
    void finish(cudaStream_t stream) const;

private:
    void import_array(const SurfaceImage& image, const cudaChannelFormatDesc& format, cudaExtent extent);

    // Destroyed from the bottom up, as CUDA requires.
    Owned<cudaExternalMemory_t, cudaDestroyExternalMemory> memory_;
    Owned<cudaMipmappedArray_t, cudaFreeMipmappedArray> levels_;
    cudaMemcpy3DParms to_host_{};
    cudaSurfaceObject_t surface_ = 0;
};

class CudaSurfaces final : public Surfaces {
public:
    struct Extra {
        cudaSurfaceObject_t surface;
        glm::ivec2 size;
    };

    CudaSurfaces(int device, const SurfaceSet& set, cudaStream_t stream);
    ~CudaSurfaces() override;
    CudaSurfaces(const CudaSurfaces&) = delete;
    CudaSurfaces& operator=(const CudaSurfaces&) = delete;

    [[nodiscard]] std::span<const Extra> extras() const { return extras_; }
    void wait_for_release(Queue queue, PaintOrder order);
    void paint(Queue queue, const Volume& volume, std::span<const PaintJob> cameras, PaintOrder order);

private:
    using Semaphore = Owned<cudaExternalSemaphore_t, cudaDestroyExternalSemaphore>;

    int device_;
    Event done_ = make_event();
    Semaphore released_, painted_;
    std::vector<std::unique_ptr<Surface>> surfaces_;  ///< The volume, its bricks, two for each camera, the extras.
    std::vector<CameraSurfaces> cameras_;
    std::vector<Extra> extras_;
};

}  // namespace vs::cuda
