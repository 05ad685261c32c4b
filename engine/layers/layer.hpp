#pragma once

#include "core/backend/display.hpp"
#include "core/results/moment.hpp"
#include "engine/sensors/evidence.hpp"

namespace vs {

/// Something that a scene shows besides what moves: its points, its terrain, a volume from a file. A layer that a scene
/// lacks costs nothing. The calls come in this order, from follow() on for each moment.
class Layer {
public:
    virtual ~Layer() = default;

    /// Takes on a scene with the same sources. If it throws an Error, nothing has changed.
    virtual void configure(const Scene& scene) = 0;
    /// Before a moment is computed. The arguments stay as they are until the next call.
    virtual void follow(const Scene& /*scene*/, const RigState& /*rig*/, Evidence& /*evidence*/) {}
    /// What is to be shown in the volume, but not detected.
    virtual void add_to(const Volume& /*volume*/) {}
    /// For a moment that is to be painted. It adds the extra images that it needs to the layout.
    virtual void describe(Moment& /*moment*/, ImageLayout& /*layout*/) {}
    /// Into those images, before the processor paints the same surfaces.
    virtual void paint(Surfaces& /*surfaces*/, PaintOrder /*order*/) {}
};

}  // namespace vs
