// What the cameras saw in the last few seconds. A trail is a chain of spots in it.
#pragma once

#include <span>
#include <vector>

#include "core/base/share_out.hpp"
#include "core/geometry/rig_state.hpp"
#include "core/results/observation.hpp"
#include "core/terrain/ground_map.hpp"
#include "track/pixel_grid.hpp"

namespace vs {

struct MaskPicture;

/// `mask` is null for none.
bool is_masked(const MaskPicture* mask, const Lens& lens, glm::vec2 pixel);

/// What one camera offers at a moment.
struct Exposure {
    std::size_t camera = 0;
    const Camera* placed = nullptr;
    double lag_s = 0;  ///< How long after the moment it was taken. It may be the same picture as at the moment before.
    std::span<const Observation> spots;
    GroundMap ground{};
    const MaskPicture* mask = nullptr;
    double delay_s = 0;    ///< How much later still it was taken, as its clock has been found to be off.
    double readout_s = 0;  ///< From its first row to its last.
};

/// A spot of a camera that is known from the context.
struct SpotRef {
    std::int64_t moment = -1;
    int index = 0;

    bool operator==(const SpotRef&) const = default;
};

struct Spot {
    /// To another spot of the same trail, so many moments later. There is none if that is 0.
    struct Link {
        int moments = 0;
        int index = 0;
    };

    Observation seen;
    glm::vec3 ray{0};       ///< Of length 1, in the world. Only a spot of a trail has one.
    glm::vec2 velocity{0};  ///< Its trail's, in pixels a second.
    Link before, after;
    std::uint32_t owner = 0;  ///< The low bits of the serial of a track that has taken it; 0 for none.
    float clearance2 = 0;     ///< No other spot of its picture is nearer than the root of this, in pixels.
    bool is_remnant = false;  ///< No trail and no track may take it: see remnants.hpp.

    [[nodiscard]] bool is_in_trail() const { return before.moments != 0 || after.moments != 0; }
};

/// One camera's part in one moment.
struct Shot {
    Camera camera;
    GroundMap ground;
    const MaskPicture* mask = nullptr;
    double time_s = 0;  ///< Of its middle row.
    double readout_s = 0;
    double jitter_px2 = 0;  ///< The variance that the doubt in its aim adds to each spot.
    bool is_present = false;
    bool is_new = false;  ///< Otherwise it has no spots.
    std::vector<Spot> spots;
    PixelGrid grid;

    [[nodiscard]] double exposed_s(glm::vec2 pixel) const {
        return time_s + readout_s * rolled_share(pixel, camera.lens.size);
    }
    /// The camera turns out to have been turned further, by this rotation vector in the world, with that variance.
    void turn(glm::dvec3 by, double doubt2);
    /// Whether a place, which lands on `pixel`, is in the picture and not hidden. Only for the last moment.
    [[nodiscard]] bool sees(glm::dvec3 place, glm::vec2 pixel) const;
};

/// Times are on a clock of the tracker's own, which never goes back.
class History {
public:
    static constexpr double longest_s = 5;
    static constexpr std::int64_t most_moments = 600;

    explicit History(std::size_t cameras) : cameras_(cameras) {}

    void add(double time_s, std::span<const Exposure> exposures);
    /// The same in parts. Different cameras may be taken on different threads.
    void begin(double time_s);
    void take(const Exposure& exposure);
    /// Gets the next moment's memory ready, for as many spots as the last one had. The system takes about as long to
    /// give it as the spots take to be stored.
    void make_room(ShareOut share_out);
    /// Moments go on being numbered.
    void clear();

    /// Whether a picture that was taken then would be new.
    [[nodiscard]] bool is_new(std::size_t camera, double time_s) const;
    [[nodiscard]] std::size_t cameras() const { return cameras_; }
    [[nodiscard]] std::int64_t first() const { return first_; }
    [[nodiscard]] std::int64_t last() const { return end_ - 1; }
    [[nodiscard]] bool holds(SpotRef ref) const { return ref.moment >= first_; }
    [[nodiscard]] double time_s(std::int64_t moment) const { return at(moment).time_s; }
    [[nodiscard]] const Shot& shot(std::int64_t moment, std::size_t camera) const { return at(moment).shots[camera]; }
    [[nodiscard]] Shot& shot(std::int64_t moment, std::size_t camera) { return ring_[slot_of(moment)].shots[camera]; }
    [[nodiscard]] const Spot& spot(std::size_t camera, SpotRef ref) const {
        return shot(ref.moment, camera).spots[static_cast<std::size_t>(ref.index)];
    }
    [[nodiscard]] Spot& spot(std::size_t camera, SpotRef ref) {
        return shot(ref.moment, camera).spots[static_cast<std::size_t>(ref.index)];
    }
    /// The next spot of its trail, forwards or backwards in time. It holds() that only if there is one.
    [[nodiscard]] SpotRef next(std::size_t camera, SpotRef ref, bool forwards) const {
        if (!holds(ref)) return {};
        const Spot::Link link = forwards ? spot(camera, ref).after : spot(camera, ref).before;
        return link.moments == 0 ? SpotRef{} : SpotRef{ref.moment + link.moments, link.index};
    }

private:
    struct Instant {
        double time_s = 0;
        std::vector<Shot> shots;
    };

    static std::size_t slot_of(std::int64_t moment) { return static_cast<std::size_t>(moment % most_moments); }
    [[nodiscard]] const Instant& at(std::int64_t moment) const { return ring_[slot_of(moment)]; }

    std::size_t cameras_;
    std::vector<Instant> ring_ = std::vector<Instant>(most_moments);
    /// Of moments that have gone, for their memory. The last is the next to be used.
    std::vector<std::vector<Shot>> spare_;
    /// Of each camera's newest picture, without its delay and with it.
    std::vector<double> last_new_s_ = std::vector<double>(cameras_, -INFINITY), last_taken_s_ = last_new_s_;
    std::int64_t first_ = 0, end_ = 0;
};

}  // namespace vs
