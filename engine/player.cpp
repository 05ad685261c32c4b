#include "engine/player.hpp"

#include <algorithm>

#include "core/backend/storage.hpp"
#include "core/base/error.hpp"
#include "engine/engine.hpp"
#include "engine/health/examiner.hpp"
#include "engine/keeping/player_store.hpp"
#include "engine/reopening.hpp"
#include "engine/seek.hpp"
#include "engine/sources/recordable.hpp"
#include "engine/tools/save_volume.hpp"
#include "io/export/outputs.hpp"
#include "scene/address.hpp"

namespace vs {
namespace {

/// A change while paused shows at once in the present moment. This long after the last one, the past is replayed too.
constexpr double replay_delay_s = 0.25;
/// Live cameras' states are shown this often when there is no moment to show.
constexpr double refresh_period_s = 0.4;
constexpr std::size_t most_messages = 100;

}  // namespace

Player::Player(Backend& backend, Display& display, std::function<void()> wake, std::shared_ptr<Clock> clock,
               Connector connector)
    : backend_(backend),
      display_(display),
      wake_(std::move(wake)),
      clock_(std::move(clock)),
      connector_(std::move(connector)) {
    thread_ = clock_->start([this](const std::stop_token& stop) { run(stop); });
}

Player::~Player() = default;

template <class Edit>
void Player::request(Edit&& edit) {
    const std::lock_guard lock(mutex_);
    edit();
    status_.busy = status_.busy || requests_.any();
    changed_.notify_all();
}

void Player::keep_results(std::optional<Path> named) {
    request([&] { store_ = std::make_unique<PlayerStore>(std::move(named), engine_options().warn); });
}

void Player::yield_store() {
    request([&] { requests_.yields_store = true; });
}

void Player::open(Scene scene, std::optional<double> time_s) {
    request([&] {
        requests_ = {.open = std::move(scene), .seek_s = time_s};
        status_.opening = true;
    });
}

void Player::change(Scene scene, std::uint64_t opening) {
    request([&] {
        requests_.change = std::move(scene);
        requests_.changed_opening = opening;
    });
}

void Player::set_playing(bool playing) {
    request([&] {
        requests_.resume = playing && (requests_.resume || !status_.playing);
        status_.playing = playing;
        requests_.refresh = true;
    });
}

void Player::set_looping(bool looping) {
    request([&] { status_.looping = looping; });
}

void Player::set_range(double from_s, double to_s) {
    request([&] {
        status_.from_s = from_s;
        status_.to_s = to_s;
    });
}

void Player::set_speed(double speed) {
    request([&] {
        status_.speed = std::clamp(speed, speeds.front(), speeds.back());
        requests_.refresh = true;
    });
}

void Player::step(int moments) {
    request([&] {
        status_.playing = false;
        requests_.steps += moments;
    });
}

void Player::seek(double time_s, bool scrubbing) {
    request([&] {
        status_.seeking_s = requests_.seek_s = time_s;
        requests_.scrubbing = scrubbing;
        requests_.steps = 0;
    });
}

void Player::record(std::optional<RecordingOptions> options) {
    request([&] {
        requests_.record = true;
        requests_.recording = std::move(options);
    });
}

void Player::export_volume(Path file) {
    request([&] { requests_.volume_file = std::move(file); });
}

void Player::set_picture_sides(const PictureSides& sides) {
    request([&] { requests_.refresh = std::exchange(sides_, sides) != sides || requests_.refresh; });
}

void Player::set_inspection(std::shared_ptr<const InspectionRequest> inspection) {
    request([&] { requests_.inspects = std::exchange(inspection_, inspection) != inspection || requests_.inspects; });
}

Player::Status Player::status() const {
    const std::lock_guard lock(mutex_);
    return status_;
}

std::vector<Message> Player::take_messages() {
    const std::lock_guard lock(mutex_);
    return std::exchange(messages_, {});
}

void Player::wait_idle() {
    std::unique_lock lock(mutex_);
    clock_->wait_until(changed_, lock, {}, INFINITY, [&] { return !status_.busy; });
}

void Player::tell(Message::Kind kind, const std::string& text) {
    const std::lock_guard lock(mutex_);
    if (messages_.size() == most_messages) {
        if (kind != Message::Kind::error) return;
        messages_.erase(messages_.begin());
    }
    messages_.push_back({kind, hide_passwords(text)});
}

EngineOptions Player::engine_options() {
    EngineOptions options{
        Task::watch, [this](const std::string& text) { tell(Message::Kind::warning, text); }, {}, clock_, connector_};
    if (adjust_engines_) adjust_engines_(options);
    return options;
}

MomentPtr Player::step_engine(bool commits) {
    const Aligner& aligner = engine_->aligner();
    if (store_ && engine_->can_seek() && engine_->is_preview() &&
        aligner.time_s() < aligner.start_s() + 0.75 * aligner.period_s())
        store_->play_from_start(*engine_);
    MomentPtr moment = engine_->step(commits ? Pass::commit : Pass::preview);
    tracks_are_stale_ = tracks_are_stale_ && !moment;
    return moment;
}

void Player::run(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
        double until_s = replay_at_s_.value_or(INFINITY);
        if (engine_ && engine_->aligner().is_live()) {
            until_s = status_.playing || tracks_live_ ? clock_->now_s() : clock_->now_s() + refresh_period_s;
        } else if (engine_ && engine_->can_seek() && status_.playing) {
            until_s = due_s_;
        }
        clock_->wait_until(changed_, lock, stop, until_s, [&] { return requests_.any(); });
        if (stop.stop_requested()) break;
        Requests requests = std::exchange(requests_, {});
        now_ = status_;
        lock.unlock();
        try {
            serve(std::move(requests), stop);
        } catch (const std::exception& error) {
            tell(Message::Kind::error, error.what());
            replay_at_s_.reset();
            tracks_live_ = false;
            request([&] { status_.playing = false; });
        }
        const auto recording = recorder_ ? std::optional(recorder_->status()) : std::nullopt;
        lock.lock();
        status_.rate = now_.rate;
        status_.recording = recording;
        if (store_) status_.store = store_->file();
        status_.opening = requests_.open.has_value();
        status_.busy = requests_.any() || replay_at_s_;
        if (!requests_.seek_s && !lost_goal_s_) status_.seeking_s.reset();
        changed_.notify_all();
        lock.unlock();
        if (wake_) wake_();
        lock.lock();
    }
    lock.unlock();
    recorder_.reset();
    if (store_ && engine_) store_->finish(*engine_);
    engine_.reset();
}

