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

        static Kind of(double speed_px_s, int hits);
        /// Whether a trail of that kind could be taken for one of this.
        [[nodiscard]] bool is_rivalled_by(Kind other) const {
            return magnitude(other.speed - speed) <= 1 && other.age >= age;
        }
    };

    explicit Census(std::size_t cameras) : lived_s_(cameras) {}

    /// Starts a moment, at which count() is then called for each trail.
    void pass(double elapsed_s);
    void count(std::size_t camera, Kind kind);
    /// A trail has been compared with those of other cameras. A try that is much like the last counts less than 1.
    void note_tries(Kind kind, double tries);

    /// How many rivals a trail has on average, apart from `own_s` that it has lived itself. It is never none, as a
    /// picture that has been empty may not stay so.
    [[nodiscard]] double usual_rivals(std::size_t camera, Kind kind, double own_s) const;
    /// The chance below which a try of that kind may count as a match, as a logarithm. Each kind that occurs has an
    /// equal share of the false alarms, and shares that out among its tries.
    [[nodiscard]] double log_wanted(Kind kind, double false_alarms_an_hour) const;

private:
    static constexpr int speeds = 10, ages = 5;
    using Table = std::array<double, std::size_t{speeds} * ages>;

    static std::size_t place_of(Kind kind) {
        return static_cast<std::size_t>(kind.speed) * ages + static_cast<std::size_t>(kind.age);
    }
    static std::size_t share_of(Kind kind) { return place_of({kind.speed / 2, kind.age}); }

    // All fade alike, so their ratios are the rates of late.
    std::vector<Table> lived_s_;
    Table tries_{};
    double watched_s_ = 0;
    double elapsed_s_ = 0;
};

}  // namespace vs
