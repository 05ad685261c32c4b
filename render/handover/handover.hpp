#pragma once

#include <atomic>
#include <mutex>

#include "core/backend/backend.hpp"
#include "render/handover/shared_images.hpp"

namespace vs {

/// Passes painted moments from the engine's thread to the renderer's. There are two sets of images: one is shown
/// while the other is painted, so neither thread waits for the other.
class Handover final : public Display {
public:
    struct Slot {
        Showing showing;
        std::unique_ptr<SharedImages> images;
        std::unique_ptr<Surfaces> surfaces;  ///< After the images, so that CUDA lets go of them first.
    };

    /// Shares memory if the two are the same GPU and it can, unless VOXELSCOPE_UPLOAD=1. Both must outlive it.
    Handover(const Gpu& gpu, Backend& backend);

    /// "zero-copy", or "upload" and the reason.
    [[nodiscard]] std::string describe() const;

    Target claim(const ImageLayout& layout) override;
    void publish(Showing showing) override;
    [[nodiscard]] bool is_waiting() const override;

    /// The newest published slot; null before the first. The renderer must have finished with the last one.
    Slot* take();

private:
    const Gpu& gpu_;
    Backend& backend_;
    std::atomic<bool> zero_copy_;
    mutable std::mutex mutex_;
    std::string why_upload_;
    std::array<Slot, 2> slots_;
    std::size_t shown_ = 0;
    bool waiting_ = false;
};

}  // namespace vs