/// Returns false if there is more to do, which ends with a painting of its own.
bool Player::serve_inspection() {
    if (!engine_ || tracks_live_ || lost_goal_s_) return false;
    if (now_.playing) {
        if (!engine_->can_seek() || clock_->now_s() >= due_s_) return false;
        // A frame that is due soon is not kept waiting.
        constexpr double soon_s = 0.1;
        if (due_s_ - clock_->now_s() > soon_s) paint(*engine_, opening_);
        return true;
    }
    if (!engine_->is_preview() || (replay_at_s_ && clock_->now_s() >= *replay_at_s_)) return false;
    paint(*engine_, opening_, false);
    return true;
}

void Player::serve(Requests requests, const std::stop_token& stop) {
    if (std::exchange(requests.inspects, false) && !requests.any() && serve_inspection()) return;
    const bool asked = requests.any();
    if (requests.open) open_now(std::move(*requests.open), std::exchange(requests.seek_s, std::nullopt), stop);
    if (!engine_) return;
    if (requests.yields_store && store_) store_->yield(*engine_);
    if (!requests.volume_file.empty()) write_volume(requests.volume_file);
    if (requests.changed_opening != opening_) requests.change.reset();
    const SceneDiff change = requests.change ? diff(engine_->scene(), *requests.change) : SceneDiff{};
    if (requests.change && needs_reopening(*engine_, *requests.change))
        change_sources(*std::exchange(requests.change, std::nullopt));
    if (!engine_->can_seek()) {
        if (requests.change) change_now(std::move(*requests.change), change.cost);
        return serve_live(std::move(requests));
    }
    stop_recording();
    tracks_live_ = false;
    Aligner& aligner = engine_->aligner();

    if (lost_goal_s_ && !requests.seek_s) {
        requests.seek_s = lost_goal_s_;
        requests.scrubbing = requests.steps == 0 && !now_.playing;
    }
    lost_goal_s_.reset();
    // Moments are committed as they play, so a pause goes on to one that changes can still alter.
    if (!now_.playing && !engine_->is_preview() && !requests.seek_s && requests.steps == 0) requests.steps = 1;
    const double left_s = aligner.time_s();
    const bool steps_back = requests.steps < 0 && !requests.seek_s;
    if (requests.steps < 0 || (requests.steps > 0 && requests.seek_s)) {
        requests.seek_s =
            requests.seek_s.value_or(aligner.time_s()) + std::exchange(requests.steps, 0) * aligner.period_s();
        requests.scrubbing = true;
    }
    for (; requests.steps > 0; --requests.steps) step_engine(false);

    if (requests.change) {
        if (change.moves_clocks && !requests.seek_s) {
            requests.seek_s = aligner.time_s();
            requests.scrubbing = true;
        }
        change_now(std::move(*requests.change), change.cost);
    }
    if (requests.seek_s && requests.scrubbing) {
        skip_to(*engine_, *requests.seek_s);
        // After a gap, the moment nearest to one period back is the same one.
        if (steps_back && aligner.time_s() > left_s - 1e-6) skip_to(*engine_, aligner.moment_before(left_s));
        replay_at_s_ = clock_->now_s() + replay_delay_s;
    } else if (requests.seek_s || (replay_at_s_ && !now_.playing && clock_->now_s() >= *replay_at_s_)) {
        go_to(requests.seek_s.value_or(aligner.time_s()), stop);
        if (lost_goal_s_) return;
    } else if (now_.playing) {
        if (clock_->now_s() < due_s_ && !asked) return;
        if (requests.refresh) due_s_ = std::min(due_s_, clock_->now_s());
        if (clock_->now_s() >= due_s_) return play_one(requests.resume);
        engine_->recompute();
    }
    paint(*engine_, opening_);
}

