#include "engine/keeping/analysis.hpp"

#include "core/base/error.hpp"
#include "engine/keeping/keeper.hpp"
#include "engine/keeping/store_choice.hpp"
#include "engine/seek.hpp"

namespace vs {

bool can_resume(StoreWriter& writer, Engine& engine) {
    const Completeness completeness = writer.store().completeness();
    return completeness.reached_s > completeness.start_s && writer.store().method() == method_of(engine.scene());
}

Analysis::Analysis(Scene scene, BackendRequest backend, std::optional<Path> store, std::function<void()> wake)
    : wake_(std::move(wake)),
      thread_([this, scene = std::move(scene), backend = std::move(backend),
               store = std::move(store)](const std::stop_token& stop) {
          std::string fault;
          try {
              run(scene, backend, store, stop);
          } catch (const std::exception& error) {
              fault = error.what();
          }
          update([&](Status& status) {
              status.fault = fault;
              status.is_running = false;
          });
      }) {}

Analysis::Status Analysis::status() const {
    const std::lock_guard lock(mutex_);
    return status_;
}

void Analysis::update(const std::function<void(Status&)>& change) {
    std::unique_lock lock(mutex_);
    change(status_);
    lock.unlock();
    if (wake_) wake_();
}

void Analysis::run(Scene scene, const BackendRequest& backend, const std::optional<Path>& store,
                   const std::stop_token& stop) {
    constexpr std::size_t most_warnings = 20;
    const Warn warn = [this](const std::string& text) {
        update([&](Status& status) {
            if (status.warnings.size() < most_warnings) status.warnings.push_back(text);
        });
    };
    const BackendChoice choice = choose_backend(backend);
    Engine engine(std::move(scene), *choice.backend, {.warn = warn, .needs_volume = false, .keeps_masks = true});
    const std::vector<std::string> footage = footage_of(engine);
    if (footage.empty()) throw Error("{}: it has no recording to analyse", engine.scene().title());
    SystemClock clock;
    for (const double end_s = clock.now_s() + 3; store && WriterLock::is_held(*store) && clock.now_s() < end_s;) {
        if (!clock.sleep(0.02, stop)) return;
    }
    std::unique_ptr<StoreWriter> writer =
        store ? open_named_store(*store, footage) : open_usual_store(engine.scene(), footage);
    update([&](Status& status) { status.store = writer->store().file(); });
    const bool resumes = can_resume(*writer, engine);
    if (resumes && !writer->store().completeness().is_partial) {
        writer->store().set_zones(engine.scene().zones);
        writer->finish(std::nullopt);
        return update([](Status& status) { status.share = 1; });
    }

    Aligner& aligner = engine.aligner();
    double shown = 0;
    const auto show = [&](double time_s) {
        const double share =
            std::clamp((time_s - aligner.start_s()) / (aligner.end_s() - aligner.start_s()), 0.0, 0.999);
        if (share >= shown + 0.001) update([&](Status& status) { status.share = shown = share; });
    };
    const double from_s = writer->store().completeness().reached_s;
    Keeper keeper(std::move(writer), warn);
    if (resumes) {
        show(from_s);
        jump_ahead_of(engine, from_s);
        keeper.resume(engine, true);
    } else {
        keeper.start_anew(engine, true);
    }
    while (!stop.stop_requested() && engine.step()) show(aligner.time_s());
    keeper.finish(engine);
    if (!aligner.next_time()) update([](Status& status) { status.share = 1; });
}

}  // namespace vs
