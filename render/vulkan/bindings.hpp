#pragma once

#include "render/vulkan/resources.hpp"

namespace vs {

/// Descriptor sets of one layout. A set may be changed only while no recorded command refers to it.
class Bindings {
public:
    /// `types` are those of bindings 0, 1 and so on.
    Bindings(const Gpu& gpu, std::vector<VkDescriptorType> types, VkShaderStageFlags stages, std::size_t sets);

    [[nodiscard]] VkDescriptorSetLayout layout() const { return layout_; }
    [[nodiscard]] VkDescriptorSet set(std::size_t index) const { return sets_[index]; }
    void bind(std::size_t set, std::uint32_t binding, const Image& image, VkSampler sampler = VK_NULL_HANDLE);
    void bind(std::size_t set, std::uint32_t binding, const HostBuffer& buffer);

private:
    const Gpu& gpu_;
    std::vector<VkDescriptorType> types_;
    Handle<VkDescriptorSetLayout> layout_;
    Handle<VkDescriptorPool> pool_;
    std::vector<VkDescriptorSet> sets_;
};

Handle<VkSampler> make_sampler(const Gpu& gpu, VkFilter filter);
Handle<VkShaderModule> make_shader(const Gpu& gpu, std::span<const std::byte> spirv);
/// Starts drawing over what `colour` holds, and `depth` if given.
void begin_rendering(Commands& commands, const Image& colour, const Image* depth);

}  // namespace vs
