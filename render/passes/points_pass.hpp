#pragma once

#include "core/settings_fwd.hpp"
#include "render/passes/layer_request.hpp"
#include "render/passes/layer_view.hpp"

namespace vs {

inline constexpr ColourMap height_colours = ColourMap::lagoon;

/// Draws points with compute shaders, as a GPU's rasteriser spends far longer on a primitive than on a pixel.
class PointsPass {
public:
    explicit PointsPass(const Gpu& gpu);

    /// Before rendering begins. `points` holds ViewPoints, with red, green, blue and intensity in their last word.
    void prepare(Commands& commands, const Image& points, const PointsRequest& request, const Camera& viewpoint,
                 double near_m, float opacity);
    /// Into attachments like the overlay's.
    void draw(Commands& commands) const;

private:
    void write_style(const PointsRequest& request);

    const Gpu& gpu_;
    Bindings bindings_;
    ViewBuffers view_;
    HostBuffer style_;
    Handle<VkSampler> sampler_;
    Handle<VkPipelineLayout> layout_;
    Handle<VkPipeline> splat_, colour_, draw_;
    Image nearness_, owners_, shown_;
};

}  // namespace vs
