#pragma once

#include "app/window/controls/job.hpp"
#include "engine/keeping/analysis.hpp"

namespace vs {

class Player;
class SceneEditor;
class TrackList;

/// Keeps the list's store up to date in the background: it analyses the whole recording when asked to, and finds the
/// tracks' passages again when the zones have changed.
class Analyser {
public:
    Analyser(Player& player, TrackList& list, const SceneEditor& editor, Notices& notices)
        : player_(player), list_(list), editor_(editor), notices_(notices) {}

    BackendRequest backend;

    /// It goes on from where the store's analysis stopped, or replaces one that had another rig or other settings.
    void start();
    /// Returns at once. What is done stays.
    void stop();
    /// Returns when the store is free again.
    void stop_and_wait() { analysis_.reset(); }
    /// At the start of a frame.
    void update();

    [[nodiscard]] bool is_running() const { return analysis_ != nullptr; }
    [[nodiscard]] double share() const { return status_.share; }
    /// Nothing until that can be told.
    [[nodiscard]] std::optional<double> seconds_left() const;
    [[nodiscard]] bool is_finding_passages() const { return passages_.is_running(); }
    /// Whether the store keeps its own zones, as another program is writing to it.
    [[nodiscard]] bool are_zones_locked() const { return are_zones_locked_; }
    [[nodiscard]] bool has_news() const;

private:
    void follow_analysis();
    void match_zones();

    Player& player_;
    TrackList& list_;
    const SceneEditor& editor_;
    Notices& notices_;
    std::unique_ptr<Analysis> analysis_;
    Analysis::Status status_;
    double first_share_ = 0, first_s_ = 0;  ///< When it was first seen to be under way.
    Job passages_;
    Path tried_file_;
    std::vector<Zone> tried_zones_;  ///< After a fault, these are not tried again.
    bool are_zones_locked_ = false;
};

}  // namespace vs
