#include "cuda/paint_surfaces.hpp"

#include <unistd.h>

namespace vs::cuda {
namespace {

/// A successful import takes over the descriptor; after a failed one it is still ours.
void check_import(cudaError_t status, int descriptor, const char* what) {
    if (status != cudaSuccess) close(descriptor);
    check(status, what);
}

cudaExternalSemaphore_t import_timeline(const Exporter& exporter) {
    cudaExternalSemaphoreHandleDesc description{};
    description.type = cudaExternalSemaphoreHandleTypeTimelineSemaphoreFd;
    description.handle.fd = exporter();
    cudaExternalSemaphore_t semaphore = nullptr;
    check_import(cudaImportExternalSemaphore(&semaphore, &description), description.handle.fd,
                 "import a Vulkan semaphore");
    return semaphore;
}

cudaChannelFormatDesc channels_of(TexelFormat format) {
    if (format == TexelFormat::rgba8) return cudaCreateChannelDesc(8, 8, 8, 8, cudaChannelFormatKindUnsigned);
    if (format == TexelFormat::words4) return cudaCreateChannelDesc(32, 32, 32, 32, cudaChannelFormatKindUnsigned);
    return cudaCreateChannelDesc(format == TexelFormat::half ? 16 : 32, 0, 0, 0, cudaChannelFormatKindFloat);
}

}  // namespace

Surface::Surface(const SurfaceImage& image, cudaStream_t stream) {
    const cudaChannelFormatDesc format = channels_of(image.format);
    const glm::vec<3, std::size_t> size = image.size;
    const cudaExtent extent{size.x, size.y, image.is_3d ? size.z : 0};
    if (image.host == nullptr) {
        import_array(image, format, extent);
    } else {
        cudaMipmappedArray_t levels = nullptr;
        check(cudaMallocMipmappedArray(&levels, &format, extent, 1, cudaArraySurfaceLoadStore), "allocate an image");
        levels_.reset(levels);
    }
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    check(cudaGetMipmappedArrayLevel(&resource.res.array.array, levels_.get(), 0), "map an image");

    if (image.host != nullptr) {
        to_host_.srcArray = resource.res.array.array;
        to_host_.dstPtr = {image.host, size.x * texel_bytes(image.format), size.x, size.y};
        to_host_.extent = {size.x, size.y, size.z};
        to_host_.kind = cudaMemcpyDeviceToHost;
        cudaMemcpy3DParms from_host{};
        from_host.srcPtr = to_host_.dstPtr;
        from_host.dstArray = to_host_.srcArray;
        from_host.extent = to_host_.extent;
        from_host.kind = cudaMemcpyHostToDevice;
        check(cudaMemcpy3DAsync(&from_host, stream), "clear an image");
        check(cudaStreamSynchronize(stream), "clear an image");
    }
    check(cudaCreateSurfaceObject(&surface_, &resource), "create a surface");
}

Surface::~Surface() {
    cudaDestroySurfaceObject(surface_);
}

void Surface::import_array(const SurfaceImage& image, const cudaChannelFormatDesc& format, cudaExtent extent) {
    cudaExternalMemoryHandleDesc handle{};
    handle.type = cudaExternalMemoryHandleTypeOpaqueFd;
    handle.handle.fd = image.export_memory();
    handle.size = image.allocation_bytes;
    handle.flags = cudaExternalMemoryDedicated;
    cudaExternalMemory_t memory = nullptr;
    check_import(cudaImportExternalMemory(&memory, &handle), handle.handle.fd, "import a Vulkan image");
    memory_.reset(memory);

    cudaExternalMemoryMipmappedArrayDesc array{};
    array.formatDesc = format;
    array.extent = extent;
    array.flags = cudaArraySurfaceLoadStore;
    array.numLevels = 1;
    cudaMipmappedArray_t levels = nullptr;
    check(cudaExternalMemoryGetMappedMipmappedArray(&levels, memory, &array), "map a Vulkan image");
    levels_.reset(levels);
}

void Surface::finish(cudaStream_t stream) const {
    if (to_host_.srcArray != nullptr) check(cudaMemcpy3DAsync(&to_host_, stream), "copy an image to the host");
}

CudaSurfaces::CudaSurfaces(int device, const SurfaceSet& set, cudaStream_t stream) : device_(device) {
    const auto add = [&](const SurfaceImage& image) {
        return surfaces_.emplace_back(std::make_unique<Surface>(image, stream))->handle();
    };
    add(set.volume);
    add(set.bricks);
    for (std::size_t index = 0; index < set.pictures.size(); ++index) {
        cameras_.push_back({add(set.pictures[index]), add(set.motions[index]), set.pictures[index].size});
    }
    for (const SurfaceImage& image : set.extras) extras_.push_back({add(image), image.size});
    if (set.export_painted) {
        released_.reset(import_timeline(set.export_released));
        painted_.reset(import_timeline(set.export_painted));
    }
}

CudaSurfaces::~CudaSurfaces() {
    cudaSetDevice(device_);  // the window's thread may be the last to hold these
    cudaEventSynchronize(done_.get());
}

void CudaSurfaces::wait_for_release(Queue queue, PaintOrder order) {
    if (cudaExternalSemaphore_t released = released_.get()) {
        cudaExternalSemaphoreWaitParams wait{};
        wait.params.fence.value = order.released;
        check(cudaWaitExternalSemaphoresAsync(&released, &wait, 1, queue.stream), "wait for Vulkan");
    }
}

void CudaSurfaces::paint(Queue queue, const Volume& volume, std::span<const PaintJob> cameras, PaintOrder order) {
    wait_for_release(queue, order);
    paint_volume(queue, volume, surfaces_[0]->handle(), surfaces_[1]->handle());
    paint_cameras(queue, cameras, cameras_);
    for (const auto& surface : surfaces_) surface->finish(queue.stream);
    if (cudaExternalSemaphore_t painted = painted_.get()) {
        cudaExternalSemaphoreSignalParams signal{};
        signal.params.fence.value = order.painted;
        check(cudaSignalExternalSemaphoresAsync(&painted, &signal, 1, queue.stream), "signal Vulkan");
    }
    check(cudaEventRecord(done_.get(), queue.stream), "record an event");
    if (!painted_) check(cudaEventSynchronize(done_.get()), "paint the images");
}

}  // namespace vs::cuda
