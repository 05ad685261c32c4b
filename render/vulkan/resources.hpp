#pragma once

#include "render/vulkan/gpu.hpp"

namespace vs {

/// Always used in the GENERAL layout.
class Image {
public:
    struct Shape {
        VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;
        glm::ivec3 size{0};
        VkImageUsageFlags usage = 0;
        bool is_3d = false;
        bool exported = false;
    };

    Image() = default;
    /// Throws an Error if the device cannot hold it.
    Image(const Gpu& gpu, const Shape& shape);

    operator VkImage() const { return image_; }
    [[nodiscard]] VkImageView view() const { return view_; }
    [[nodiscard]] VkDeviceMemory memory() const { return memory_; }
    [[nodiscard]] std::size_t allocation_bytes() const { return allocation_bytes_; }
    [[nodiscard]] glm::ivec3 size() const { return shape_.size; }
    [[nodiscard]] VkImageSubresourceRange range() const;
    /// The whole image, packed at `offset` of a buffer.
    [[nodiscard]] VkBufferImageCopy region(VkDeviceSize offset = 0) const;

private:
    Shape shape_;
    std::size_t allocation_bytes_ = 0;
    Handle<VkDeviceMemory> memory_;
    Handle<VkImage> image_;
    Handle<VkImageView> view_;
};

/// Memory that the host and the device both see, filled with zeros.
class HostBuffer {
public:
    HostBuffer() = default;
    HostBuffer(const Gpu& gpu, std::size_t bytes, VkBufferUsageFlags usage);

    operator VkBuffer() const { return buffer_; }
    [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

private:
    Handle<VkDeviceMemory> memory_;
    Handle<VkBuffer> buffer_;
    std::span<std::byte> bytes_;
};

/// A command buffer, and the semaphores of its next submission.
class Commands {
public:
    explicit Commands(const Gpu& gpu);
    ~Commands();
    Commands(const Commands&) = delete;
    Commands& operator=(const Commands&) = delete;

    operator VkCommandBuffer() const { return buffer_; }
    /// Waits for the last submission first.
    void begin();
    void wait_for(VkSemaphore semaphore, std::uint64_t value = 0);
    void signal(VkSemaphore semaphore, std::uint64_t value = 0);
    void submit();
    void wait();

    /// Orders everything before against everything after, the host included. A frame has few passes, and each
    /// needs the last, so finer barriers would gain nothing.
    void barrier();
    /// The same, with a change of layout.
    void barrier(VkImage image, const VkImageSubresourceRange& range, VkImageLayout from, VkImageLayout to);
    /// Fills it with zeros, between two barriers.
    void clear(const Image& image);
    /// A barrier, as images go from one family of queues to another. Each call makes the GPU wait, so one takes them
    /// all.
    void change_owner(std::span<const Image* const> images, std::uint32_t from_family, std::uint32_t to_family);
    /// Makes an image ready to be overwritten.
    void discard(const Image& image) {
        barrier(image, image.range(), VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    }
    /// Names what follows for debuggers and profilers.
    void label(const char* name);

private:
    const Gpu& gpu_;
    Handle<VkCommandPool> pool_;
    Handle<VkFence> fence_;
    VkCommandBuffer buffer_ = VK_NULL_HANDLE;
    std::vector<VkSemaphoreSubmitInfo> waits_, signals_;
    std::vector<VkImageMemoryBarrier2> changes_;
    bool running_ = false;
    bool labelled_ = false;
};

}  // namespace vs
