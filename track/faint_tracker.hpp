#pragma once

#include "core/results/detection.hpp"
#include "core/stages/faint.hpp"
#include "track/hindsight.hpp"
#include "track/pace.hpp"
#include "track/peaks.hpp"

namespace vs {

/// Tracks before it detects. Each of the volume's strongest maxima, nearly all of them noise, starts a hypothesis
/// that is followed through the unthresholded evidence. Its likelihood ratio has a mean of 1 under noise, so the
/// chance that it ever reaches R is at most 1 / R: that turns a false-alarm rate into a threshold.
class FaintTracker {
public:
    /// Hypotheses that start in each frame.
    static constexpr std::size_t births = 256;

    FaintTracker();

    /// How finely to search for these views, and the floor that noise passes in about `births` places.
    static FaintSearch plan(std::span<const FaintView> views, const Grid& grid);

    /// As in Tracker.
    void forget(std::uint64_t last_serial = 0);
    [[nodiscard]] std::uint64_t last_serial() const { return now_.last_serial; }
    /// Appends a prior for each confirmed track.
    void predict(double elapsed_s, const Settings& settings, std::vector<Prior>& priors);
    void update(Backend& backend, const Volume& volume, std::span<const FaintView> views, std::span<const int> cameras,
                const Settings& settings);
    /// After update(): gives `hindsight` the steps of that moment.
    void report(double time_s, Hindsight& hindsight);

    [[nodiscard]] std::span<const Track> tracks() const { return tracks_; }
    /// The confirmed tracks that were seen at this moment, strongest first.
    [[nodiscard]] std::span<const Detection> detections() const { return detections_; }

private:
    struct Hypothesis {
        std::uint64_t serial = 0;
        bool confirmed = false;
        Kalman state;
        std::uint32_t cameras = 0;
        float score = 0;
        int hits = 0, misses = 0;  ///< In all, and since the last hit.
        double support = 0;        ///< A running mean.
        glm::dvec3 origin{0};
        double log_ratio = 0;
        double strength = 0;  ///< Signed, in sigmas: the running mean of its evidence.
        std::size_t probe = 0;
    };
    struct State {
        std::vector<Hypothesis> hypotheses;
        std::uint64_t last_serial = 0;
        Pace pace;
    };

    /// A believed target's place in one view.
    struct Claim {
        glm::vec2 pixel;
        float strength;
    };

    /// Adds a probe that leaves out the pixels of the believed targets that are about as strong, or stronger. A
    /// `believed` one adds its own.
    void ask(Probe probe, bool believed);
    void weigh(Hypothesis& hypothesis, const Grid& grid);
    void follow(const Settings& settings);
    void start(std::size_t first_probe, const Settings& settings);

    State now_;
    double agility_ = 0;
    double elapsed_s_ = 0;
    double threshold_ = 0;
    double pixel_m_ = 1;
    std::span<const FaintView> views_;
    std::span<const int> cameras_;
    PeakFinder peaks_;
    /// The steps of the hypotheses that are not yet confirmed, with their serials. Nearly all of them come to nothing.
    std::vector<std::pair<std::uint64_t, Step>> unconfirmed_;
    std::vector<Probe> probes_;
    std::vector<Posterior> posteriors_;
    std::array<std::vector<Claim>, max_cameras> claims_;
    std::vector<Track> tracks_;
    std::vector<Detection> detections_;
};

}  // namespace vs
