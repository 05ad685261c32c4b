#include "render/vulkan/bindings.hpp"

namespace vs {

Bindings::Bindings(const Gpu& gpu, std::vector<VkDescriptorType> types, VkShaderStageFlags stages, std::size_t sets)
    : gpu_(gpu), types_(std::move(types)), sets_(sets) {
    const auto count = static_cast<std::uint32_t>(sets);
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    std::vector<VkDescriptorPoolSize> sizes;
    for (const VkDescriptorType type : types_) {
        bindings.push_back({static_cast<std::uint32_t>(bindings.size()), type, 1, stages});
        sizes.push_back({type, count});
    }
    const auto kinds = static_cast<std::uint32_t>(types_.size());
    layout_ = create(gpu, vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                     {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, kinds, bindings.data()},
                     "create a descriptor layout");
    pool_ = create(gpu, vkCreateDescriptorPool, vkDestroyDescriptorPool,
                   {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, count, kinds, sizes.data()},
                   "create a descriptor pool");
    const std::vector<VkDescriptorSetLayout> layouts(sets, layout_);
    const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool_, count,
                                           layouts.data()};
    check(vkAllocateDescriptorSets(gpu, &info, sets_.data()), "create descriptor sets");
}

void Bindings::bind(std::size_t set, std::uint32_t binding, const Image& image, VkSampler sampler) {
    const VkDescriptorImageInfo info{sampler, image.view(), VK_IMAGE_LAYOUT_GENERAL};
    const VkWriteDescriptorSet write{
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, sets_[set], binding, 0, 1, types_[binding], &info};
    vkUpdateDescriptorSets(gpu_, 1, &write, 0, nullptr);
}

void Bindings::bind(std::size_t set, std::uint32_t binding, const HostBuffer& buffer) {
    const VkDescriptorBufferInfo info{buffer, 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write{
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, sets_[set], binding, 0, 1, types_[binding], nullptr, &info};
    vkUpdateDescriptorSets(gpu_, 1, &write, 0, nullptr);
}

Handle<VkSampler> make_sampler(const Gpu& gpu, VkFilter filter) {
    constexpr VkSamplerAddressMode edge = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    return create(gpu, vkCreateSampler, vkDestroySampler,
                  {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, nullptr, 0, filter, filter, VK_SAMPLER_MIPMAP_MODE_NEAREST,
                   edge, edge, edge},
                  "create a sampler");
}

Handle<VkShaderModule> make_shader(const Gpu& gpu, std::span<const std::byte> spirv) {
    return create(gpu, vkCreateShaderModule, vkDestroyShaderModule,
                  {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, spirv.size(),
                   reinterpret_cast<const std::uint32_t*>(spirv.data())},
                  "load a shader");
}

void begin_rendering(Commands& commands, const Image& colour, const Image* depth) {
    const auto attach = [](const Image& image) {
        return VkRenderingAttachmentInfo{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                         .imageView = image.view(),
                                         .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                         .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
                                         .storeOp = VK_ATTACHMENT_STORE_OP_STORE};
    };
    const VkRenderingAttachmentInfo colours = attach(colour);
    const VkRenderingAttachmentInfo depths = depth != nullptr ? attach(*depth) : VkRenderingAttachmentInfo{};
    const glm::uvec2 size = colour.size();
    const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                               .renderArea = {{}, {size.x, size.y}},
                               .layerCount = 1,
                               .colorAttachmentCount = 1,
                               .pColorAttachments = &colours,
                               .pDepthAttachment = depth != nullptr ? &depths : nullptr};
    vkCmdBeginRendering(commands, &info);
    const VkViewport viewport{0, 0, static_cast<float>(size.x), static_cast<float>(size.y), 0, 1};
    vkCmdSetViewport(commands, 0, 1, &viewport);
    vkCmdSetScissor(commands, 0, 1, &info.renderArea);
}

}  // namespace vs
