// The time in which a rig could not have found a target, so that no track there does not mean an empty sky.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/results/finding.hpp"
#include "core/results/losses.hpp"

namespace vs {

/// Why a camera, or a whole rig, is not watching.
enum class Lapse : std::uint8_t { none, no_frames, frozen, clutter, switched, veiled };

Lapse lapse_of(Blindness blindness);
/// As Python gives it, such as "veiled".
const char* name_of(Lapse lapse);
/// Such as "fog, darkness or something on the lens".
const char* describe(Lapse lapse);

/// Adds up the time that is not watched, and keeps its longest stretches. A moment is watched if two plain cameras, or
/// one depth camera, have frames and are not blind.
class WatchLog {
public:
    /// One camera at one moment.
    struct Eye {
        Lapse lapse = Lapse::none;
        bool has_depth = false;
    };

    /// `none` if these watch, and otherwise what keeps most of them from it.
    static Lapse lapse_of(std::span<const Eye> eyes);

    /// With each committed moment. It stands for the time since the last, unless frames are missing between them.
    void add(double time_s, double period_s, std::span<const Eye> eyes);
    /// Counts the time since the last moment as without frames, if it is too long to be the wait for the next.
    void end_at(double time_s);

    [[nodiscard]] double unwatched_s() const { return unwatched_s_; }
    /// With a moment that is not committed yet, if it is later than the last.
    [[nodiscard]] double unwatched_s(double time_s, double period_s, bool is_watched) const;
    /// What has kept the rig from watching for some time now, or until a moment ago.
    [[nodiscard]] Lapse lasting() const { return rig_.lasting; }
    /// The same for what has blinded a camera.
    [[nodiscard]] Lapse lasting(std::size_t camera) const;
    /// "not watched for 4.2 s: ..."; empty if no more than a frame is missing. `utc_zero_s` gives times of day.
    [[nodiscard]] std::string summary(std::optional<double> utc_zero_s = {}) const;

private:
    /// A lapse with its interruptions.
    struct Spell {
        double lapsed_s = 0, clear_s = 0;
        Lapse lasting = Lapse::none;

        void add(Lapse lapse, double duration_s, double lasting_s);
    };
    struct Stretch {
        double start_s = 0, end_s = 0;
        std::array<double, static_cast<std::size_t>(Lapse::veiled) + 1> by_cause_s{};

        [[nodiscard]] double length_s() const { return end_s - start_s; }
    };

    [[nodiscard]] double gap_before(double time_s, double period_s) const;
    [[nodiscard]] double step_to(double time_s, double period_s) const;
    void note(Lapse lapse, double end_s, double duration_s);

    std::optional<double> last_s_;
    double period_s_ = 0, unwatched_s_ = 0;
    Spell rig_;
    std::vector<Spell> cameras_;
    std::vector<Stretch> stretches_;  ///< The longest and the last, in order of time.
    std::uint64_t left_out_ = 0;
};

/// For a lasting lapse of a camera, or of the rig.
Finding blinded_finding(std::optional<std::size_t> camera, Lapse lapse);

}  // namespace vs
