#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include "engine/backends.hpp"
#include "scene/scene.hpp"

namespace vs {

class Engine;
class StoreWriter;

/// Whether the store holds the beginning of an analysis of this engine's footage, made as it would make it.
bool can_resume(StoreWriter& writer, Engine& engine);

/// Analyses a whole recording into a store, on a thread and a backend of its own. It goes on from where the last
/// analysis stopped if that had the same rig and settings, and otherwise replaces it. Reviews stay.
class Analysis {
public:
    struct Status {
        bool is_running = true;
        double share = 0;   ///< Of the footage that the store holds.
        Path store;         ///< Empty until it is open.
        std::string fault;  ///< Why it has stopped, unless it was done or was asked to.
        std::vector<std::string> warnings;
    };

    /// Without a `store` it takes the usual one. It waits a few seconds for a named one that has a writer, as after
    /// Player::yield_store(). `wake` is called from its thread as the status changes.
    Analysis(Scene scene, BackendRequest backend, std::optional<Path> store, std::function<void()> wake = {});

    [[nodiscard]] Status status() const;
    /// Returns at once. What is done stays, and the destructor does the same.
    void stop() { thread_.request_stop(); }

private:
    void run(Scene scene, const BackendRequest& backend, const std::optional<Path>& store, const std::stop_token& stop);
    void update(const std::function<void(Status&)>& change);

    std::function<void()> wake_;
    mutable std::mutex mutex_;
    Status status_;
    std::jthread thread_;
};

}  // namespace vs