/// Also for a scene without sources, which has no moments.
void Player::serve_live(Requests requests) {
    const bool asked = requests.any();
    Aligner& aligner = engine_->aligner();
    replay_at_s_.reset();
    lost_goal_s_.reset();
    if (requests.record || !aligner.is_live() || (recorder_ && !recorder_->status().fault.empty())) stop_recording();
    try {
        if (requests.recording) {
            check_recordable(engine_->scene(), engine_options().warn);
            recorder_ = std::make_unique<Recorder>(engine_->scene(), engine_->live_cameras(), *requests.recording);
        }
    } catch (const Error& error) {
        tell(Message::Kind::error, error.what());
    }

    tracks_live_ = aligner.is_live() && (tracks_live_ || now_.playing);
    const bool goes_on = tracks_live_ || now_.playing || requests.steps > 0 || !engine_->is_preview();
    const MomentPtr stepped = goes_on ? step_engine(tracks_live_) : nullptr;
    if (store_) store_->note_time();
    if (stepped) note_step();
    if (recorder_ && stepped) recorder_->keep(stepped->time_s, stepped->tracks);
    // Until it is tracked, nothing can be ruled out.
    if (const auto now_s = recorder_ && !tracks_live_ ? aligner.timebase()->now_s() : std::nullopt)
        recorder_->keep(*now_s, *now_s);
    // A view that is held shows another moment only for a step or a change.
    if (tracks_live_ && !now_.playing && requests.steps <= 0 && !requests.change) return;
    if (asked || (stepped && !display_.is_waiting()) || clock_->now_s() >= painted_at_s_ + refresh_period_s)
        paint(*engine_, opening_);
}

