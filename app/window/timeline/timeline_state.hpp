#pragma once

#include <utility>

#include "app/window/timeline/track_bars.hpp"
#include "store/track_store.hpp"

namespace vs {

class Player;
class PlayerState;
class Selection;
class TrackList;

/// The part of time that the timeline shows, its range, and what is being dragged in it. Times are the track list's.
class TimelineState {
public:
    struct Drag {
        enum class Kind : std::uint8_t { none, scrub, pan, range, slide };
        Kind kind = Kind::none;
        double anchor_s = 0;  ///< The range's other end, or the camera's offset at first.
        double moved_s = 0;
        std::size_t camera = 0;
        bool was_playing = false;
    };

    TimelineState(Player& player, const PlayerState& latest, TrackList& list, Selection& selection)
        : player_(player), latest_(latest), list_(list), selection_(selection) {}

    void take_opened();
    /// At the start of a frame, after the selection's. The view turns its page when the present time leaves it.
    void update();

    /// Whether there is footage or a store to show.
    [[nodiscard]] bool has_times() const;
    /// These two stand still during a drag, though a clock that is slid moves both.
    [[nodiscard]] const TimeScale& scale() const { return scale_; }
    [[nodiscard]] TimeSpan whole() const { return whole_; }
    [[nodiscard]] TimeSpan shown() const { return zoomed_.value_or(whole_); }
    [[nodiscard]] bool is_zoomed() const { return zoomed_.has_value(); }
    /// As much of it as lies within the whole, and no less than a few frames.
    void show(TimeSpan span);
    /// Above 1 it shows less. `about_s` stays in its place.
    void zoom(double factor, double about_s);
    void pan(double by_s) { show({shown().from_s + by_s, shown().to_s + by_s}); }

    /// Nothing for a store without footage, until a track is selected.
    [[nodiscard]] std::optional<double> now_s() const;
    [[nodiscard]] bool can_seek() const;
    /// Playback rests from the first of these until end_drag().
    void scrub_to(double time_s);
    [[nodiscard]] Drag& drag() { return drag_; }
    void end_drag();

    /// It is the time in the list's filter, and playback keeps to it. Nothing for none; an open end is the whole's.
    [[nodiscard]] std::optional<TimeSpan> range() const;
    /// The ends may come in either order.
    void set_range(double one_s, double other_s);
    void clear_range();
    /// At the present time. The other end stays unless it is then on the wrong side.
    void mark_range(bool is_start);

    /// The listed tracks, but also those outside the range.
    TrackBars& bars();

    /// The clock takes the keyboard in the next frame.
    void ask_for_typing() { wants_typing_ = true; }
    bool take_wish_for_typing() { return std::exchange(wants_typing_, false); }

private:
    [[nodiscard]] TimeSpan find_whole() const;
    void follow(double now_s);

    Player& player_;
    const PlayerState& latest_;
    TrackList& list_;
    Selection& selection_;
    TimeScale scale_;
    TimeSpan whole_{0, 1};
    std::optional<TimeSpan> zoomed_;
    std::optional<double> followed_s_;
    Drag drag_;
    TrackQuery::Range played_range_;
    TrackBars bars_;
    std::uint64_t bars_serial_ = 0, bars_epoch_ = 0, bars_version_ = 0;
    std::optional<TrackQuery> bars_query_;
    bool wants_typing_ = false;
};

}  // namespace vs
