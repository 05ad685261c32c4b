#include "engine/keeping/player_store.hpp"

#include "core/base/error.hpp"
#include "engine/keeping/analysis.hpp"
#include "engine/keeping/store_choice.hpp"
#include "engine/keeping/stored_scene.hpp"

namespace vs {

void PlayerStore::attempt(const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        warn_(fmt::format("The tracks are not being kept: {}", error.what()));
    }
}

std::unique_ptr<StoreWriter> PlayerStore::open(Engine& engine) {
    const std::vector<std::string> footage = footage_of(engine);
    std::unique_ptr<StoreWriter> writer;
    try {
        if (named_) writer = open_named_store(*named_, footage);
    } catch (const Error& error) {
        warn_(fmt::format("{}. The scene's own store is used instead", error.what()));
    }
    if (!writer) writer = open_usual_store(engine.scene(), footage);
    file_ = writer->store().file();
    return writer;
}

void PlayerStore::take_over(Engine& engine, Engine* before, bool is_same_scene) {
    const bool is_live = engine.aligner().is_live();
    if (is_same_scene && is_live && before != nullptr && before->aligner().is_live() && keeper_ &&
        keeper_->is_running())
        return keeper_->follow(engine);
    if (before != nullptr) finish(*before);
    if (before != nullptr && !is_same_scene) named_.reset();
    file_.clear();
    has_yielded_ = has_yielded_ && is_same_scene;
    // A store that is opened to be reviewed is not written by playing it.
    if (!is_live && is_from_store(engine.scene())) {
        file_ = engine.scene().file;
        has_yielded_ = true;
        return;
    }
    // The demo, and footage that has no scene file yet, can simply be played again.
    if (!is_live && (footage_of(engine).empty() || (engine.scene().file.empty() && !named_))) return;
    attempt([&] {
        std::unique_ptr<StoreWriter> writer = open(engine);
        if (!is_live) return;
        keeper_.emplace(std::move(writer), warn_).tolerate_faults();
        keeper_->start_live(engine);
    });
}

void PlayerStore::play_from_start(Engine& engine) {
    if (file_.empty() || has_yielded_ || (keeper_ && keeper_->is_running())) return;
    attempt([&] {
        std::unique_ptr<StoreWriter> writer = StoreWriter::open(file_);
        if (!writer || !writer->objection(footage_of(engine)).empty()) return;
        const Completeness completeness = writer->store().completeness();
        const bool resumes = can_resume(*writer, engine);
        // Going on would do the parts after a gap again.
        const bool has_gap =
            completeness.analysed_s > completeness.reached_s - completeness.start_s + engine.aligner().period_s();
        if ((resumes && !completeness.is_partial) || ((!resumes || has_gap) && writer->was_asked_for())) return;
        keeper_.emplace(std::move(writer), warn_).tolerate_faults();
        resumes ? keeper_->resume(engine, false) : keeper_->start_anew(engine, false);
    });
    if (keeper_ && !keeper_->is_running()) keeper_.reset();
}

void PlayerStore::note_time() {
    if (keeper_) keeper_->note_time();
}

void PlayerStore::finish(Engine& engine) {
    if (keeper_) keeper_->finish(engine);
    keeper_.reset();
}

void PlayerStore::yield(Engine& engine) {
    if (engine.aligner().is_live()) return;
    finish(engine);
    has_yielded_ = true;
}

}  // namespace vs