void Player::stop_recording() {
    if (!recorder_) return;
    recorder_->finish();
    const Recorder::Status last = std::exchange(recorder_, nullptr)->status();
    if (!last.fault.empty()) return tell(Message::Kind::error, "The recording has stopped: " + last.fault);
    if (last.frames == 0) return tell(Message::Kind::note, "Nothing was recorded");
    tell(Message::Kind::note, fmt::format("Recorded {} in {}", describe_bytes(last.bytes), last.folder.string()));
    if (last.dropped > 0)
        tell(Message::Kind::warning, fmt::format("The disk was too slow for {} frames", last.dropped));
}

void Player::write_volume(const Path& path) {
    try {
        OutputFile file(path);
        save_volume(*engine_, backend_, file, path);
        commit_output(file, path, Output::volume, engine_options().warn);
        tell(Message::Kind::note, "Saved " + path.string());
    } catch (const Error& error) {
        tell(Message::Kind::error, error.what());
    }
}

void Player::open_now(Scene scene, std::optional<double> time_s, const std::stop_token& stop) {
    try {
        auto opened = std::make_unique<Engine>(std::move(scene), backend_, engine_options());
        if (!time_s) opened->step(Pass::preview);
        if (time_s && !vs::seek(*opened, *time_s, [&] { return stop.stop_requested(); })) return;
        with_context(opened->scene().place(opened->scene().volume_line), [&] { paint(*opened, opening_ + 1); });
        stop_recording();
        if (store_) store_->take_over(*opened, engine_.get(), false);
        engine_ = std::move(opened);
        tracks_live_ = false;
        tracks_are_stale_ = false;
        ++opening_;
        lost_goal_s_.reset();
        replay_at_s_.reset();
    } catch (const Error& error) {
        tell(Message::Kind::error, error.what());
    }
}

void Player::change_sources(Scene scene) {
    try {
        auto changed = std::make_unique<Engine>(std::move(scene), backend_, engine_options(), engine_.get());
        const double time_s = engine_->can_seek() ? engine_->aligner().time_s() : -INFINITY;
        if (std::isfinite(time_s)) skip_to(*changed, std::max(time_s, changed->aligner().start_s()));
        if (!std::isfinite(time_s)) changed->step(Pass::preview);
        paint(*changed, opening_);
        if (changed->aligner().is_live() && !engine_->aligner().is_live()) set_playing(true);
        for (std::size_t index = 0; recorder_ && index < changed->scene().cameras.size(); ++index) {
            const std::shared_ptr<LiveCamera>& camera = changed->aligner().live_camera(index);
            if (!camera || recorder_->holds(*camera) || !camera->address().node_camera.empty()) continue;
            tell(Message::Kind::warning, fmt::format("Camera \"{}\" is not being recorded. Stop, and record again",
                                                     changed->scene().cameras[index].name));
        }
        if (store_) store_->take_over(*changed, engine_.get(), true);
        engine_ = std::move(changed);
        tracks_are_stale_ = false;
        lost_goal_s_.reset();
        replay_at_s_ = clock_->now_s() + replay_delay_s;
    } catch (const Error& error) {
        tell(Message::Kind::error, error.what());
        ++refusals_;
        paint(*engine_, opening_);
    }
}

