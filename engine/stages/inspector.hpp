#pragma once

#include "core/backend/backend.hpp"
#include "core/backend/display.hpp"
#include "core/base/pool.hpp"
#include "core/stages/inspect.hpp"

namespace vs {

class Processor;
struct Evidence;

/// Answers a view's InspectionRequest from what the stages have left in the backend's memory.
class Inspector {
public:
    explicit Inspector(Backend& backend);

    /// The stages are about to run again.
    void forget() { counted_ = {}; }

    struct Subject {
        const Processor& processor;
        const Evidence& evidence;
        std::span<const std::uint32_t> changed_pixels;
        bool is_held = false;  ///< The moment stays for a while, so it is worth a closer look.
    };
    /// Gives the moment its inspection, and the layout the image for the panes. The moment must have its points. What
    /// the request asks of cameras or pixels that there are not is left out.
    void describe(const InspectionRequest& request, const Subject& subject, Moment& moment, ImageLayout& layout);
    /// After that, and before the processor paints the same surfaces.
    void paint(Surfaces& surfaces, PaintOrder order);

private:
    std::span<const PixelReading> read(const Inspected& camera, const PixelLattice& lattice);
    void count_changes(CameraSet wanted, const Subject& subject);
    glm::vec2 stretched_range(const Inspected& camera, const Pane& pane, glm::vec2 usual);
    void add_pane(const Pane& pane, const Moment& moment, Inspection& inspection);

    Backend& backend_;
    Buffer ramps_, tallies_, readings_;
    std::vector<Inspected> cameras_;
    std::vector<PixelReading> read_;
    std::vector<float> values_;
    std::vector<ChangeTally> fetched_;
    std::vector<std::optional<Inspection::Changes>> changes_;
    CameraSet counted_;  ///< The cameras for which that holds.
    std::vector<PaneJob> jobs_;
    std::size_t image_ = 0;
    Pool<Inspection> inspections_;
};

}  // namespace vs
