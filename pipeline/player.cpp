#include "pipeline/player.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/storage.hpp"
#include "io/open_source.hpp"

namespace vs {
namespace {

/// A change while paused shows at once in the present moment. This long after the last one, the past is replayed too.
constexpr std::chrono::milliseconds replay_delay(250);
/// Live cameras' states are shown this often when there is no moment to show.
constexpr std::chrono::milliseconds refresh_period(400);
constexpr std::size_t most_messages = 100;

bool alters_past(const Scene& before, const Scene& after) {
    return alters_tracks(before, after) || after.settings.decay_s != before.settings.decay_s;
}

bool shifts_clocks(const Scene& before, const Scene& after) {
    return !std::equal(before.cameras.begin(), before.cameras.end(), after.cameras.begin(), after.cameras.end(),
                       [](const SceneCamera& a, const SceneCamera& b) { return a.time_offset_s == b.time_offset_s; });
}

}  // namespace

Player::Player(Backend& backend, Handover& handover, std::function<void()> wake)
    : backend_(backend), handover_(handover), wake_(std::move(wake)) {
    sides_.fill(least_picture_side);
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

template <class Edit>
void Player::request(Edit&& edit) {
    const std::lock_guard lock(mutex_);
    edit();
    status_.busy = status_.busy || requests_.any();
    changed_.notify_all();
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
    changed_.wait(lock, [&] { return !status_.busy; });
}

void Player::tell(Message::Kind kind, const std::string& text) {
    const std::lock_guard lock(mutex_);
    if (messages_.size() == most_messages) {
        if (kind != Message::Kind::error) return;
        messages_.erase(messages_.begin());
    }
    messages_.push_back({kind, hide_passwords(text)});
}

Warn Player::warner() {
    return [this](const std::string& text) { tell(Message::Kind::warning, text); };
}

void Player::run(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
        Clock::time_point until = replay_at_.value_or(Clock::now() + std::chrono::hours(1));
        if (playback_ && playback_->aligner().is_live()) {
            until = status_.playing ? Clock::now() : Clock::now() + refresh_period;
        } else if (playback_ && playback_->can_seek() && status_.playing) {
            until = due_;
        }
        changed_.wait_until(lock, stop, until, [&] { return requests_.any(); });
        if (stop.stop_requested()) break;
        Requests requests = std::exchange(requests_, {});
        now_ = status_;
        lock.unlock();
        try {
            serve(std::move(requests), stop);
        } catch (const std::exception& error) {
            tell(Message::Kind::error, error.what());
            replay_at_.reset();
            request([&] { status_.playing = false; });
        }
        const auto recording = recorder_ ? std::optional(recorder_->status()) : std::nullopt;
        lock.lock();
        status_.rate = now_.rate;
        status_.recording = recording;
        status_.opening = requests_.open.has_value();
        status_.busy = requests_.any() || replay_at_;
        if (!requests_.seek_s && !lost_goal_s_) status_.seeking_s.reset();
        changed_.notify_all();
        lock.unlock();
        if (wake_) wake_();
        lock.lock();
    }
    lock.unlock();
    recorder_.reset();
    playback_.reset();
}

void Player::serve(Requests requests, const std::stop_token& stop) {
    const bool asked = requests.any();
    if (requests.open) open_now(std::move(*requests.open), std::exchange(requests.seek_s, std::nullopt), stop);
    if (!playback_) return;
    if (!requests.volume_file.empty()) write_volume(requests.volume_file);
    if (requests.change && requests.changed_opening == opening_ && alters_sources(playback_->scene(), *requests.change))
        change_sources(*std::exchange(requests.change, std::nullopt));
    if (!playback_->can_seek()) return serve_live(std::move(requests));
    stop_recording();
    Aligner& aligner = playback_->aligner();

    if (lost_goal_s_ && !requests.seek_s) {
        requests.seek_s = lost_goal_s_;
        requests.scrubbing = requests.steps == 0 && !now_.playing;
    }
    lost_goal_s_.reset();
    // Moments are committed as they play, so a pause goes on to one that changes can still alter.
    if (!now_.playing && !playback_->is_preview() && !requests.seek_s && requests.steps == 0) requests.steps = 1;
    const double left_s = aligner.time_s();
    const bool steps_back = requests.steps < 0 && !requests.seek_s;
    if (requests.steps < 0 || (requests.steps > 0 && requests.seek_s)) {
        requests.seek_s =
            requests.seek_s.value_or(aligner.time_s()) + std::exchange(requests.steps, 0) * aligner.period_s();
        requests.scrubbing = true;
    }
    for (; requests.steps > 0; --requests.steps) playback_->step(Pass::preview);

    if (requests.change && requests.changed_opening == opening_) {
        if (shifts_clocks(playback_->scene(), *requests.change) && !requests.seek_s) {
            requests.seek_s = aligner.time_s();
            requests.scrubbing = true;
        }
        change_now(std::move(*requests.change));
    }
    if (requests.seek_s && requests.scrubbing) {
        playback_->skip_to(*requests.seek_s);
        // After a gap, the moment nearest to one period back is the same one.
        if (steps_back && aligner.time_s() > left_s - 1e-6) playback_->skip_to(aligner.moment_before(left_s));
        replay_at_ = Clock::now() + replay_delay;
    } else if (requests.seek_s || (replay_at_ && !now_.playing && Clock::now() >= *replay_at_)) {
        go_to(requests.seek_s.value_or(aligner.time_s()), stop);
        if (lost_goal_s_) return;
    } else if (now_.playing) {
        if (Clock::now() < due_ && !asked) return;
        if (requests.refresh) due_ = std::min(due_, Clock::now());
        if (Clock::now() >= due_) return play_one(requests.resume);
        playback_->recompute();
    }
    paint(*playback_, opening_);
}

/// Also for a scene without sources, which has no moments.
void Player::serve_live(Requests requests) {
    const bool asked = requests.any();
    Aligner& aligner = playback_->aligner();
    if (requests.change && requests.changed_opening == opening_) change_now(std::move(*requests.change));
    replay_at_.reset();
    lost_goal_s_.reset();
    if (requests.record || !aligner.is_live() || (recorder_ && !recorder_->status().fault.empty())) stop_recording();
    try {
        if (requests.recording)
            recorder_ = std::make_unique<Recorder>(playback_->scene(), playback_->live_cameras(), *requests.recording);
    } catch (const Error& error) {
        tell(Message::Kind::error, error.what());
    }

    const bool goes_on = now_.playing || requests.steps > 0 || !playback_->is_preview();
    const bool stepped = goes_on && playback_->step(now_.playing ? Pass::commit : Pass::preview);
    if (stepped) note_step();
    if (recorder_ && stepped) recorder_->keep(aligner.time_s(), aligner.period_s(), playback_->processor().tracks());
    // Nothing is tracked while paused, so nothing can be ruled out.
    if (const auto now_s = recorder_ && !now_.playing ? aligner.timebase()->now_s() : std::nullopt)
        recorder_->keep(*now_s, *now_s);
    if (asked || (stepped && !handover_.is_waiting()) || Clock::now() >= painted_ + refresh_period)
        paint(*playback_, opening_);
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
        playback_->write_volume(file, path);
        file.commit();
        tell(Message::Kind::note, "Saved " + path.string());
    } catch (const Error& error) {
        tell(Message::Kind::error, error.what());
    }
}

