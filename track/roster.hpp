#pragma once

#include <bitset>

#include "track/past.hpp"
#include "track/sharing.hpp"
#include "track/tracker.hpp"

namespace vs {

/// The targets that are being followed. A crowd's are too large to go through on one thread, so what has to be done in
/// order is done on a few bytes for each.
class Roster final : public Matcher::Tracks {
public:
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
        glm::dvec3 origin{0};

        // For one moment.
        std::vector<Claim> claims;
        const Detection* ranged = nullptr;
        double asked_agility = 0;
        Target::Taken taken;

        [[nodiscard]] std::uint32_t mark() const { return static_cast<std::uint32_t>(serial) | 1U << 31U; }
    };
    /// What it works with during one moment.
    struct Surroundings {
        History* history = nullptr;
        std::span<const Linker> linkers;
        const Settings* settings = nullptr;
        Hindsight* hindsight = nullptr;
    };

    explicit Roster(ShareOut share_out) : share_out_(share_out) {}

    void forget(std::uint64_t last_serial);
    /// Begins the history's last moment: the known targets claim their spots. A Matcher may then offer new ones.
    void follow(const Tracker::Input& input, const Surroundings& surroundings);
    /// Ends it.
    void list();
    /// Where the targets are expected then, on the history's clock.
    void expect(double time_s, std::vector<Prior>& priors) const;

    [[nodiscard]] std::span<const Track> tracks() const { return tracks_; }
    [[nodiscard]] std::span<const Detection> detections() const { return detections_; }
    /// The owner of a spot; null if that has ended.
    [[nodiscard]] const Followed* find(std::uint32_t owner) const;
    /// How far the rays of most tracks steadily miss; 0 until there has been one.
    [[nodiscard]] float rig_miss_px() const { return rig_miss_px_; }
    [[nodiscard]] const Dropped& dropped() const { return dropped_; }
    [[nodiscard]] std::uint64_t last_serial() const { return last_serial_; }

private:
    struct Entry {
        Boxed<Followed> track;
        std::uint32_t mark = 0;
        double borrowed_s = 0;  ///< How long every spot of its has been an older track's too.
        // As its last step has left it.
        float miss_px = 0;
        bool is_seen = false, awaits_record = false, has_ended = false, is_adrift = false, is_listed = false,
             has_fix = false;
        std::uint32_t listed_at = 0, detected_at = 0;
    };
    /// A track that has lost its place.
    struct Adrift {
        std::uint32_t mark = 0;
        std::size_t index = 0;
        glm::dvec3 position{0};  ///< As it is predicted.
        glm::dmat3 covariance{0};
        double slack2 = 0, lost_s = 0;
    };
    /// A match that has been weighed.
    struct Candidate {
        Past past;
        std::optional<Adrift> predecessor;  ///< The track that lost its target, if one clearly did.
        Followed track;                     ///< Without one, its own.
        std::vector<Step> steps;
    };
    /// A listed track's prior, at the time of its last step.
    struct Expectation {
        Prior prior;
        double time_s = 0;
        bool is_held = false;
    };

    [[nodiscard]] bool is_adrift(std::uint32_t owner) const override;
    [[nodiscard]] double lost_for_s(const Match& match) const override;
    void expect_offers(std::size_t count) override;
    bool weigh(std::size_t number, const Match& match) override;
    bool take(std::size_t number, const Match& match) override;

    /// What a pass over the tracks works with, besides their targets.
    enum class Use : std::uint8_t { claims, step, both };

    template <class Work>
    void for_each_track(Use use, const Work& work);
    template <class Work>
    void for_each_shot(const Work& work);
    void reach();
    bool steady(Steadier& steadier);
    void share_out_ranged(std::span<const Detection> ranged);
    void conclude_step(Entry& entry);
    void note_borrowing(Entry& entry, bool is_borrowed) const;
    void record_step(Followed& track);
    void sum_up(Entry& entry) const;
    void start_ranged(const Detection& detection);
    Entry& enter(Followed track);
    [[nodiscard]] std::optional<Adrift> predecessor(const Past& past, const Match& match) const;
    void adopt(Followed& track, const Match& match, Candidate& candidate) const;
    [[nodiscard]] Reason reason_against(const Followed& track) const;
    void describe(Followed& track, std::span<Step> steps) const;
    void record(Followed& track, std::span<const Step> steps);
    [[nodiscard]] double now_s() const { return history_->time_s(history_->last()); }

    ShareOut share_out_;
    std::vector<Entry> entries_;  ///< In order of serial.
    std::uint64_t last_serial_ = 0;
    float rig_miss_px_ = 0;
    Dropped dropped_;

    // For one moment.
    History* history_ = nullptr;
    std::span<const Linker> linkers_;
    const Settings* settings_ = nullptr;
    Hindsight* hindsight_ = nullptr;
    const RigState* rig_ = nullptr;
    std::vector<Steadier::Sight> sights_;
    double scene_s_ = 0, elapsed_s_ = 0;
    Sharing sharing_;
    std::vector<bool> ranged_taken_;
    std::vector<Adrift> adrift_;
    std::bitset<1U << 14U> may_be_adrift_;  ///< By the low bits of a mark.
    std::vector<Candidate> candidates_;
    std::vector<Track> tracks_;
    std::vector<Expectation> expectations_;
    std::vector<Detection> detections_;
};

}  // namespace vs
