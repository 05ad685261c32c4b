#pragma once

#include "engine/keeping/keeper.hpp"

namespace vs {

/// What a window keeps without being asked. Live cameras are kept for as long as they run. Files are kept while they
/// play from their start without a jump, unless that would replace an analysis that was asked for. A store that fails
/// is a warning, and stops nothing.
class PlayerStore {
public:
    /// Without a `named` one, it takes each scene's usual store.
    PlayerStore(std::optional<Path> named, Warn warn) : named_(std::move(named)), warn_(std::move(warn)) {}

    /// `engine` takes the place of `before`, which may be null. `is_same_scene` if only its sources were changed.
    void take_over(Engine& engine, Engine* before, bool is_same_scene);
    /// Files: the engine is about to commit its first moment.
    void play_from_start(Engine& engine);
    void note_time();
    void finish(Engine& engine);
    /// Files: it leaves the store to others until another scene is opened.
    void yield(Engine& engine);

    /// Empty if the scene has none.
    [[nodiscard]] const Path& file() const { return file_; }

private:
    std::unique_ptr<StoreWriter> open(Engine& engine);
    void attempt(const std::function<void()>& work);

    std::optional<Path> named_;
    Warn warn_;
    Path file_;
    bool has_yielded_ = false;
    std::optional<Keeper> keeper_;
};

}  // namespace vs
