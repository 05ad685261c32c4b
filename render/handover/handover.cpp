#include "render/handover/handover.hpp"

#include <cstdlib>
#include <utility>

#include "core/base/error.hpp"
#include "core/stages/paint.hpp"

namespace vs {
namespace {

std::string why_not_shared(const Gpu& gpu, const Backend& backend) {
    const char* forced = std::getenv("VOXELSCOPE_UPLOAD");
    if (!backend.uuid()) return "the volume is computed on the CPU";
    if (backend.uuid() != gpu.info().uuid) return "CUDA and Vulkan are on different devices";
    if (!gpu.info().exports) return "the Vulkan driver cannot export images and semaphores";
    return forced != nullptr && std::string_view(forced) == "1" ? "VOXELSCOPE_UPLOAD is set" : "";
}

}  // namespace

Handover::Handover(const Gpu& gpu, Backend& backend)
    : gpu_(gpu), backend_(backend), why_upload_(why_not_shared(gpu, backend)) {
    zero_copy_ = why_upload_.empty();
}

std::string Handover::describe() const {
    const std::lock_guard lock(mutex_);
    return zero_copy_ ? "zero-copy" : "upload, as " + why_upload_;
}

Display::Target Handover::claim(const ImageLayout& layout) {
    if (layout.cameras.empty()) {
        // The passes bind the first camera's images, also where they do not read them.
        ImageLayout padded = layout;
        padded.cameras.emplace_back(1, 1);
        return claim(padded);
    }
    std::unique_lock lock(mutex_);
    waiting_ = false;
    Slot& slot = slots_[1 - shown_];
    lock.unlock();
    while (!slot.surfaces || slot.images->layout() != layout) {
        slot.surfaces.reset();
        slot.images.reset();
        slot.images = std::make_unique<SharedImages>(gpu_, layout, zero_copy_);
        try {
            slot.surfaces = backend_.paint().attach(slot.images->surfaces());
        } catch (const Error& error) {
            if (!zero_copy_) throw;
            const std::lock_guard again(mutex_);
            why_upload_ = error.what();
            zero_copy_ = false;
        }
    }
    return {*slot.surfaces, slot.images->next_paint()};
}

void Handover::publish(Showing showing) {
    const std::lock_guard lock(mutex_);
    slots_[1 - shown_].showing = std::move(showing);
    waiting_ = true;
}

bool Handover::is_waiting() const {
    const std::lock_guard lock(mutex_);
    return waiting_;
}

Handover::Slot* Handover::take() {
    const std::lock_guard lock(mutex_);
    if (std::exchange(waiting_, false)) shown_ = 1 - shown_;
    return slots_[shown_].surfaces ? &slots_[shown_] : nullptr;
}

}  // namespace vs
