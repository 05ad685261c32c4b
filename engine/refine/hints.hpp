// What the cameras' video files say of themselves, where the scene says nothing. Any of it may be wrong.
#pragma once

#include <functional>

#include "calibrate/fit/rig.hpp"
#include "calibrate/refinement.hpp"
#include "engine/refine/tagged_places.hpp"

namespace vs::refine {

struct Footage;

/// How to watch cameras that began far apart, so that the time which they share comes first.
struct SharedStart {
    std::vector<double> delays_s;  ///< To add to each of the scene's cameras' offsets. Empty for none.
    std::optional<double> from_s;
};

class Hints {
public:
    /// Reads the tags, and the sound of videos whose clocks are not given. `tick` is called often, and may throw.
    Hints(const Scene& scene, const RefineOptions& options, const std::function<void()>& tick);

    /// Nothing if the cameras began about together.
    [[nodiscard]] const std::optional<SharedStart>& shared_start() const { return shared_start_; }
    /// Leaves out the places, or else all that is left. False if there was nothing.
    bool drop_some();

    /// The footage's rig, with the hints as its priors.
    [[nodiscard]] Rig rig_for(const Footage& footage) const;
    /// Whether a rig that was fitted from that one stands near the tagged places.
    [[nodiscard]] bool places_agree(const Footage& footage, const Rig& fitted) const;
    /// `scene` with the site, the scale and the north that the tags give it.
    [[nodiscard]] Scene sited(Scene scene) const;
    /// Sentences on what was taken.
    [[nodiscard]] std::vector<std::string> notes(const Footage& footage, const Rig& fitted) const;

private:
    struct OfCamera {
        std::optional<double> delay_s;
        bool is_heard = false;  ///< Otherwise the delay is from time tags.
        std::optional<double> focal_35mm;
    };
    using Tags = std::span<const std::optional<VideoTags>>;

    void find_delays(const Scene& scene, Tags tags, const std::function<void()>& tick);
    void find_shared_start(const Scene& scene, Tags tags);

    std::vector<OfCamera> cameras_;
    TaggedPlaces places_;
    std::optional<SharedStart> shared_start_;
};

}  // namespace vs::refine
