#pragma once

#include <algorithm>
#include <functional>

#include "core/base/share_out.hpp"
#include "core/results/track.hpp"

namespace vs {

/// Gives tracks their ids, and holds the latest in memory. It gives them in two forms: as rows in order of time, which
/// is how files hold them, and as a record for each track. A record follows its track as it goes, and is revised as the
/// rows become final.
class TrackLedger {
public:
    /// Past either, the records that ended first are dropped, and then the older half of the longest.
    struct Limits {
        std::size_t tracks = 2000;
        std::size_t points = 500'000;
    };

    /// Without limits it keeps no records, so that a run which only passes rows on has flat memory.
    explicit TrackLedger(std::optional<Limits> limits, ShareOut share_out = nullptr)
        : limits_(limits), share_out_(share_out) {}

    /// Gives the points that a track has so far, in order of time.
    using PastOf = std::function<std::vector<TrackPoint>(std::uint64_t serial)>;
    /// Takes one moment's tracks, and gives the confirmed ones their ids. Times must rise until the next jump(); the
    /// same moment again only gets its ids. `size_m` is the width of the largest target.
    void add(double time_s, std::span<TrackState> tracks, double size_m, const PastOf& past_of);
    /// Makes rows of those points, and revises the records by them.
    void settle(const Settled& settled);
    /// Only revises the records.
    void revise(const Settled& settled);
    /// Gives tracks the ids that they have already.
    void identify(std::span<TrackState> tracks) const;
    /// The next moment does not follow the last. When a stretch of time is played again, its
    /// targets keep their ids and records.
    void jump();
    /// Drops every track. Ids go on rising unless the same footage is to be numbered afresh.
    enum class Ids : std::uint8_t { go_on, restart };
    void erase(Ids ids);
    /// For a new ledger. Where ids go on, it has the records of `before`, as live tracks cannot be had again.
    void succeed(const TrackLedger& before, Ids ids);

    /// The next id will be higher than this.
    void number_after(int id) { last_id_ = std::max(last_id_, id); }

    /// Replaces `rows` by those that have become final since the last call.
    void take_rows(std::vector<TrackPoint>& rows);
    void drop_rows() { final_rows_.clear(); }
    /// The rows that take_rows() would give after settling `rest`.
    [[nodiscard]] std::vector<TrackPoint> waiting_rows(const Settled& rest) const;
    /// In order of id.
    [[nodiscard]] std::span<const TrackRecord> records() const { return records_; }
    /// Rises with each erase(), after which an id may mean another track.
    [[nodiscard]] std::uint64_t epoch() const { return epoch_; }
    /// Whether the limits have cost anything.
    [[nodiscard]] bool is_trimmed() const { return is_trimmed_; }

private:
    /// One of the tracker's confirmed tracks.
    struct Followed {
        std::uint64_t serial = 0;
        int id = 0;
    };

    Followed& follow(std::uint64_t serial);
    /// It is quickest if that comes soon after `hint`, which then is where it was found.
    [[nodiscard]] const Followed* find(std::uint64_t serial, std::size_t& hint) const;
    void append_rows(const Settled& settled, std::vector<TrackPoint>& rows) const;

    std::vector<TrackRecord>::iterator record_of(int id);
    [[nodiscard]] bool is_followed(int id) const;
    TrackRecord* twin_of(const TrackPoint& point, double size_m);
    [[nodiscard]] bool may_have_twins();
    bool goes_on(const TrackState& state, bool may_append);
    void record(Followed& track, const TrackPoint& point, double size_m, const PastOf& past_of);
    void list_followed_ids();
    void drop_oldest(const Limits& limits, std::size_t& points);
    void trim(const Limits& limits);

    std::optional<Limits> limits_;
    ShareOut share_out_;
    std::vector<Followed> followed_;  ///< In order of serial.
    std::vector<TrackPoint> final_rows_;
    std::vector<TrackRecord> records_;
    double now_s_ = -INFINITY;
    int last_id_ = 0;
    int last_earlier_id_ = 0;  ///< The last that was given before the last jump.
    std::uint64_t epoch_ = 0;
    bool is_trimmed_ = false;

    // Room to work in.
    std::vector<std::uint8_t> is_done_;
    std::vector<int> followed_ids_;  ///< In order.
    std::vector<std::size_t> places_, ends_;
    std::vector<TrackRecord*> revised_;
};

}  // namespace vs
