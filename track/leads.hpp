// The trails among which new targets are looked for, laid out for that search.
#pragma once

#include <array>

#include "track/census.hpp"
#include "track/linker.hpp"

namespace vs {

/// A trail's rays side by side. In the history, each is in another part of the memory, and leads to the one before.
class RayLog {
public:
    void clear();
    /// Adds the trail's spots up to `last`, and drops those that the history has lost. A track often misses its trail
    /// for only a moment, so at first it goes no further back than `from_s` needs.
    void catch_up(const History& history, std::size_t camera, SpotRef last, double from_s);
    /// What catch_up() is about to use.
    void prefetch_end() const;
    /// Writes its rays at those times, which fall, and their eyes unless that is empty. Returns how many of the times
    /// its life covers.
    std::size_t trace(const History& history, std::span<const double> times_s, std::span<glm::vec3> rays,
                      std::span<glm::dvec3> eyes = {}) const;

private:
    struct Entry {
        double time_s;
        glm::vec3 ray;
        std::uint32_t moment;  ///< Its low bits.
    };
    [[nodiscard]] std::int64_t moment_of(const Entry& entry) const {
        return last_.moment - (static_cast<std::uint32_t>(last_.moment) - entry.moment);
    }

    /// Appends the spots from `ref` back to a moment or a time, the oldest first. Returns the one before them.
    SpotRef append(const History& history, SpotRef ref, std::int64_t after, double from_s);

    std::vector<Entry> entries_;  ///< The oldest first. Those before `first_` have been dropped.
    std::size_t first_ = 0, camera_ = 0;
    double entries_a_second_ = 0;
    SpotRef last_, before_;  ///< The second is the latest spot that has been left out.
    int updates_ = 0;
};

/// The end of a trail that no track has placed.
struct Lead {
    std::size_t camera = 0;
    SpotRef last;
    glm::vec2 pixel{0};  ///< At the present moment.
    /// The rays then and at two earlier times, which are the same for all leads. The first `known` are valid.
    std::array<glm::vec3, 3> rays{};
    std::size_t known = 0;
    float sigma_px = 0;  ///< What its spots state.
    float radius_px = 0, blur_px = 0, travel_px = 0;
    int hits = 0;
    double first_s = 0, last_s = 0;  ///< Of what the history has of it.
    double hits_a_second = 0;
    Census::Kind kind;
    bool is_due = false, is_taken = false;
    std::uint32_t owner = 0;  ///< A track that follows it with this camera alone.
    TrailEnd* end = nullptr;
    RayLog* log = nullptr;
};

/// One camera's leads at one moment.
class Leads {
public:
    using Neighbour = std::pair<float, const Lead*>;

    /// Whoever lists them sets the `log` of every other trail's end to -1.
    std::vector<Lead> all;

    /// Gives them their logs, and their rays at those times. Drops those that are too young for that, and makes ready
    /// for what follows.
    void prepare(const History& history, std::span<const double, 3> times_s, ShareOut share_out = nullptr);
    void take(const Lead& lead);

    [[nodiscard]] const PixelGrid& grid() const { return grid_; }
    /// Calls `visit(lead, miss)` in order for those whose present ray has a product with `normal` of at most `widest`.
    template <class Visit>
    void visit_plane(glm::vec3 normal, float widest, const Visit& visit) const {
        std::array<std::uint32_t, block> found;
        for (std::size_t first = 0; first < all.size(); first += block) {
            for (const std::uint32_t index : std::span(found).first(find_in_plane(normal, widest, first, found))) {
                const Lead& lead = all[index];
                visit(lead, normal.x * lead.rays[0].x + normal.y * lead.rays[0].y + normal.z * lead.rays[0].z);
            }
        }
    }
    /// How many others that are not taken could be taken for `lead`, if that is of this kind.
    [[nodiscard]] int count_rivals(const Lead& lead, Census::Kind kind) const;
    /// Fills `nearest` with those of them that are nearest to it, in order, and returns how many there are. Distances
    /// are in the picture, or else the products of the difference of their rays with `normal`.
    std::size_t find_rivals(const Lead& lead, Census::Kind kind, const glm::vec3* normal,
                            std::span<Neighbour> nearest) const;

private:
    static constexpr std::size_t block = 2048;

    /// Those of one kind that are not taken.
    struct Tally {
        Census::Kind kind;
        int count = 0;
    };

    void give_logs();
    std::size_t find_in_plane(glm::vec3 normal, float widest, std::size_t first,
                              std::span<std::uint32_t, block> found) const;

    std::vector<RayLog> logs_;
    std::vector<std::uint8_t> is_used_;  ///< For each log.
    PixelGrid grid_;
    std::vector<Tally> tallies_;
    // For each lead: the parts of its present ray and of its pixel, and its tally.
    std::array<std::vector<float>, 5> columns_;
    std::vector<std::uint16_t> tally_of_;
};

}  // namespace vs