void Player::open_now(Scene scene, std::optional<double> time_s, const std::stop_token& stop) {
    try {
        auto opened = std::make_unique<Playback>(std::move(scene), backend_, warner());
        opened->keep_tracks();
        if (!time_s) opened->step(Pass::preview);
        if (time_s && !opened->seek(*time_s, [&] { return stop.stop_requested(); })) return;
        with_context(opened->scene().place(opened->scene().volume_line), [&] { paint(*opened, opening_ + 1); });
        stop_recording();
        playback_ = std::move(opened);
        ++opening_;
        lost_goal_s_.reset();
        replay_at_.reset();
    } catch (const Error& error) {
        tell(Message::Kind::error, error.what());
    }
}

void Player::change_sources(Scene scene) {
    try {
        auto changed = std::make_unique<Playback>(std::move(scene), backend_, warner(), playback_.get());
        changed->keep_tracks();
        const double time_s = playback_->can_seek() ? playback_->aligner().time_s() : -INFINITY;
        if (std::isfinite(time_s)) changed->skip_to(std::max(time_s, changed->aligner().start_s()));
        if (!std::isfinite(time_s)) changed->step(Pass::preview);
        paint(*changed, opening_);
        if (changed->aligner().is_live() && !playback_->aligner().is_live()) set_playing(true);
        for (std::size_t index = 0; recorder_ && index < changed->scene().cameras.size(); ++index) {
            const std::shared_ptr<LiveCamera>& camera = changed->aligner().live_camera(index);
            if (!camera || recorder_->holds(*camera)) continue;
            tell(Message::Kind::warning, fmt::format("Camera \"{}\" is not being recorded. Stop, and record again",
                                                     changed->scene().cameras[index].name));
        }
        playback_ = std::move(changed);
        lost_goal_s_.reset();
        replay_at_ = Clock::now() + replay_delay;
    } catch (const Error& error) {
        tell(Message::Kind::error, error.what());
        ++refusals_;
        paint(*playback_, opening_);
    }
}

