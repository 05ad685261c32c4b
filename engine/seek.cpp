#include "engine/seek.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/settings.hpp"
#include "engine/engine.hpp"

namespace vs {
namespace {

/// Twice the background's memory.
constexpr int warm_up_frames = 64;
constexpr int most_frames_for_tracks = 180;
constexpr int most_frames_for_decay = 600;

/// Only the last `trail_s` before `time_s` are projected; earlier moments just teach the backgrounds.
bool run_to(Engine& engine, double from_s, double time_s, double trail_s, const std::function<bool()>& interrupted) {
    Aligner& aligner = engine.aligner();
    engine.jump(from_s);
    // The end is only an estimate, so look further and further back for the last frames.
    for (double back_s = 1; !aligner.next_time(); back_s *= 2) {
        if (from_s < aligner.start_s()) throw Error("{}: its sources have no frames left", engine.scene().title());
        from_s = std::min(from_s, aligner.end_s()) - back_s;
        engine.jump(from_s);
    }
    for (;;) {
        engine.advance();
        const double now_s = aligner.time_s();
        if (aligner.next_time().value_or(INFINITY) - time_s >= time_s - now_s) break;
        now_s < time_s - trail_s ? engine.learn() : engine.compute(Pass::commit);
        if (interrupted && interrupted()) return false;
    }
    engine.compute(Pass::preview);
    return true;
}

bool run_live_to(Engine& engine, double time_s, const std::function<bool()>& interrupted) {
    constexpr double longest_s = 60;
    constexpr double patience_s = 6;
    Aligner& aligner = engine.aligner();
    const double goal_s = std::clamp(time_s, aligner.start_s(), aligner.start_s() + longest_s);
    const Clock& clock = aligner.timebase()->clock();
    const double end_s = clock.now_s() + goal_s - aligner.start_s() + patience_s;
    while (aligner.time_s() < goal_s - aligner.period_s() / 2 && clock.now_s() < end_s) {
        if (interrupted && interrupted()) return false;
        engine.step(aligner.next_time().value_or(-INFINITY) < goal_s - aligner.period_s() / 2 ? Pass::commit
                                                                                              : Pass::preview);
    }
    return true;
}

}  // namespace

bool seek(Engine& engine, double time_s, const std::function<bool()>& interrupted) {
    Aligner& aligner = engine.aligner();
    if (!engine.can_seek()) return !aligner.is_live() || run_live_to(engine, time_s, interrupted);
    const Settings& settings = *engine.scene().settings;
    time_s = std::max(time_s, aligner.start_s());
    const double trail_s = std::max(std::min(6 * settings.decay_s, most_frames_for_decay * aligner.period_s()),
                                    std::min(track_trail_s, most_frames_for_tracks * aligner.period_s()));
    const int frames = motion_model_in_use(settings) == MotionModel::background ? warm_up_frames : 3;
    engine.forget();
    if (!run_to(engine, time_s - trail_s - frames * aligner.period_s(), time_s, trail_s, interrupted)) return false;
    // For a goal beyond the end, that was the wrong stretch of the past.
    const bool overshot = !aligner.next_time() && time_s > aligner.time_s() + aligner.period_s();
    return !overshot || seek(engine, aligner.time_s(), interrupted);
}

void skip_to(Engine& engine, double time_s) {
    if (engine.can_seek()) run_to(engine, time_s - 1.6 * engine.aligner().period_s(), time_s, 0, {});
}

void jump_ahead_of(Engine& engine, double time_s) {
    const double from_s = time_s - longest_row_wait_s - warm_up_frames * engine.aligner().period_s();
    if (from_s > engine.aligner().start_s()) engine.jump(from_s);
}

void rewind(Engine& engine) {
    if (!engine.can_seek()) return;
    const bool is_seamless = std::ranges::all_of(engine.scene().cameras, [](const SceneCamera& camera) {
        return !has_depth(camera) && (camera.source.empty() || camera.source[0].starts_with(demo_source_prefix));
    });
    if (is_seamless && engine.is_preview()) engine.compute(Pass::commit);
    if (!is_seamless) engine.forget();
    const Aligner& aligner = engine.aligner();
    engine.jump(aligner.start_s(), aligner.start_s() - aligner.period_s());
}

}  // namespace vs
