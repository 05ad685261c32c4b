#pragma once

#include <functional>
#include <string>
#include <vector>

#include "store/stored.hpp"

namespace vs {

class Notices;
class Reviews;
class SceneEditor;
class Selection;
class TrackList;
class ViewState;

/// Goes through the listed tracks, and reviews the selected one. What cannot be done is said in a notice.
class Reviewer {
public:
    Reviewer(TrackList& list, Selection& selection, ViewState& view, const SceneEditor& editor, Notices& notices)
        : list_(list), selection_(selection), view_(view), editor_(editor), notices_(notices) {}

    void take_opened();
    /// To the next row, or the one before. A review that has moved or hidden the track makes no difference to that.
    void step(bool is_forward);
    /// Whether a stored track is selected. For a played one it selects the same in the store, or says why it cannot.
    bool prepare();

    void judge(Judgement verdict);
    void label(const std::string& label);
    void annotate(const std::string& note);
    void join(int other);
    /// At the selection's cursor.
    void split();
    /// The store's. Each keeps its place, and so its key, while the scene is open.
    const std::vector<std::string>& labels();

    /// As Reviews'.
    [[nodiscard]] std::string undoable();
    [[nodiscard]] std::string redoable();
    void undo();
    void redo();
    /// Whether the last thing that was done in the window is a review, and not a change of the scene.
    [[nodiscard]] bool is_latest() const;
    /// The same for the last thing that was undone.
    [[nodiscard]] bool is_next() const;

private:
    /// `make` is given the selected track, and returns the one to select.
    void review(const std::function<int(Reviews&, int)>& make);
    void read_history();

    TrackList& list_;
    Selection& selection_;
    ViewState& view_;
    const SceneEditor& editor_;
    Notices& notices_;
    struct Neighbours {
        int of = 0, before = 0, after = 0;
    } neighbours_;
    std::vector<std::string> labels_;
    std::vector<std::size_t> made_at_;  ///< For each review in this window, the place in the scene's history.
    std::vector<std::size_t> undone_at_;
    std::string undoable_, redoable_;
    std::uint64_t history_serial_ = 0;
};

}  // namespace vs
