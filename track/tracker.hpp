#pragma once

#include "core/results/losses.hpp"
#include "track/hindsight.hpp"
#include "track/matcher.hpp"
#include "track/past.hpp"
#include "track/share_out.hpp"
#include "track/steadier.hpp"

namespace vs {

struct CameraSpots;

/// Follows targets through the cameras' spots, using only the past. Known targets claim their spots first, and new
/// ones are looked for among the trails that are left. A new one is then followed back through the history, so that its
/// track starts where it was first seen, or joins the track that lost it.
class Tracker final : private Matcher::Tracks {
public:
    explicit Tracker(std::size_t cameras, ShareOut share_out = nullptr);

    /// Ends every track and trail. Serials go on from `last_serial`, or from its own if that is higher.
    void forget(std::uint64_t last_serial = 0);
    /// What the backgrounds should not learn `elapsed_s` after the last moment. The holds' jobs are cameras.
    void expect(double elapsed_s, std::vector<Prior>& priors, std::vector<Hold>& holds) const;

    /// Whether it has yet to see a camera's picture that was taken so long after the last moment.
    [[nodiscard]] bool is_new(std::size_t camera, double ahead_s) const {
        return history_.is_new(camera, clock_s_ + ahead_s);
    }

    struct Input {
        double time_s = 0;
        double elapsed_s = 0;  ///< An infinite time ends the tracks.
        std::span<const Exposure> exposures;
        std::span<const Detection> ranged;  ///< What depth cameras have found.
        const RigState* rig = nullptr;      ///< For its doubts; null for none.
        Steadier* steadier = nullptr;       ///< Null for none.
    };
    /// Takes one moment, and gives `hindsight` the steps that it adds.
    void update(const Input& input, const Settings& settings, Hindsight& hindsight);

    /// Those that are seen, or were a moment ago.
    [[nodiscard]] std::span<const Track> tracks() const { return tracks_; }
    /// Where this moment's rays alone put the targets.
    [[nodiscard]] std::span<const Detection> detections() const { return detections_; }
    /// A camera's newest spots, with their owners; null if it has none.
    [[nodiscard]] const Shot* newest_shot(std::size_t camera) const;
    /// The same with their trails, and with what has become of each.
    void explain(std::size_t camera, CameraSpots& spots) const;
    /// Whether so much moves in a camera's picture that nothing can be followed through it.
    [[nodiscard]] bool is_cluttered(std::size_t camera) const;
    [[nodiscard]] const Dropped& dropped() const { return dropped_; }
    [[nodiscard]] std::uint64_t last_serial() const { return last_serial_; }

private:
    using Reason = std::uint64_t Dropped::*;

    struct Followed {
        std::uint64_t serial = 0;
        Target target;
        Kalman anchor;  ///< Its state when it was last placed.
        Step now;
        bool is_sure = true;     ///< False while only a depth camera has seen it, and briefly.
        bool confirmed = false;  ///< The scene's limits have let it through.
        bool is_over = false;
        Reason counted = nullptr;
        int most_cameras = 0, looking = 0;
        double speed = 0;
        double borrowed_s = 0;  ///< How long every spot of its has been an older track's too.
        glm::dvec3 origin{0};

        // For one moment.
        std::vector<Claim> claims;
        const Detection* ranged = nullptr;
        double asked_agility = 0;
        Target::Taken taken;

        [[nodiscard]] std::uint32_t mark() const { return static_cast<std::uint32_t>(serial) | 1U << 31U; }
    };
    [[nodiscard]] bool is_adrift(std::uint32_t owner) const override;
    [[nodiscard]] double lost_for_s(const Match& match) const override;
    bool take(const Match& match) override;

    void follow(std::span<const Detection> ranged, Steadier* steadier);
    bool steady(Steadier& steadier);
    void share_out_ranged(std::span<const Detection> ranged);
    void conclude_step(Followed& track);
    void mark_spots(const Followed& track, std::span<const Claim> claims);
    void start_ranged(const Detection& detection);
    Followed* predecessor(const Match& match);
    [[nodiscard]] Reason reason_against(const Followed& track) const;
    void record(Followed& track, std::span<Step> steps);
    [[nodiscard]] double now_s() const { return history_.time_s(history_.last()); }

    ShareOut share_out_;
    History history_;
    std::vector<Linker> linkers_;
    Matcher matcher_;
    std::vector<Followed> followed_;  ///< In order of serial.
    double clock_s_ = 0;
    std::uint64_t last_serial_ = 0;
    float rig_miss_px_ = 0;  ///< How far the rays of most tracks steadily miss; 0 until there has been one.
    Dropped dropped_;

    // For one moment.
    const Settings* settings_ = nullptr;
    Hindsight* hindsight_ = nullptr;
    const RigState* rig_ = nullptr;
    std::vector<Steadier::Sight> sights_;
    double scene_s_ = 0, elapsed_s_ = 0;
    Sharing sharing_;
    std::vector<bool> ranged_taken_;
    std::vector<std::pair<std::size_t, Kalman>> adrift_;  ///< Each with its prediction.
    Past past_;
    std::vector<Step> steps_;
    std::vector<Track> tracks_;
    std::vector<Detection> detections_;
};

}  // namespace vs