void Player::change_now(Scene scene) {
    Scene before = playback_->scene();
    try {
        const bool resized = scene.settings.grid.size != before.settings.grid.size;
        if (alters_past(before, scene)) replay_at_ = Clock::now() + replay_delay;
        playback_->apply(std::move(scene));
        if (!now_.playing || resized) playback_->recompute();
        if (resized) paint(*playback_, opening_);
    } catch (const Error& error) {
        tell(Message::Kind::error, error.what());
        ++refusals_;
        playback_->apply(std::move(before));
        playback_->recompute();
    }
}

void Player::go_to(double time_s, const std::stop_token& stop) {
    replay_at_.reset();
    const bool arrived = playback_->seek(time_s, [&] {
        const std::lock_guard lock(mutex_);
        return requests_.any() || stop.stop_requested();
    });
    if (!arrived) lost_goal_s_ = time_s;
}

void Player::play_one(bool resumed) {
    Aligner& aligner = playback_->aligner();
    replay_at_.reset();
    if (!aligner.next_time() && (now_.looping || resumed)) playback_->rewind();
    playback_->step();
    const std::optional<double> next_s = aligner.next_time();
    const bool stops = !next_s && !now_.looping;
    // A moment that the window has not taken yet is left there: painting over it would only cost time.
    if (stops || resumed || !handover_.is_waiting()) paint(*playback_, opening_);
    if (stops) request([&] { status_.playing = false; });

    // No frame is dropped: a machine that cannot keep up plays more slowly.
    const Clock::time_point now = Clock::now();
    const double wait_s = std::min(next_s ? *next_s - aligner.time_s() : aligner.period_s(), 2.0) / now_.speed;
    due_ = std::max(due_ + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(wait_s)), now);
    note_step();
}

void Player::note_step() {
    const Clock::time_point now = Clock::now();
    const double took_s = std::chrono::duration<double>(now - std::exchange(last_step_, now)).count();
    if (took_s < 2) now_.rate = now_.rate > 0 ? 1 / std::lerp(1 / now_.rate, took_s, 0.05) : 1 / took_s;
}

void Player::paint(Playback& playback, std::uint64_t opening) {
    layout_.volume = playback.scene().settings.grid.size;
    layout_.cameras.clear();
    {
        const std::lock_guard lock(mutex_);
        for (const Camera& camera : playback.cameras()) {
            const glm::ivec2 size = camera.lens.size;
            const int shrink = divide_up(std::max(size.x, size.y), sides_[layout_.cameras.size()]);
            layout_.cameras.emplace_back(divide_up(size.x, shrink), divide_up(size.y, shrink));
        }
    }
    layout_.extras = playback.extras();
    Handover::Slot& slot = handover_.claim(layout_);
    Snapshot& snapshot = slot.snapshot;
    playback.describe(snapshot);
    // The last painting's time, so as not to wait for this one.
    snapshot.stage_ms[static_cast<std::size_t>(Stage::paint)] =
        serial_ > 0 ? backend_.elapsed_ms(Stage::paint, Stage::paint) : 0;
    playback.paint(*slot.surfaces, slot.images->next_paint());
    snapshot.opening = opening;
    snapshot.refusals = refusals_;
    snapshot.serial = ++serial_;
    handover_.publish();
    painted_ = Clock::now();
}

}  // namespace vs
