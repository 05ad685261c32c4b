#pragma once

#include "core/results/losses.hpp"
#include "core/stages/faint.hpp"
#include "track/pace.hpp"
#include "track/peaks.hpp"
#include "track/track.hpp"

namespace vs {

/// A guess that there is a faint target.
struct Hypothesis {
    /// The time since some evidence last spoke against it.
    struct Run {
        double log_ratio = 0, seconds = 0;
        glm::dvec3 origin{0};
    };
    static constexpr std::size_t most_loud = 3;

    std::uint64_t serial = 0;
    bool confirmed = false;
    Kalman state;
    CameraSet cameras;
    float score = 0;
    int hits = 0, misses = 0;  ///< In all, and since the last hit.
    double support = 0;        ///< A running mean.
    glm::dvec3 origin{0};
    bool has_moved = false;
    double log_ratio = 0;
    /// What it has gained since it moved, with a limit for each camera and each frame. Clutter is loud but agrees
    /// briefly and in few cameras, so only a long life in most of them gives much.
    double merit = 0;
    double best_merit = 0;
    double strength = 0;  ///< Signed, in sigmas: the running mean of its evidence.
    /// The evidence that is left in each frame without its loudest view, its two loudest, and so on.
    std::array<Run, most_loud> without_loudest{};
    std::size_t probe = 0, loudest = 0;         ///< Among the probes and the views of this moment.
    int waited = 0;                             ///< Frames since it first was more than noise.
    std::uint64_t Dropped::*counted = nullptr;  ///< Why the scene rules it out.

    /// It does not rest on one camera's own clutter.
    [[nodiscard]] bool is_supported() const;
    /// It follows something that only its loudest view shows.
    [[nodiscard]] bool is_stray() const;
    /// It has had enough frames, cameras and strength to be a target.
    [[nodiscard]] bool is_solid() const;
};

/// Starts hypotheses at a volume's maxima, follows them through the unthresholded evidence, and ends the hopeless.
class FaintHypotheses {
public:
    /// How many start in a frame.
    static constexpr std::size_t births = 256;
    static constexpr std::size_t most = 4096;
    static constexpr double most_merit_a_frame = 6;

    /// What a moment offers.
    struct Sight {
        std::span<const FaintView> views;
        std::span<const int> cameras;  ///< Of the views.
        std::span<const Peak> peaks;   ///< Strongest first.
        double threshold = 0;          ///< The log ratio that white noise does not reach.
    };

    FaintHypotheses();

    /// How to search for these views, which need no evidence yet, and the floor that noise passes in about `births`
    /// places.
    static FaintSearch plan(std::span<const FaintView> views, const Grid& grid);

    void forget(std::uint64_t last_serial = 0);
    void predict(double elapsed_s, double agility);
    /// The pixels of the confirmed ones among `known`, which have had this moment, are left out.
    void update(Backend& backend, const Sight& sight, const Settings& settings, const FaintHypotheses* known = nullptr);

    [[nodiscard]] std::vector<Hypothesis>& all() { return hypotheses_; }
    [[nodiscard]] const std::vector<Hypothesis>& all() const { return hypotheses_; }
    /// The width of a pixel in the middle of the volume.
    [[nodiscard]] double pixel_m() const { return pixel_m_; }
    [[nodiscard]] std::uint64_t last_serial() const { return last_serial_; }
    /// The maxima that were too strong for noise and yet started nothing, for lack of room.
    [[nodiscard]] std::uint64_t left_out() const { return left_out_; }

private:
    /// A believed target's place in one view.
    struct Claim {
        glm::vec2 pixel;
        float strength;
        bool confirmed;
    };

    /// Adds a probe that leaves out the pixels of the believed targets that are about as strong, or stronger. One
    /// for a `believed` hypothesis adds its own.
    void ask(Probe probe, const Hypothesis* believed = nullptr);
    void weigh(Hypothesis& hypothesis, const Grid& grid);
    void weigh_without_loudest(Hypothesis& hypothesis) const;
    void follow(const Grid& grid);
    void start(std::size_t first_probe, const Settings& settings);

    std::vector<Hypothesis> hypotheses_;
    std::uint64_t last_serial_ = 0;
    std::uint64_t left_out_ = 0;
    Pace pace_;
    Sight sight_;
    double pixel_m_ = 1;
    std::vector<Probe> probes_;
    std::vector<Posterior> posteriors_;
    std::array<std::vector<Claim>, max_cameras> claims_;  ///< From the top of each picture down.
};

}  // namespace vs
