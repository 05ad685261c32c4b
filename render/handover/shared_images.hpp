#pragma once

#include "core/backend/display.hpp"
#include "render/vulkan/resources.hpp"

namespace vs {

/// One moment's volume, pictures and motion. A backend paints them, either in place through exported memory or in
/// a host buffer that acquire() uploads. The painter and the renderer take turns: the class has no lock.
class SharedImages {
public:
    /// Throws an Error if they do not fit.
    SharedImages(const Gpu& gpu, const ImageLayout& layout, bool exported);

    [[nodiscard]] const ImageLayout& layout() const { return layout_; }
    [[nodiscard]] bool exported() const { return exported_; }
    /// For PaintKernels::attach().
    [[nodiscard]] SurfaceSet surfaces() const;
    /// For each PaintKernels::write().
    PaintOrder next_paint() { return {released_.value, ++painted_.value}; }

    // Commands that read the images go between these two, in one submission.
    void acquire(Commands& commands);
    void release(Commands& commands);

    [[nodiscard]] const Image& volume() const { return entries_[0].image; }
    [[nodiscard]] const Image& bricks() const { return entries_[1].image; }
    [[nodiscard]] const Image& picture(std::size_t camera) const { return entries_[2 + 2 * camera].image; }
    [[nodiscard]] const Image& motion(std::size_t camera) const { return entries_[3 + 2 * camera].image; }
    [[nodiscard]] const Image& extra(std::size_t index) const { return entries_[first_extra() + index].image; }

private:
    struct Entry {
        Image image;
        TexelFormat format;
        std::size_t offset;  ///< In the host buffer.
    };
    struct Timeline {
        Handle<VkSemaphore> semaphore;
        std::uint64_t value = 0;
    };

    [[nodiscard]] std::size_t first_extra() const { return 2 + 2 * layout_.cameras.size(); }
    void upload(Commands& commands);

    const Gpu& gpu_;
    ImageLayout layout_;
    bool exported_;
    std::vector<Entry> entries_;
    std::vector<const Image*> images_;  ///< Those of the entries.
    Timeline painted_, released_;
    HostBuffer host_;
    std::uint64_t uploaded_ = 0;
    std::vector<std::uint16_t> uploaded_bricks_;
    std::vector<VkBufferImageCopy> regions_;
};

}  // namespace vs
