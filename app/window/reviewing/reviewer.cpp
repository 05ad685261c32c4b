#include "app/window/reviewing/reviewer.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "app/window/controls/notices.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/reviewing/selection.hpp"
#include "app/window/viewing/view_state.hpp"
#include "store/reviews.hpp"

namespace vs {

void Reviewer::take_opened() {
    neighbours_ = {};
    labels_.clear();
    made_at_.clear();
    undone_at_.clear();
}

void Reviewer::step(bool is_forward) {
    const std::vector<int>& ids = list_.ids();
    if (ids.empty()) return notices_.note("No track is listed.");
    const int id = selection_.id();
    const auto place = std::ranges::find(ids, id);
    int next = is_forward ? ids.front() : ids.back();
    if (place != ids.end()) next = place == (is_forward ? ids.end() - 1 : ids.begin()) ? 0 : place[is_forward ? 1 : -1];
    const int remembered = is_forward ? neighbours_.after : neighbours_.before;
    if (id != 0 && neighbours_.of == id && std::ranges::count(ids, remembered) > 0) next = remembered;
    if (next == 0)
        return notices_.note(fmt::format("This is the {} track of the list.", is_forward ? "last" : "first"));
    neighbours_ = {};
    view_.select_track(next);
}

bool Reviewer::prepare() {
    if (selection_.id() == 0) {
        notices_.note("Select a track first. N goes to the next one.");
        return false;
    }
    if (list_.is_stored()) return true;
    const std::optional<TrackRecord> played = list_.record(selection_.id());
    const int twin = played ? list_.stored_twin(*played) : 0;
    if (twin == 0) {
        notices_.warn(
            "This track is not in a store, so it cannot be reviewed. Press Analyse all to store every track.");
        return false;
    }
    list_.choose(TrackList::Source::stored);
    view_.select_track(twin);
    return selection_.id() != 0;
}

void Reviewer::review(const std::function<int(Reviews&, int)>& make) {
    if (!prepare()) return;
    const int id = selection_.id();
    const std::vector<int>& ids = list_.ids();
    if (const auto place = std::ranges::find(ids, id); place != ids.end() && neighbours_.of != id)
        neighbours_ = {id, place == ids.begin() ? 0 : place[-1], place + 1 == ids.end() ? 0 : place[1]};
    int next = id;
    Reviews reviews(*list_.store());
    if (!notices_.attempt([&] { next = make(reviews, id); })) return;
    made_at_.push_back(editor_.history().place());
    undone_at_.clear();
    list_.refresh();
    next == id ? selection_.update() : view_.select_track(next);
}

void Reviewer::judge(Judgement verdict) {
    if (!prepare() || selection_.row().track.verdict == verdict) return;
    review([&](Reviews& reviews, int id) {
        reviews.judge(id, verdict);
        return id;
    });
}

void Reviewer::label(const std::string& label) {
    if (!prepare() || selection_.row().track.label == label) return;
    review([&](Reviews& reviews, int id) {
        reviews.label(id, label);
        return id;
    });
}

void Reviewer::annotate(const std::string& note) {
    if (!prepare() || selection_.row().track.note == note) return;
    review([&](Reviews& reviews, int id) {
        reviews.annotate(id, note);
        return id;
    });
}

void Reviewer::join(int other) {
    review([&](Reviews& reviews, int id) {
        const int joined = reviews.join(id, other);
        notices_.note(fmt::format("Track {} is now part of track {}.", joined == id ? other : id, joined));
        return joined;
    });
}

void Reviewer::split() {
    review([&](Reviews& reviews, int id) {
        const double time_s = selection_.cursor_s() + list_.offset_s();
        const int later = reviews.split(id, time_s);
        notices_.note(fmt::format("From {} on, track {} is now track {}.", list_.time_scale().full(time_s), id, later));
        return later;
    });
}

const std::vector<std::string>& Reviewer::labels() {
    for (const std::string& label : list_.facts().labels) {
        if (std::ranges::find(labels_, label) == labels_.end()) labels_.push_back(label);
    }
    return labels_;
}

void Reviewer::read_history() {
    if (std::exchange(history_serial_, list_.serial()) == history_serial_ && list_.store() != nullptr) return;
    undoable_.clear();
    redoable_.clear();
    if (list_.store() == nullptr) return;
    notices_.attempt([&] {
        Reviews reviews(*list_.store());
        undoable_ = reviews.undoable();
        redoable_ = reviews.redoable();
    });
}

std::string Reviewer::undoable() {
    read_history();
    return undoable_;
}

std::string Reviewer::redoable() {
    read_history();
    return redoable_;
}

void Reviewer::undo() {
    if (!made_at_.empty()) made_at_.pop_back();
    const std::string step = undoable();
    if (step.empty()) return notices_.note("There is no review to undo.");
    int id = 0;
    if (!notices_.attempt([&] { id = Reviews(*list_.store()).undo(); })) return;
    undone_at_.push_back(editor_.history().place());
    list_.choose(TrackList::Source::stored);
    view_.select_track(id);
    notices_.note(fmt::format("Undid {}.", step));
}

void Reviewer::redo() {
    if (!undone_at_.empty()) undone_at_.pop_back();
    const std::string step = redoable();
    if (step.empty()) return notices_.note("There is no review to redo.");
    int id = 0;
    if (!notices_.attempt([&] { id = Reviews(*list_.store()).redo(); })) return;
    list_.choose(TrackList::Source::stored);
    if (id == 0) return notices_.warn(fmt::format("Cannot redo {}, as this analysis does not have it.", step));
    made_at_.push_back(editor_.history().place());
    view_.select_track(id);
    notices_.note(fmt::format("Redid {}.", undoable()));
}

bool Reviewer::is_next() const {
    return !undone_at_.empty() && undone_at_.back() == editor_.history().place();
}

bool Reviewer::is_latest() const {
    return !made_at_.empty() && made_at_.back() >= editor_.history().place();
}

}  // namespace vs
