#pragma once

#include "app/window/reviewing/track_list.hpp"
#include "core/results/moment.hpp"
#include "store/film.hpp"

namespace vs {

class Player;

/// The selected one of the list's tracks, and the tracks that the view shows with it. Its times are the moment's.
class Selection {
public:
    Selection(Player& player, const PlayerState& latest, TrackList& list)
        : player_(player), latest_(latest), list_(list) {}

    /// At the start of a frame, after the list's. A track that has gone is no longer selected.
    void update();
    /// 0, or an id that the list lacks, selects none. Playback goes to a track that does not live at its time.
    void select(int id);
    /// The list's id for a track of moment(); 0 for none. The list turns to the played tracks if only they have it.
    int listed_id(const TrackRecord& shown);

    /// 0 for none.
    [[nodiscard]] int id() const { return record_ ? record_->id() : 0; }
    [[nodiscard]] const TrackList::Row& row() const { return row_; }
    /// In the list's time. Never null.
    [[nodiscard]] const std::shared_ptr<const Film>& film() const { return film_; }
    /// The name of one of the film's cameras.
    [[nodiscard]] std::string camera_name(std::size_t camera) const;
    /// The player's, with the selected track. It has the store's tracks at a time that the store has analysed, if
    /// those are listed. Without sources, it is at the cursor.
    [[nodiscard]] const Moment& moment() const { return moment_; }

    /// The time of the footage. Where that cannot be moved, it is a time of the selected track.
    [[nodiscard]] double cursor_s() const;
    void go_to(double time_s);

private:
    void load(int id);
    void show();

    Player& player_;
    const PlayerState& latest_;
    TrackList& list_;
    std::uint64_t serial_ = 0, epoch_ = 0;
    std::optional<TrackRecord> record_;
    TrackList::Row row_;
    std::shared_ptr<const Film> film_ = std::make_shared<Film>();
    std::vector<std::string> camera_names_;
    double cursor_s_ = 0;
    Moment moment_;
    bool shows_stored_ = false, is_going_on_ = false;
};

}  // namespace vs
