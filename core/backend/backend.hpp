#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "core/backend/surfaces.hpp"
#include "core/pictures/frame.hpp"
#include "core/results/stage.hpp"

namespace vs {

/// Memory where a backend's kernels run.
struct Buffer {
    std::unique_ptr<void, void (*)(void*)> memory{nullptr, nullptr};
    std::size_t bytes = 0;

    template <class T>
    [[nodiscard]] T* as() const {
        return static_cast<T*>(memory.get());
    }
};

class Inlet;

/// Each is declared in the file of its name in core/stages/. A pointer within an argument to a kernel is to the
/// backend's memory.
struct Kernels {
    std::shared_ptr<class MotionKernels> motion;
    std::shared_ptr<class ConsensusKernels> consensus;
    std::shared_ptr<class RayKernels> rays;
    std::shared_ptr<class FaintKernels> faint;
    std::shared_ptr<class FilterKernels> filter;
    std::shared_ptr<class PeakKernels> peaks;
    std::shared_ptr<class SpotKernels> spots;
    std::shared_ptr<class PaintKernels> paint;
    std::shared_ptr<class DepthKernels> depth;
    std::shared_ptr<class FusionKernels> fusion;
    std::shared_ptr<class TerrainKernels> terrain;
    std::shared_ptr<class PixeltovoxelKernels> pixeltovoxel;
    std::shared_ptr<class ShowKernels> show;
    std::shared_ptr<class InspectKernels> inspect;
};

/// A device that computes: its memory, its clock, and its kernels for each stage. It keeps nothing about a scene:
/// Processor does. Calls to it and to its kernels take effect in order, and may return early unless they give a result.
/// One thread uses it at a time.
class Backend {
public:
    virtual ~Backend() = default;

    /// Such as "CUDA on NVIDIA H100".
    [[nodiscard]] virtual std::string description() const = 0;
    /// Set if it can paint into the exported images of the Vulkan device with this UUID.
    [[nodiscard]] virtual std::optional<DeviceUuid> uuid() const = 0;

    [[nodiscard]] virtual std::size_t free_bytes() const = 0;
    /// Filled with zeros. Throws an Error when memory runs out.
    virtual Buffer allocate(std::size_t bytes) = 0;
    /// Copies host memory, which may change as soon as this returns.
    virtual void send(std::span<const std::byte> from, void* to) = 0;
    virtual void download(const void* from, std::span<std::byte> to) = 0;
    /// Returns `planes` as kernels can read them, using and growing `store` if that takes a copy.
    virtual Planes upload(const Planes& planes, Buffer& store) = 0;
    /// A faster way in for one camera's frames; null if kernels read the host's memory. Any thread may ask.
    [[nodiscard]] virtual std::shared_ptr<Inlet> open_inlet() const { return nullptr; }

    [[nodiscard]] virtual const Kernels& kernels() const = 0;
    [[nodiscard]] MotionKernels& motion() const { return *kernels().motion; }
    [[nodiscard]] ConsensusKernels& consensus() const { return *kernels().consensus; }
    [[nodiscard]] RayKernels& rays() const { return *kernels().rays; }
    [[nodiscard]] FaintKernels& faint() const { return *kernels().faint; }
    [[nodiscard]] FilterKernels& filter() const { return *kernels().filter; }
    [[nodiscard]] PeakKernels& peaks() const { return *kernels().peaks; }
    [[nodiscard]] SpotKernels& spots() const { return *kernels().spots; }
    [[nodiscard]] PaintKernels& paint() const { return *kernels().paint; }
    [[nodiscard]] DepthKernels& depth() const { return *kernels().depth; }
    [[nodiscard]] FusionKernels& fusion() const { return *kernels().fusion; }
    [[nodiscard]] TerrainKernels& terrain() const { return *kernels().terrain; }
    [[nodiscard]] PixeltovoxelKernels& pixeltovoxel() const { return *kernels().pixeltovoxel; }
    [[nodiscard]] ShowKernels& show() const { return *kernels().show; }
    [[nodiscard]] InspectKernels& inspect() const { return *kernels().inspect; }

    virtual void begin_stage(Stage stage) = 0;
    virtual void end_stage(Stage stage) = 0;
    /// Milliseconds from the start of `first` to the end of `last`, when each last ran. Waits for them.
    virtual double elapsed_ms(Stage first, Stage last) = 0;
};

/// Times a stage, and names it for profilers.
class StageScope {
public:
    StageScope(Backend& backend, Stage stage) : backend_(backend), stage_(stage) { backend.begin_stage(stage); }
    ~StageScope() { backend_.end_stage(stage_); }
    StageScope(const StageScope&) = delete;
    StageScope& operator=(const StageScope&) = delete;

private:
    Backend& backend_;
    Stage stage_;
};

/// Makes `buffer` hold at least `bytes`. What it held is lost if it grows, which it does with room to spare.
inline void make_room(Backend& backend, Buffer& buffer, std::size_t bytes) {
    if (buffer.memory && buffer.bytes >= bytes) return;
    const std::size_t spare = buffer.memory ? bytes / 4 : 0;
    buffer = {};
    buffer = backend.allocate(bytes + spare + 1);
}

/// A copy of `items` in the backend's memory, in `store`.
template <class Item>
Item* send_to(Backend& backend, std::span<const Item> items, Buffer& store) {
    make_room(backend, store, items.size_bytes());
    if (!items.empty()) backend.send(std::as_bytes(items), store.memory.get());
    return store.as<Item>();
}

}  // namespace vs