void Player::change_now(Scene scene, Cost cost) {
    Scene before = engine_->scene();
    try {
        const bool resized = scene.grid().size != before.grid().size;
        if (cost >= Cost::recompute) replay_at_s_ = clock_->now_s() + replay_delay_s;
        engine_->apply(std::move(scene));
        // Live tracks cannot be had again, so they stay as they were found.
        if (cost == Cost::relearn && !engine_->aligner().is_live()) {
            engine_->erase_tracks();
            tracks_are_stale_ = engine_->is_preview();
        }
        if ((!now_.playing && !tracks_live_) || resized) engine_->recompute();
        if (resized) paint(*engine_, opening_);
    } catch (const Error& error) {
        tell(Message::Kind::error, error.what());
        ++refusals_;
        engine_->apply(std::move(before));
        engine_->recompute();
    }
}

void Player::go_to(double time_s, const std::stop_token& stop) {
    replay_at_s_.reset();
    if (std::exchange(tracks_are_stale_, false)) engine_->erase_tracks();
    const bool arrived = vs::seek(*engine_, time_s, [&] {
        const std::lock_guard lock(mutex_);
        return requests_.any() || stop.stop_requested();
    });
    if (!arrived) lost_goal_s_ = time_s;
}

/// Whether the present moment is the range's last, or the one after it, to which a pause goes on.
bool Player::ends_range() {
    Aligner& aligner = engine_->aligner();
    const bool has_range = now_.from_s > aligner.start_s() || now_.to_s < aligner.end_s();
    if (!has_range || now_.from_s >= std::min(now_.to_s, aligner.end_s())) return false;
    const std::optional<double> next_s = aligner.next_time();
    return (!next_s || *next_s > now_.to_s + same_moment_s) && aligner.time_s() < now_.to_s + 1.5 * aligner.period_s();
}

void Player::play_one(bool resumed) {
    Aligner& aligner = engine_->aligner();
    replay_at_s_.reset();
    if ((now_.looping || resumed) && ends_range()) {
        return request([&] {
            if (!requests_.seek_s) requests_.seek_s = std::max(now_.from_s, aligner.start_s());
        });
    }
    if (!aligner.next_time() && (now_.looping || resumed)) {
        rewind(*engine_);
        if (store_) store_->play_from_start(*engine_);
    }
    step_engine(true);
    // A moment that the window has not taken yet is left there: painting over it would only cost time.
    if (resumed || !display_.is_waiting()) paint(*engine_, opening_);
    // Only now, as this waits for the decoders.
    const std::optional<double> next_s = aligner.next_time();
    const bool stops = !next_s && !now_.looping;
    if (stops) {
        // A step past the end finishes the records.
        step_engine(true);
        if (store_) store_->finish(*engine_);
        engine_->examiner().conclude([&] {
            const std::lock_guard lock(mutex_);
            return requests_.any();
        });
        paint(*engine_, opening_);
    }
    const bool stops_in_range = !stops && !now_.looping && ends_range();
    if (stops_in_range) paint(*engine_, opening_);
    if (stops || stops_in_range) request([&] { status_.playing = false; });

    // No frame is dropped: a machine that cannot keep up plays more slowly.
    const double now_s = clock_->now_s();
    const double wait_s = std::min(next_s ? *next_s - aligner.time_s() : aligner.period_s(), 2.0) / now_.speed;
    due_s_ = std::max(due_s_ + wait_s, now_s);
    note_step();
}

void Player::note_step() {
    const double now_s = clock_->now_s();
    const double took_s = now_s - std::exchange(stepped_at_s_, now_s);
    if (took_s < 2) now_.rate = now_.rate > 0 ? 1 / std::lerp(1 / now_.rate, took_s, 0.05) : 1 / took_s;
}

void Player::paint(Engine& engine, std::uint64_t opening, bool is_new) {
    std::unique_lock lock(mutex_);
    const PictureSides sides = sides_;
    const std::shared_ptr<const InspectionRequest> inspection = inspection_;
    lock.unlock();
    engine.paint(display_, sides, {nullptr, opening, refusals_, is_new ? ++serial_ : serial_}, inspection.get());
    painted_at_s_ = clock_->now_s();
}

}  // namespace vs
