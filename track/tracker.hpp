#pragma once

#include "core/base/share_out.hpp"
#include "core/results/losses.hpp"
#include "core/settings_fwd.hpp"
#include "track/boxed.hpp"
#include "track/hindsight.hpp"
#include "track/linker.hpp"
#include "track/steadier.hpp"

namespace vs {

class Matcher;
class Roster;
struct CameraSpots;

/// Follows targets through the cameras' spots, using only the past. Known targets claim their spots first, and new
/// ones are looked for among the trails that are left. A new one is then followed back through the history, so that its
/// track starts where it was first seen, or joins the track that lost it.
class Tracker {
public:
    explicit Tracker(std::size_t cameras, ShareOut share_out = nullptr);
    Tracker(const Tracker& other);
    Tracker& operator=(const Tracker& other);
    ~Tracker();

    /// Ends every track and trail. Serials go on from `last_serial`, or from its own if that is higher.
    void forget(std::uint64_t last_serial = 0);
    /// What the backgrounds should not learn `elapsed_s` after the last moment. The holds' jobs are cameras.
    void expect(double elapsed_s, std::vector<Prior>& priors, std::vector<Hold>& holds) const;

    /// Whether it has yet to see a camera's picture that was taken so long after the last moment.
    [[nodiscard]] bool is_new(std::size_t camera, double ahead_s) const {
        return history_.is_new(camera, clock_s_ + ahead_s);
    }

    /// Spares update() some time, and is for while its spots are waited for.
    void make_room() { history_.make_room(share_out_); }

    struct Input {
        double time_s = 0;
        double elapsed_s = 0;  ///< An infinite time ends the tracks.
        std::span<const Exposure> exposures;
        std::span<const Detection> ranged;  ///< What depth cameras have found.
        const RigState* rig = nullptr;      ///< For its doubts; null for none.
        Steadier* steadier = nullptr;       ///< Null for none.
        /// Where the exposures are yet to get their spots: about how many, and what gives them to one of that number.
        /// It is called on the thread that goes on to link them, which spares a round among the threads.
        std::size_t coming_spots = 0;
        std::function<void(std::size_t)> fill;
    };
    /// Takes one moment, and gives `hindsight` the steps that it adds.
    void update(const Input& input, const Settings& settings, Hindsight& hindsight);

    /// Those that are seen, or were a moment ago.
    [[nodiscard]] std::span<const Track> tracks() const;
    /// Where this moment's rays alone put the targets.
    [[nodiscard]] std::span<const Detection> detections() const;
    /// A camera's newest spots, with their owners; null if it has none.
    [[nodiscard]] const Shot* newest_shot(std::size_t camera) const;
    /// The same with their trails, and with what has become of each.
    void explain(std::size_t camera, CameraSpots& spots) const;
    /// Whether so much moves in a camera's picture that nothing can be followed through it.
    [[nodiscard]] bool is_cluttered(std::size_t camera) const;
    [[nodiscard]] const Dropped& dropped() const;
    [[nodiscard]] std::uint64_t last_serial() const;

private:
    ShareOut share_out_;
    History history_;
    std::vector<Linker> linkers_;
    Boxed<Matcher> matcher_;
    Boxed<Roster> roster_;
    double clock_s_ = 0;
    mutable std::vector<std::vector<Hold>> holds_;  ///< Room for each camera's.
};

}  // namespace vs
