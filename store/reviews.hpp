#pragma once

#include "store/track_store.hpp"

namespace vs {

/// What a person says about a store's tracks. Each call is one step that is saved at once and can be undone, also while
/// a writer adds to those tracks. One that cannot be done throws an Error that says why, and changes nothing.
class Reviews {
public:
    static constexpr std::size_t most_label_bytes = 200, most_note_bytes = 10'000;

    explicit Reviews(TrackStore& store) : store_(store), database_(store.database()) {}

    void judge(int id, Judgement verdict);
    void label(int id, const std::string& label);
    void annotate(int id, const std::string& note);
    /// Makes one track of two that do not overlap in time, and returns its id, which is the earlier one's. It has the
    /// later one's verdict and label where it had none, and both notes.
    int join(int one, int other);
    /// Makes a new track of the points from `time_s` on, with the same verdict and label, and returns its id.
    int split(int id, double time_s);

    /// What undo() would take back, such as "rejecting track 7". Empty for nothing.
    std::string undoable();
    /// Takes back the latest step that is in force, and returns the id of its track; 0 if there is none.
    int undo();
    /// What redo() would do again, such as "rejecting a track". Empty for nothing, as after any new step.
    std::string redoable();
    /// Does the step again that was taken back last, and returns the id of its track. If a new analysis lacks that
    /// track, the step is forgotten, and this returns 0.
    int redo();
    /// The steps that are not in force, as the present analysis has not found their tracks again.
    int waiting();

    // For a writer that analyses the footage anew.
    /// The track is about to be removed. Its reviews wait.
    void detach(int id);
    /// Puts those that wait in force again, in their order, where their tracks end by `until_s` and are found.
    void reattach(double until_s);

private:
    struct Step;

    StoredTrack existing(int id);
    int make(Step step, int id, int other = 0);
    int apply(const Step& step, int id, int other, bool is_writer);
    std::vector<Step> steps_where(std::string_view condition);
    double longest_life_s();
    int reapply(const Step& step, double longest_s, bool is_writer);
    void remember(const Step& step, const StoredTrack& track);
    void write_marks(const StoredTrack& track);

    TrackStore& store_;
    sql::Database& database_;
};

}  // namespace vs
