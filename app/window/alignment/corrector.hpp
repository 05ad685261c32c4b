#pragma once

#include <mutex>
#include <thread>

#include "engine/refine/refine.hpp"

namespace vs {

/// What self-correction or landmarks did to the cameras, or why nothing.
struct Correction {
    bool by_landmarks = false;
    Scene before;
    std::optional<Refinement> result;
    std::string failure;

    /// Without the scene's name and without passwords.
    [[nodiscard]] std::string describe_failure() const;
    /// Whether the cameras that it concerns stand in `scene` as they did after it, or before.
    [[nodiscard]] bool holds_in(const Scene& scene, bool after) const;
    /// Gives `scene` all that it has changed, as from after it or from before: the cameras' poses, lenses, clocks and
    /// errors, what is known of the rig, the site and the volume.
    void put_into(Scene& scene, bool after) const;
};

/// `scene`, with its volume open to be fitted anew unless the user has chosen it.
Scene ready_to_correct(Scene scene);

/// Runs self-correction on a thread of its own.
class Corrector {
public:
    /// Does nothing while it runs.
    void start(const Scene& scene);
    /// Returns at once. It runs on for a moment, and gives no result.
    void cancel() { thread_.request_stop(); }
    [[nodiscard]] bool is_running() const { return thread_.joinable(); }
    /// The share that is done, and what is going on.
    [[nodiscard]] std::pair<double, std::string> progress() const;
    /// Once a frame. Gives the outcome once.
    std::optional<Correction> finish();

    RefineOptions options;
    BackendRequest backend;

private:
    mutable std::mutex mutex_;
    std::pair<double, std::string> progress_;
    std::optional<Correction> outcome_;
    std::jthread thread_;
};

}  // namespace vs
