#include "engine/reopening.hpp"

#include "core/base/error.hpp"
#include "engine/engine.hpp"
#include "io/video/framing.hpp"
#include "scene/diff.hpp"

namespace vs {

bool needs_reopening(Engine& engine, const Scene& scene) {
    const SceneDiff change = diff(engine.scene(), scene);
    // A new engine would cut the live tracks, which a name is not worth.
    if (change.cost == Cost::reopen && !(change.only_renames && engine.aligner().is_live())) return true;
    for (std::size_t index = 0; index < scene.cameras.size(); ++index) {
        const std::optional<StoredShape>& stored = engine.aligner().info(index).stored;
        if (!stored) continue;
        const auto framing_in = [&](const Scene& one) {
            return framing_of(stored->size, stored->pixel_aspect, stored->is_transposed,
                              one.cameras[index].calibration);
        };
        try {
            if (framing_in(engine.scene()) != framing_in(scene)) return true;
        } catch (const Error&) {
            return true;  // opening the source reports that
        }
    }
    return false;
}

}  // namespace vs
