#include "render/handover/shared_images.hpp"

#include <algorithm>

#include <glm/common.hpp>

#include "core/backend/storage.hpp"
#include "core/base/error.hpp"

namespace vs {
namespace {

Handle<VkSemaphore> make_exported_timeline(const Gpu& gpu) {
    const VkExportSemaphoreCreateInfo exported{VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, nullptr,
                                               VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
    const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, &exported,
                                         VK_SEMAPHORE_TYPE_TIMELINE};
    return create(gpu, vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type},
                  "create a semaphore");
}

Exporter exporter_of(VkDevice device, VkDeviceMemory memory) {
    return [=] {
        const VkMemoryGetFdInfoKHR info{VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, nullptr, memory,
                                        VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
        int descriptor = -1;
        check(vkGetMemoryFdKHR(device, &info, &descriptor), "export an image");
        return descriptor;
    };
}

Exporter exporter_of(VkDevice device, VkSemaphore semaphore) {
    return [=] {
        const VkSemaphoreGetFdInfoKHR info{VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr, semaphore,
                                           VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
        int descriptor = -1;
        check(vkGetSemaphoreFdKHR(device, &info, &descriptor), "export a semaphore");
        return descriptor;
    };
}

}  // namespace

SharedImages::SharedImages(const Gpu& gpu, const ImageLayout& layout, bool exported)
    : gpu_(gpu), layout_(layout), exported_(exported) {
    if (const std::size_t needed = count_of(layout.volume) * texel_bytes(TexelFormat::half);
        needed > gpu.free_bytes()) {
        throw Error("showing a volume of {} x {} x {} voxels needs {} of memory, but {} has only {} free",
                    layout.volume.x, layout.volume.y, layout.volume.z, describe_bytes(needed), gpu.info().name,
                    describe_bytes(gpu.free_bytes()));
    }
    std::size_t bytes = 0;
    const auto add = [&](TexelFormat format, glm::ivec3 size) {
        const VkImageUsageFlags usage =
            exported ? shared_image_usage : shared_image_usage & ~VK_IMAGE_USAGE_STORAGE_BIT;
        entries_.push_back(
            {Image(gpu, {vulkan_format(format), size, usage, format == TexelFormat::half, exported}), format, bytes});
        bytes += (count_of(size) * texel_bytes(format) + 255) / 256 * 256;
    };
    add(TexelFormat::half, layout.volume);
    add(TexelFormat::half, bricks_for(layout.volume));
    for (const glm::ivec2 size : layout.cameras) {
        add(TexelFormat::rgba8, {size, 1});
        add(TexelFormat::rgba8, {size, 1});
    }
    for (const ImageLayout::Extra& extra : layout.extras) add(extra.format, {extra.size, 1});
    for (const Entry& entry : entries_) images_.push_back(&entry.image);
    if (exported) {
        painted_.semaphore = make_exported_timeline(gpu);
        released_.semaphore = make_exported_timeline(gpu);
    } else {
        host_ = HostBuffer(gpu, bytes, VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
        uploaded_bricks_.resize(count_of(bricks().size()));
    }

    Commands commands(gpu);
    commands.begin();
    for (const Entry& entry : entries_) commands.clear(entry.image);
    release(commands);
    commands.submit();
    commands.wait();
}

SurfaceSet SharedImages::surfaces() const {
    const auto describe = [&](const Entry& entry) {
        SurfaceImage image{entry.format, entry.image.size(), entry.format == TexelFormat::half};
        image.allocation_bytes = entry.image.allocation_bytes();
        if (exported_) image.export_memory = exporter_of(gpu_, entry.image.memory());
        if (!exported_) image.host = &host_.bytes()[entry.offset];
        return image;
    };
    SurfaceSet set{describe(entries_[0]), describe(entries_[1])};
    for (std::size_t index = 2; index < first_extra(); index += 2) {
        set.pictures.push_back(describe(entries_[index]));
        set.motions.push_back(describe(entries_[index + 1]));
    }
    for (const Entry& entry : std::span(entries_).subspan(first_extra())) set.extras.push_back(describe(entry));
    if (exported_) {
        set.export_released = exporter_of(gpu_, released_.semaphore);
        set.export_painted = exporter_of(gpu_, painted_.semaphore);
    }
    return set;
}

void SharedImages::acquire(Commands& commands) {
    if (exported_) {
        commands.wait_for(painted_.semaphore, painted_.value);
        commands.change_owner(images_, VK_QUEUE_FAMILY_EXTERNAL, gpu_.family());
    } else if (std::exchange(uploaded_, painted_.value) != painted_.value) {
        upload(commands);
    }
}

void SharedImages::release(Commands& commands) {
    if (!exported_) return;
    commands.change_owner(images_, gpu_.family(), VK_QUEUE_FAMILY_EXTERNAL);
    commands.signal(released_.semaphore, ++released_.value);
}

/// Of the volume, sends only the stretch of each row of bricks that is lit now or was at the last upload.
void SharedImages::upload(Commands& commands) {
    const auto* now = reinterpret_cast<const std::uint16_t*>(&host_.bytes()[entries_[1].offset]);
    const glm::ivec3 size = layout_.volume;
    const glm::ivec3 count = bricks().size();
    regions_.clear();
    for (int row = 0; row < count.y * count.z; ++row) {
        int first = count.x;
        int last = -1;
        for (int x = 0; x < count.x; ++x) {
            if (row_of(now, count.x, row)[x] == 0 && row_of(uploaded_bricks_.data(), count.x, row)[x] == 0) continue;
            first = std::min(first, x);
            last = x;
        }
        if (last < 0) continue;
        const glm::ivec3 low = glm::ivec3(first, row % count.y, row / count.y) * brick_side;
        const glm::uvec3 extent = glm::min(glm::ivec3(last - first + 1, 1, 1) * brick_side, size - low);
        VkBufferImageCopy region = volume().region(
            2 * (count_of({size.x, size.y, low.z}) + count_of({size.x, low.y, 1}) + count_of({low.x, 1, 1})));
        region.imageOffset = {low.x, low.y, low.z};
        region.imageExtent = {extent.x, extent.y, extent.z};
        regions_.push_back(region);
    }
    std::copy_n(now, uploaded_bricks_.size(), uploaded_bricks_.begin());

    commands.barrier();
    if (!regions_.empty()) {
        vkCmdCopyBufferToImage(commands, host_, volume(), VK_IMAGE_LAYOUT_GENERAL,
                               static_cast<std::uint32_t>(regions_.size()), regions_.data());
    }
    for (const Entry& entry : std::span(entries_).subspan(1)) {
        const VkBufferImageCopy region = entry.image.region(entry.offset);
        vkCmdCopyBufferToImage(commands, host_, entry.image, VK_IMAGE_LAYOUT_GENERAL, 1, &region);
    }
    commands.barrier();
}

}  // namespace vs
