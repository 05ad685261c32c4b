#include "engine/keeping/keeper.hpp"

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "engine/keeping/store_choice.hpp"
#include "engine/known_rows.hpp"

namespace vs {
namespace {

/// A slider that is dragged changes the scene at every moment.
constexpr double scene_period_s = 1;

/// A track outlives a few missing frames, so they are no outage.
bool is_outage(double pause_s, double period_s) {
    return pause_s > std::max(0.5 - period_s, 2.5 * period_s);
}

}  // namespace

Keeper::Keeper(std::unique_ptr<StoreWriter> writer, Warn warn)
    : writer_(std::move(writer)), file_(writer_->store().file()), warn_(std::move(warn)) {}

Keeper::~Keeper() {
    if (!queue_) return;
    try {
        worker_.wait();
        queue_->finish();
        writer_->finish(std::nullopt);
    } catch (const std::exception&) {
        // Another fault is on its way up, and the store is whole as it is.
    }
}

AnalysisPlan Keeper::plan_for(Engine& engine, bool is_asked_for) const {
    AnalysisPlan plan = plan_of(engine);
    plan.is_asked_for = is_asked_for;
    plan.from_s = from_s_;
    plan.to_s = to_s_;
    return plan;
}

void Keeper::start(Engine& engine) {
    queue_.emplace(*writer_, is_live_, warn_);
    follow(engine);
}

void Keeper::start_live(Engine& engine) {
    is_live_ = true;
    writer_->begin_live();
    store_utc_zero_s_ = writer_->store().utc_zero_s();
    earlier_end_s_ = writer_->store().completeness().end_s;
    engine.number_after(writer_->last_id());
    start(engine);
}

void Keeper::start_anew(Engine& engine, bool is_asked_for, double from_s, double to_s) {
    covered_s_ = std::max(from_s, engine.aligner().start_s());
    if (from_s > engine.aligner().start_s()) from_s_ = from_s;
    to_s_ = to_s;
    offset_s_ = 0;
    writer_->begin(plan_for(engine, is_asked_for));
    engine.number_after(writer_->last_id());
    start(engine);
}

void Keeper::resume(Engine& engine, bool is_asked_for) {
    covered_s_ = from_s_ = writer_->store().completeness().reached_s;
    offset_s_ = 0;
    // Parts that were analysed after a gap are done again.
    writer_->begin(plan_for(engine, is_asked_for || writer_->was_asked_for()));
    // The last moment that it has is a period earlier.
    from_s_ -= engine.aligner().period_s() / 2;
    seam_.emplace(writer_->store(), from_s_, writer_->last_id());
    start(engine);
}

void Keeper::follow(Engine& engine) {
    engine.set_listener(this);
    guard(engine, [&] { worker_.wait(); });
    evidence_.forget_tracks();
    last_change_ = 0;
    if (is_live_ && std::exchange(timebase_, engine.aligner().timebase()) != timebase_) offset_s_.reset();
}

void Keeper::settle_offset(double time_s, std::optional<double> utc_zero_s) {
    if (offset_s_) return;
    // After what is there, even if the machine's clock was set back.
    const double least_s = covered_s_.value_or(earlier_end_s_) - time_s;
    offset_s_ = store_utc_zero_s_ && utc_zero_s ? std::max(*utc_zero_s - *store_utc_zero_s_, least_s) : 0;
    if (!store_utc_zero_s_) store_utc_zero_s_ = utc_zero_s;
}

void Keeper::note_setup(const Moment& moment, bool is_last) {
    const double time_s = moment.time_s + offset_s_.value_or(0);
    if (moment.scene != stored_scene_ && (!stored_scene_ || is_last || time_s >= stored_scene_s_ + scene_period_s)) {
        batch_.setups.push_back(
            {time_s, stored_scene_ ? "edit" : "scene", moment.scene, true, moment.rig, utc_zero_s_});
        stored_scene_ = moment.scene;
        stored_scene_s_ = time_s;
    }
    if (!moment.rig_changes || moment.rig_changes->empty() || moment.rig_changes->back().serial == last_change_) return;
    std::string cause;
    for (const RigChange& change : *moment.rig_changes) {
        if (change.serial <= last_change_) continue;
        cause += fmt::format("{}{} of {}", cause.empty() ? "" : "; ", name_of(change.kind),
                             moment.scene->cameras.at(change.camera).name);
    }
    last_change_ = moment.rig_changes->back().serial;
    batch_.setups.push_back({time_s, cause, moment.scene, false, moment.rig, utc_zero_s_});
}

void Keeper::note_effort(const Moment& moment) {
    const double time_s = moment.time_s + offset_s_.value_or(0);
    Effort now{covered_s_.value_or(time_s), std::min(time_s + moment.period_s, to_s_), 0, 0, moment.is_watched};
    if (now.end_s <= now.start_s) return;
    if (is_outage(time_s - now.start_s, moment.period_s))
        unsettled_.push_back({std::exchange(now.start_s, time_s), time_s});
    for (std::size_t camera = 0; camera < moment.states.size(); ++camera) {
        const CameraState& state = moment.states[camera];
        if (state.present && !state.is_frozen && moment.scene->cameras[camera].is_enabled)
            ++(state.blindness == Blindness::none ? now.cameras : now.blinded);
    }
    unsettled_.push_back(now);
    covered_s_ = now.end_s;
}

void Keeper::add_row(const TrackPoint& row) {
    if (row.time_s < from_s_ - same_moment_s) {
        if (seam_) seam_->compare(row);
        return;
    }
    const double offset_s = offset_s_.value_or(0);
    TrackPoint& point = batch_.points.emplace_back(StoredPoint{row, utc_zero_s_}).point;
    if (seam_) point.id = seam_->stored_id(row);
    const std::size_t crops = batch_.crops.size();
    evidence_.give(row, point.id, batch_);
    if (offset_s == 0) return;
    point.time_s += offset_s;
    for (Crop& crop : std::span(batch_.crops).subspan(crops)) crop.time_s += offset_s;
}

/// With the effort of the moments up to that time, all of whose rows have been added.
void Keeper::push(double until_s) {
    const std::size_t crops = batch_.crops.size();
    const std::size_t sightings = batch_.sightings.size();
    const double offset_s = offset_s_.value_or(0);
    evidence_.collect(batch_);
    for (Crop& crop : std::span(batch_.crops).subspan(crops)) crop.time_s += offset_s;
    for (StoredSpot& sighting : std::span(batch_.sightings).subspan(sightings)) {
        sighting.time_s += offset_s;
        sighting.spot.time_s += offset_s;
    }
    const double period_s = last_ ? last_->period_s : 0;
    for (; !unsettled_.empty() && unsettled_.front().end_s - period_s <= until_s + same_moment_s;
         unsettled_.pop_front())
        batch_.add(unsettled_.front());
    if (queue_ && !batch_.empty()) queue_->push(batch_);
}

void Keeper::guard(Engine& engine, const std::function<void()>& work) {
    try {
        work();
    } catch (const std::exception& error) {
        engine.set_listener(nullptr);
        queue_.reset();
        writer_.reset();
        if (!is_optional_) throw;
        if (warn_) warn_(error.what());
    }
}

void Keeper::take_moment(Engine& engine) {
    const MomentPtr& moment = engine.moment();
    guard(engine, [&] {
        worker_.wait();
        last_ = moment;
        frames_.assign(engine.aligner().frames().begin(), engine.aligner().frames().end());
        worker_.start([this, backend = &engine.backend()] { keep(*backend); });
        // Frames that are the caller's may change as soon as it has them back.
        if (!engine.aligner().has_sources()) worker_.wait();
    });
}

void Keeper::keep(Backend& backend) {
    const Moment& moment = *last_;
    settle_offset(moment.time_s, moment.utc_zero_s);
    if (moment.utc_zero_s) utc_zero_s_ = *moment.utc_zero_s - offset_s_.value_or(0);
    if (moment.time_s >= from_s_ - same_moment_s) {
        note_setup(moment, false);
        note_effort(moment);
        try {
            evidence_.add(moment, frames_, backend);
        } catch (const Error& error) {
            // The tracks matter more than their pictures.
            evidence_.forget_tracks();
            if (!std::exchange(lacks_crops_, true) && warn_)
                warn_(fmt::format("{} lacks some pictures of its tracks: {}", file_.string(), error.what()));
        }
    }
    frames_.clear();
    double settled_s = moment.time_s;
    if (is_live_) {
        for (const TrackState& track : moment.tracks) {
            if (track.is_reported()) add_row(track.point);
        }
    } else {
        for (const TrackPoint& row : moment.rows) add_row(row);
        settled_s = rows_known_until_s(moment);
    }
    push(is_live_ ? INFINITY : settled_s);
    evidence_.forget_until(settled_s);
}

void Keeper::note_time() {
    if (worker_.is_busy()) return;  // a moment has only just come
    const std::optional<double> now_s = timebase_ && covered_s_ && offset_s_ ? timebase_->now_s() : std::nullopt;
    if (!now_s || !covered_s_ || !offset_s_ || !last_) return;
    // Until then its frames may still be on their way.
    const double lost_s = *now_s + *offset_s_ - Aligner::longest_wait_s;
    if (!is_outage(lost_s - *covered_s_, last_->period_s)) return;
    unsettled_.push_back({*covered_s_, lost_s});
    covered_s_ = lost_s;
    push(INFINITY);
}

void Keeper::take_cut(Engine& engine) {
    if (!is_live_) finish(engine);
}

void Keeper::finish(Engine& engine) {
    if (!queue_) return;
    engine.set_listener(nullptr);
    guard(engine, [&] {
        worker_.wait();
        std::optional<double> end_s;
        if (is_live_) {
            note_time();
        } else if (last_) {
            for (const TrackPoint& row : engine.waiting_rows()) {
                if (row.time_s < last_->time_s + same_moment_s) add_row(row);
            }
        }
        if (!is_live_ && !engine.is_preview() && !engine.aligner().next_time()) end_s = covered_s_;
        if (last_ && stored_scene_) note_setup(*last_, true);
        push(INFINITY);
        queue_->finish();
        writer_->finish(end_s);
    });
    queue_.reset();
    writer_.reset();
}

}  // namespace vs
