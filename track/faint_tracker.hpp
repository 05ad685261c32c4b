#pragma once

#include "core/geometry/rig_state.hpp"
#include "core/results/detection.hpp"
#include "track/decoys.hpp"
#include "track/faint_strays.hpp"
#include "track/hindsight.hpp"

namespace vs {

/// Tracks before it detects. Each of the volume's strongest maxima, nearly all of them noise, starts a hypothesis
/// that is followed through the unthresholded evidence. Its likelihood ratio has a mean of 1 under noise, so the
/// chance that it ever reaches R is at most 1 / R: that turns a false-alarm rate into a threshold. Clutter is not such
/// noise, so a hypothesis must also far outdo the decoys, and be more than a meeting of strays.
class FaintTracker {
public:
    FaintTracker();

    /// As in Tracker.
    void forget(std::uint64_t last_serial = 0);
    [[nodiscard]] std::uint64_t last_serial() const { return hypotheses_.last_serial(); }
    /// Appends a prior for each confirmed track.
    void predict(double elapsed_s, const Settings& settings, std::vector<Prior>& priors);
    /// Before each update(), and before search(). It may overwrite `volume`.
    void search_decoys(Backend& backend, const Volume& volume, std::span<const FaintView> views,
                       std::span<const int> cameras, const Grid& grid) {
        decoys_.search(backend, volume, finder_, views, cameras, grid);
    }
    /// Before each update(): lights `volume` where hypotheses may start.
    void search(Backend& backend, const Volume& volume, std::span<const FaintView> views, const Grid& grid);
    void update(Backend& backend, const Volume& volume, std::span<const FaintView> views, std::span<const int> cameras,
                const Settings& settings);
    /// After update(): gives `hindsight` the steps of that moment.
    void report(const RigState& rig, const Settings& settings, Hindsight& hindsight);

    [[nodiscard]] std::span<const Track> tracks() const { return tracks_; }
    /// The confirmed tracks that were seen at this moment, strongest first.
    [[nodiscard]] std::span<const Detection> detections() const { return detections_; }
    /// Whether chance does so well that no target could outdo it within a few seconds.
    [[nodiscard]] bool is_cluttered() const { return is_cluttered_; }
    [[nodiscard]] const Dropped& dropped() const { return dropped_; }

private:
    void judge(Hypothesis& hypothesis, double threshold, const Settings& settings);

    FaintHypotheses hypotheses_;
    Decoys decoys_;
    FaintStrays strays_;
    double agility_ = 0;
    double elapsed_s_ = 0;
    double frame_s_ = 0;  ///< A running mean of that, in which a gap counts little.
    bool is_cluttered_ = false;
    Dropped dropped_;
    FaintFinder finder_;
    std::vector<Followed> followed_;
    /// The steps of the hypotheses that are not yet confirmed, with their serials. Nearly all of them come to nothing.
    std::vector<std::pair<std::uint64_t, Step>> unconfirmed_;
    std::vector<Track> tracks_;
    std::vector<Detection> detections_;
};

}  // namespace vs
