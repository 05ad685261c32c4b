#pragma once

#include <array>
#include <vector>

#include "core/base/hd.hpp"

namespace vs {

/// Counts the trails that no track has explained lately, by their speed and their age. Flicker that stands still and
/// insects that flit by then do not count against a flight that is like neither.
class Census {
public:
    /// Each speed is twice the one before, and so is each age.
    struct Kind {
        int speed = 0, age = 0;
        bool is_clear = false;  ///< It keeps clear of other motion, as no piece of a blade or a bush does.

        static Kind of(double speed_px_s, int hits, bool is_clear);
        /// Whether a trail of that kind could be taken for one of this.
        [[nodiscard]] bool is_rivalled_by(Kind other) const {
            return magnitude(other.speed - speed) <= 1 && other.age >= age && (other.is_clear || !is_clear);
        }
    };

    explicit Census(std::size_t cameras);

    /// Starts a moment, at which count() is then called for each trail.
    void pass(double elapsed_s);
    void count(std::size_t camera, Kind kind);
    /// A trail has been compared with those of other cameras. A try that is much like the last counts less than 1.
    void note_tries(Kind kind, double tries);
    void note_target() { ++memories_[0].targets; }

    /// How many rivals a trail has on average, apart from `own_s` that it has lived itself. It is never none, as a
    /// picture that has been empty may not stay so.
    [[nodiscard]] double usual_rivals(std::size_t camera, Kind kind, double own_s) const;
    /// The chance below which a try of that kind may count as a match, as a logarithm. Each kind that occurs has an
    /// equal share of the false alarms, and shares that out among its tries.
    [[nodiscard]] double log_wanted(Kind kind, double false_alarms_an_hour) const;

private:
    static constexpr int speeds = 10, ages = 5;
    using Table = std::array<double, std::size_t{speeds} * ages * 2>;

    static std::size_t place_of(Kind kind) {
        return 2 * static_cast<std::size_t>(kind.speed * ages + kind.age) + (kind.is_clear ? 1 : 0);
    }
    static std::size_t share_of(Kind kind) { return place_of({kind.speed / 2, kind.age, kind.is_clear}); }

    /// All of it fades alike, so its ratios are the rates of late.
    struct Memory {
        std::vector<Table> lived_s;
        Table tries{};
        double watched_s = 0, targets = 0;
    };

    std::array<Memory, 2> memories_;
    double elapsed_s_ = 0;
};

}  // namespace vs
