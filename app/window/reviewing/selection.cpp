#include "app/window/reviewing/selection.hpp"

#include <algorithm>
#include <utility>

#include "app/window/viewing/player_state.hpp"
#include "store/track_match.hpp"

namespace vs {

void Selection::load(int id) {
    record_ = list_.record(id);
    const std::optional<TrackList::Row> row = list_.row(id);
    if (!row) record_.reset();
    row_ = row.value_or(TrackList::Row{});
    film_ = std::make_shared<Film>(list_.crops(id));
    camera_names_ = list_.camera_names(row_.track.summary.end_s);
    if (!record_ || list_.offset_s() == 0) return;
    std::vector<TrackPoint> points(record_->points().begin(), record_->points().end());
    for (TrackPoint& point : points) point.time_s -= list_.offset_s();
    record_.emplace(id, points);
}

void Selection::update() {
    if (std::exchange(epoch_, list_.epoch()) != epoch_) record_.reset();
    if (record_ && !list_.is_stored()) record_ = list_.record(id());
    if (std::exchange(serial_, list_.serial()) != serial_ && record_) {
        const std::optional<TrackList::Row> row = list_.row(id());
        // A new analysis gives the id to another track.
        if (!row || (list_.is_stored() && row->track.summary.start_s != row_.track.summary.start_s)) {
            record_.reset();
        } else if (row->track.summary.points != row_.track.summary.points) {
            load(id());
        } else {
            row_ = *row;
        }
    }
    show();
}

void Selection::select(int id) {
    const bool is_same = id == this->id() && epoch_ == list_.epoch();
    epoch_ = list_.epoch();
    serial_ = list_.serial();
    load(id);
    show();
    if (!record_ || is_going_on_ || ((is_same || list_.has_footage()) && record_->at(cursor_s()))) return;
    // Halfway, where it has both a trail and a way to go.
    go_to(record_->points()[record_->points().size() / 2].time_s);
}

int Selection::listed_id(const TrackRecord& shown) {
    if (!list_.is_stored() || shows_stored_ || shown.id() == id()) return shown.id();
    const int twin = list_.stored_twin(shown);
    if (twin != 0 || !list_.has_footage()) return twin;
    list_.choose(TrackList::Source::played);
    return shown.id();
}

std::string Selection::camera_name(std::size_t camera) const {
    return camera < camera_names_.size() ? camera_names_[camera] : "Camera " + std::to_string(camera + 1);
}

double Selection::cursor_s() const {
    if (list_.has_footage()) return latest_.status().seeking_s.value_or(latest_.moment().time_s);
    return cursor_s_;
}

void Selection::go_to(double time_s) {
    // Stored tracks have their trails already, so the pictures need not wait for the past to be replayed.
    if (list_.has_footage()) return player_.seek(time_s, list_.is_stored());
    cursor_s_ = time_s;
    show();
}

void Selection::show() {
    moment_ = latest_.moment();
    const bool has_time = latest_.has_sources();
    if (!has_time && record_) moment_.time_s = cursor_s_;
    shows_stored_ = list_.is_stored() && !moment_.is_live && (!has_time || list_.covers(moment_.time_s));
    if (shows_stored_ && (has_time || record_)) moment_.records = list_.stored_around(moment_.time_s);
    is_going_on_ = false;
    if (!record_) return;
    const auto same = std::ranges::find(moment_.records, id(), &TrackRecord::id);
    if (same == moment_.records.end()) return moment_.records.push_back(*record_);
    // The store is behind a track that goes on.
    is_going_on_ = !shows_stored_ && same->at(moment_.time_s) &&
                   (moment_.is_live || mismatch(same->points(), record_->points().back()) < 1);
    if (is_going_on_) {
        cursor_s_ = moment_.time_s;
    } else {
        *same = *record_;
    }
}

}  // namespace vs
