#include "engine/health/examiner.hpp"

#include <algorithm>

#include "calibrate/plan/diagnosis.hpp"
#include "calibrate/plan/shared_time.hpp"
#include "core/geometry/turns.hpp"
#include "core/settings.hpp"
#include "engine/stages/observer.hpp"

namespace vs {
namespace {

using Kind = Finding::Kind;

/// The time over which a camera's agreement is averaged. It takes more to gain the tracks' word than to keep it.
constexpr double memory_s = 1, gaining_share = 0.7, keeping_share = 0.4;
/// So many tracks are asked at each moment, in turn.
constexpr std::size_t tracks_at_once = 8;
/// The rest between two stretches doubles from the first of these to the second.
constexpr double shortest_rest_s = 5, longest_rest_s = 20;
/// A camera that has dropped out is first looked for in this much of a stretch, which is enough among several targets.
constexpr double early_s = 2, several_targets = 3;
/// How often a rig without a spare camera is examined, even if it gives tracks.
constexpr double routine_s = 60;
/// A longer step between moments is a pause or a seek, in which frames go unused by right.
constexpr double longest_step_s = 2;
/// Fewer pictures hold no trail that is worth an inquiry.
constexpr std::size_t fewest_pictures = 15;
/// A camera that has helped to follow a target at so many moments is not veiled for so long, however bare its picture.
constexpr int enough_sightings = 10;
constexpr double trusted_s = 10;

/// It is switched off, or only planned. Where frames are pushed, no camera has a source.
bool is_idle(const SceneCamera& camera, const Aligner& aligner) {
    return !camera.is_enabled || (aligner.has_sources() && !has_source(camera));
}

CameraSet comparable_cameras(const Scene& scene, const Aligner& aligner) {
    CameraSet cameras;
    for (std::size_t index = 0; index < scene.cameras.size(); ++index) {
        const SceneCamera& camera = scene.cameras[index];
        cameras.add_if(!has_depth(camera) && camera.poses.empty() && !is_idle(camera, aligner), index);
    }
    return cameras.count() >= 2 ? cameras : CameraSet();
}

bool can_watch(const Scene& scene, const Aligner& aligner) {
    const auto is_filmed = [&](const SceneCamera& camera) { return !is_idle(camera, aligner); };
    return std::ranges::count_if(scene.cameras, is_filmed) >= 2 || std::ranges::any_of(scene.cameras, has_depth);
}

std::optional<Lens> turned_lens(const Calibration& calibration, glm::ivec2 size) {
    if (calibration.resolution || size.x == size.y) return std::nullopt;
    return make_lens(calibration, {size.y, size.x});
}

}  // namespace

Findings examine_scene(const Scene& scene, const RigState& rig, std::span<const SourceInfo> sources) {
    Findings findings = diagnose(scene, rig.cameras);
    std::ranges::move(diagnose_times(scene, rig.clocks, sources), std::back_inserter(findings));
    return findings;
}

Examiner::Examiner(Backend& backend, const std::shared_ptr<const Scene>& scene, const Aligner& aligner,
                   const Processor& processor, const Evidence& evidence, Habits habits)
    : backend_(backend),
      scene_(scene),
      aligner_(aligner),
      processor_(processor),
      evidence_(evidence),
      compared_(comparable_cameras(*scene, aligner)),
      log_(compared_),
      habits_(habits),
      can_watch_(can_watch(*scene, aligner)),
      eyes_(scene->cameras.size()) {
    forget();
}

void Examiner::forget() {
    inquirer_.cancel();
    log_.clear();
    watches_.assign(scene_->cameras.size(), {});
    moments_ = inquiries_ = 0;
    young_ = warm_up_frames;
    resting_s_ = last_rest_s_ = 0;
    unexamined_s_ = INFINITY;
    has_tracked_ = has_strangers_ = is_over_ = follows_ = false;
    remedies_.clear();
    sighted_ = {};
    of_scene_.reset();
    of_rig_.reset();
    findings_.reset();
}

void Examiner::jump() {
    break_off();
    watch_log_ = {};
}

void Examiner::break_off() {
    if (is_thorough_) await_inquiry({});
    start_inquiry();
    log_.clear();
    inquirer_.drop_trails();
    remedies_.clear();
    takes_remedies_ = false;
    young_ = warm_up_frames;
}

void Examiner::add(double elapsed_s) {
    follows_ = moments_ > 0 && elapsed_s < longest_step_s;
    if (!std::isfinite(elapsed_s)) {
        break_off();
        elapsed_s = aligner_.period_s();
    }
    ++moments_;
    is_over_ = false;
    for (std::size_t camera = 0; camera < watches_.size(); ++camera) {
        const Evidence::Picture& picture = evidence_.pictures[camera];
        if (picture.is_searched) watches_[camera].vitals.add(backend_, cutouts_, picture.frame.get(), elapsed_s);
    }
    weigh_tracks(elapsed_s);
    log_watch();
    collect_inquiry();
    if (compared_.any()) log_spots(elapsed_s);
}

Blindness Examiner::blindness(std::size_t camera) const {
    const Blindness own = processor_.blindness(camera);
    const bool is_trusted = std::abs(aligner_.time_s() - watches_[camera].sighted_through_veil_s) < trusted_s;
    return own == Blindness::veiled && is_trusted ? Blindness::none : own;
}

void Examiner::look_at_eyes() {
    for (std::size_t camera = 0; camera < eyes_.size(); ++camera) {
        const auto depth = std::ranges::find(evidence_.depths, camera, &Evidence::Depth::camera);
        const Evidence::Picture& picture = evidence_.pictures[camera];
        const bool has_depth = depth != evidence_.depths.end();
        const bool is_present = has_depth ? depth->present : picture.frame && picture.is_searched;
        const Lapse absence = aligner_.is_frozen(camera) ? Lapse::frozen : Lapse::no_frames;
        eyes_[camera] = {is_present ? lapse_of(blindness(camera)) : absence, has_depth};
    }
}

void Examiner::log_watch() {
    if (!can_watch_) return;
    look_at_eyes();
    watch_log_.add(aligner_.time_s(), aligner_.period_s(), eyes_);
}

/// Whether the place is in the picture, and behind neither the mask nor the ground.
bool Examiner::sees(std::size_t view, glm::dvec3 place) const {
    const Outlook outlook = processor_.outlook();
    const View& seen = outlook.views[view];
    Footprint footprint;
    if (!find_footprint(seen, seen.to_camera(scene_->grid().to_grid(place)), footprint)) return false;
    const auto& mask = scene_->cameras[static_cast<std::size_t>(outlook.cameras[view])].mask_picture;
    return !mask || mask->at(glm::min(glm::ivec2(footprint.centre + 0.5F), seen.lens.size - 1), seen.lens.size) != 0;
}

/// Without a spare camera, a wrong one misses no track: it leaves only those on which it happens to agree.
bool Examiner::has_spare() const {
    return compared_.count() > std::max(scene_->settings->projection.cameras_for_voxel(), 2);
}

/// Whether it gives points, and is no node, which would have found all that moves.
bool Examiner::has_labels(std::size_t camera) const {
    return watches_[camera].vitals.gives_points() && !aligner_.live_camera(camera);
}

void Examiner::weigh_tracks(double elapsed_s) {
    const std::span<const Track> tracks = processor_.tracks();
    std::array<const Track*, tracks_at_once> asked{};
    std::size_t count = 0;
    for (std::size_t tried = 0; tried < tracks.size() && count < asked.size(); ++tried) {
        const Track& track = tracks[(moments_ * tracks_at_once + tried) % tracks.size()];
        if (track.confirmed && track.now.cameras.any()) asked[count++] = &track;
    }
    has_tracked_ = has_tracked_ || count > 0;
    // A faint target seldom shows in one camera's picture, so missing it means nothing.
    const bool is_faint = scene_->settings->projection.mode == ProjectionMode::faint;
    const Outlook outlook = processor_.outlook();
    for (std::size_t view = 0; view < outlook.views.size(); ++view) {
        const auto camera = static_cast<std::size_t>(outlook.cameras[view]);
        Watch& watch = watches_[camera];
        const Blindness blindness = processor_.blindness(camera);
        // Labels have gaps, wherever a target was too small or too hard to mark.
        const bool is_excused =
            is_faint || blindness != Blindness::none || (has_labels(camera) && !watch.vitals.is_moving());
        double offered = 0;
        double taken = 0;
        for (const Track* track : std::span(asked).first(count)) {
            const bool agrees = track->now.cameras[camera];
            if (!agrees && (is_excused || !sees(view, track->now.state.position))) continue;
            ++offered;
            taken += agrees ? 1 : 0;
            watch.of_tracks.add(track->serial, elapsed_s, agrees);
            watch.of_stretch.add(track->serial, elapsed_s, agrees);
        }
        if (blindness != Blindness::veiled) {
            watch.sightings_through_veil = 0;
        } else if (taken > 0) {
            watch.sightings_through_veil = std::min(watch.sightings_through_veil + 1, enough_sightings);
            if (watch.sightings_through_veil == enough_sightings) watch.sighted_through_veil_s = aligner_.time_s();
        }
        watch.agreement += (taken / std::max(offered, 1.0) - watch.agreement) * std::min(elapsed_s / memory_s, 0.2);
        if (2 * taken > offered) watch.agreed_s = aligner_.time_s();
        if (taken >= several_targets) watch.agreed_on_several_s = aligner_.time_s();
        const bool is_vouched_for = watch.agreement > (watch.is_vouched_for ? keeping_share : gaining_share);
        if (std::exchange(watch.is_vouched_for, is_vouched_for) == is_vouched_for) continue;
        if (!is_vouched_for) {
            // After a bump it misses what the others still track, or the tracks end.
            if (offered > 0 || !has_spare()) resting_s_ = 0;
            continue;
        }
        watch.of_trails = {};
        watch.has_agreed = true;
        if (of_rig_ && of_rig_->kind == Kind::unmatched) set(of_rig_, {});
        if (is_thorough_) continue;
        watch.was_right = watch.was_right || has_spare();
        if (has_spare() || (watch.verdict && watch.verdict->kind == Kind::motionless)) set(watch.verdict, {});
    }
}

/// Whether any camera lacks that. One without a frame counts only until the first inquiry, as it may yet join.
bool Examiner::doubts(bool (*is_cleared)(const Watch&)) const {
    for (std::size_t camera = 0; camera < watches_.size(); ++camera) {
        const Watch& watch = watches_[camera];
        if (!compared_[camera]) continue;
        if (watch.verdict || (std::isinf(unexamined_s_) && !watch.was_right)) return true;
        if (evidence_.pictures[camera].frame && !is_cleared(watch)) return true;
    }
    return is_thorough_ || (!has_spare() && unexamined_s_ > routine_s);
}

void Examiner::log_spots(double elapsed_s) {
    resting_s_ -= elapsed_s;
    unexamined_s_ += elapsed_s;
    if (young_ > 0) {
        --young_;
        return;
    }
    const bool is_in_doubt = doubts([](const Watch& watch) { return watch.is_vouched_for; });
    const auto is_moving = [](const Watch& watch) { return watch.vitals.is_moving(); };
    if (log_.length() == 0) {
        if (!is_in_doubt || (resting_s_ > 0 && !is_thorough_) || std::ranges::none_of(watches_, is_moving)) return;
        for (Watch& watch : watches_) watch.of_stretch = {};
        until_early_s_ = early_s;
    } else if (!is_in_doubt) {
        return log_.clear();
    }
    if (!log_.is_complete()) log_.add(processor_.rig().time_s, processor_.exposures(), processor_.fresh());
    if (!log_.is_complete()) {
        const bool was_due = until_early_s_ <= 0;
        until_early_s_ -= elapsed_s;
        if (!was_due && until_early_s_ <= 0 && has_dropout()) start_inquiry(true);
        return;
    }
    if (is_thorough_) await_inquiry({});
    start_inquiry();
}

void Examiner::rest() {
    log_.clear();
    resting_s_ = last_rest_s_ = std::clamp(2 * last_rest_s_, shortest_rest_s, longest_rest_s);
}

/// Whether a camera that a remedy would be given to has just lost several tracks.
bool Examiner::has_dropout() const {
    for (std::size_t camera = 0; camera < watches_.size(); ++camera) {
        const Watch& watch = watches_[camera];
        if (watch.has_agreed && !watch.is_vouched_for && !watch.of_stretch.are_taken() && !watch.verdict &&
            std::abs(aligner_.time_s() - watch.agreed_on_several_s) < 3 * early_s)
            return scene_->rig.is_followed && !is_thorough_;
    }
    return false;
}

void Examiner::start_inquiry(bool is_early) {
    if (inquirer_.is_busy() || log_.length() < fewest_pictures) return;
    // Tracks that come and go vouch for a camera too.
    if (!doubts([](const Watch& watch) { return watch.of_stretch.are_taken(); })) return rest();
    takes_remedies_ = true;
    may_mend_ = false;
    std::vector<Witness> witnesses;
    std::vector<LoggedSpots> spots;
    for (std::size_t camera = 0; camera < watches_.size(); ++camera) {
        const RigState& rig = processor_.followed_rig();
        Camera placed = rig.cameras[camera];
        turn_by(placed.pose, -rig.sways[camera]);
        LoggedSpots logged = log_.fetch(camera, placed.lens.size);
        if (logged.times_s.size() < fewest_pictures) continue;
        spots.push_back(std::move(logged));
        witnesses.push_back({.camera = camera,
                             .name = scene_->cameras[camera].name,
                             .placed = placed,
                             .turned_lens = turned_lens(scene_->cameras[camera].calibration, placed.lens.size),
                             .target_px_s = fastest_target_px_s(placed, *scene_->settings),
                             .is_tracking = watches_[camera].of_stretch.are_taken(),
                             .was_right = watches_[camera].was_right,
                             .readout_s = rig.clocks[camera].readout_s});
        may_mend_ = may_mend_ || (is_mended(camera) && !witnesses.back().is_tracking);
    }
    inquirer_.start(std::move(witnesses), std::move(spots), has_tracked_);
    unexamined_s_ = 0;
    is_early_ = is_early;
    if (!is_early) rest();
}

bool Examiner::is_mended(std::size_t camera) const {
    const Watch& watch = watches_[camera];
    return scene_->rig.is_followed && takes_remedies_ && !is_thorough_ &&
           (habits_.mends_start || watch.was_right || watch.has_agreed);
}

/// Where an outcome may lead to a camera being corrected, it is taken at a set time, so that files give the same tracks
/// on any machine.
void Examiner::collect_inquiry() {
    constexpr double urgent_s = 0.5, usual_s = 3;
    if (!inquirer_.is_busy()) return;
    if (scene_->rig.is_followed && !aligner_.is_live() &&
        (habits_.is_vetted || std::ranges::any_of(watches_, &Watch::has_agreed))) {
        if (unexamined_s_ >= (may_mend_ ? urgent_s : usual_s)) await_inquiry({});
    } else if (const std::optional<Inquirer::Outcome> outcome = inquirer_.take()) {
        take(*outcome);
    }
}

void Examiner::await_inquiry(const std::function<bool()>& gives_up) {
    while (inquirer_.is_busy()) {
        if (gives_up && gives_up()) return;
        if (const auto outcome = inquirer_.take(std::chrono::milliseconds(50))) take(*outcome);
    }
}

/// Returns the cameras that get one.
CameraSet Examiner::take_remedies_of(const Inquirer::Outcome& outcome) {
    CameraSet mended;
    for (const Remedy& remedy : outcome.verdict.remedies) {
        const Watch& watch = watches_[remedy.camera];
        const bool had_agreed = watch.was_right || watch.has_agreed;
        // Some aims bring any two cameras into line, so they prove nothing of a rig whose others disagree.
        if (!had_agreed && outcome.verdict.has_strangers && outcome.verdict.fitted.count() < 3) continue;
        // The follower sees to a camera that still takes part in the tracks.
        if (!may_mend_ || !is_mended(remedy.camera) ||
            std::ranges::find(outcome.witnesses, remedy.camera, &Witness::camera)->is_tracking)
            continue;
        remedies_.push_back({remedy.camera, remedy.pose, remedy.delay_s,
                             had_agreed ? std::fmin(watch.agreed_s, remedy.since_s) : remedy.since_s, had_agreed});
        mended.set(remedy.camera);
        log_.clear();
    }
    return mended;
}

void Examiner::take(const Inquirer::Outcome& outcome) {
    const Verdict& verdict = outcome.verdict;
    const auto about = [&](std::optional<std::size_t> camera) {
        const auto found = std::ranges::find(verdict.findings, camera, &Finding::camera);
        return found == verdict.findings.end() ? std::nullopt : std::optional(*found);
    };
    const CameraSet mended = take_remedies_of(outcome);
    // It has seen too little to blame anything, and its trails will come again, longer.
    if (is_early_) return inquirer_.drop_trails();
    ++inquiries_;
    sighted_ = verdict.sighted;
    has_strangers_ = verdict.has_strangers;
    if (about({}) || verdict.matched.any()) set(of_rig_, about({}));
    const std::span<const int> present = processor_.outlook().cameras;
    for (const Witness& witness : outcome.witnesses) {
        Watch& watch = watches_[witness.camera];
        const std::optional<Finding> finding = mended[witness.camera] ? std::nullopt : about(witness.camera);
        const bool is_matched = verdict.matched[witness.camera];
        watch.is_matched = is_matched && !about(witness.camera) && !about({});
        const bool is_unmatched = watch.verdict && watch.verdict->kind == Kind::unmatched;
        if (finding || verdict.fitted[witness.camera] || (witness.is_tracking && (is_matched || is_unmatched))) {
            // A check of two stretches reports a camera that is wrong in either.
            if (finding || !is_thorough_) set(watch.verdict, finding);
            watch.was_right = watch.was_right || (!finding && (witness.is_tracking || verdict.close[witness.camera]));
        }
        if (is_matched || witness.is_tracking) {
            watch.of_trails = watch.of_tracks = {};
            continue;
        }
        if (processor_.blindness(witness.camera) != Blindness::none) continue;
        const auto view = std::ranges::find(present, static_cast<int>(witness.camera));
        for (const FlightPoint& point : verdict.flights) {
            if (point.time_s < witness.since_s || point.time_s > witness.film.end_s) continue;
            if (view != present.end() ? sees(static_cast<std::size_t>(view - present.begin()), point.position)
                                      : witness.placed.sees(point.position))
                watch.of_trails.add(inquiries_ << 32U | point.flight, flight_step_s, false);
        }
    }
    blame_for_misses();
}

/// Only after an inquiry, which may know the cause.
void Examiner::blame_for_misses() {
    for (std::size_t camera = 0; camera < watches_.size(); ++camera) {
        Watch& watch = watches_[camera];
        const bool is_final = is_over_ && !watch.was_right;
        if (!compared_[camera] || watch.verdict || (watch.is_vouched_for && !is_thorough_) ||
            !(watch.of_trails.are_missed(is_final) || (!watch.was_right && watch.of_tracks.are_missed(is_final))))
            continue;
        // A file of points may yet have some.
        if (has_labels(camera) && !sighted_[camera] && (!is_over_ || watch.has_agreed)) continue;
        const bool is_still = inquiries_ > 0 && !sighted_[camera] && !watch.vitals.gives_points();
        const char* cure = is_still ? "check its source and motion.threshold, and that nothing covers it"
                                    : "check its source, position, aim, lens and time_offset";
        set(watch.verdict,
            Finding{
                Finding::Severity::warning, camera,
                fmt::format("{} the flights that the other cameras see in its view; {}",
                            is_still ? "nothing moves in its picture, so it misses" : "nothing that it sees matches",
                            watch.was_right ? "it did not at the start, so was it bumped or covered?" : cure),
                is_still ? Kind::motionless : Kind::unmatched});
    }
}

/// A finding keeps its first words for as long as its kind holds.
void Examiner::set(std::optional<Finding>& slot, std::optional<Finding> finding) {
    if (slot.has_value() == finding.has_value() && (!slot || !finding || slot->kind == finding->kind)) return;
    slot = std::move(finding);
    findings_.reset();
}

void Examiner::check_vitals() {
    const bool minds_noise = !has_tracked_ && motion_model_in_use(*scene_->settings) != MotionModel::none;
    for (std::size_t camera = 0; camera < watches_.size(); ++camera) {
        Watch& watch = watches_[camera];
        if (is_idle(scene_->cameras[camera], aligner_)) continue;
        const std::optional<Kind> kind =
            watch.vitals.ailment(is_over_, minds_noise && !has_depth(scene_->cameras[camera]));
        if (kind == (watch.ailment ? std::optional(watch.ailment->kind) : std::nullopt)) continue;
        set(watch.ailment, kind ? std::optional(watch.vitals.finding(camera, *kind)) : std::nullopt);
    }
}

void Examiner::describe(Moment& moment) {
    for (std::size_t camera = 0; camera < watches_.size(); ++camera) {
        moment.states[camera].blindness = blindness(camera);
        watches_[camera].vitals.note(moment.states[camera], follows_);
    }
    look_at_eyes();
    moment.is_watched = WatchLog::lapse_of(eyes_) == Lapse::none;
    const bool is_timed = can_watch_ && std::isfinite(aligner_.time_s());
    moment.unwatched_s =
        is_timed ? watch_log_.unwatched_s(moment.time_s, moment.period_s, moment.is_watched) : watch_log_.unwatched_s();
    follows_ = false;
    check_vitals();
    moment.findings = findings();
}

const std::shared_ptr<const Findings>& Examiner::conclude(const std::function<bool()>& gives_up) {
    // No moment may follow to take a remedy on, so what is wrong stays a finding.
    may_mend_ = false;
    await_inquiry(gives_up);
    start_inquiry();
    may_mend_ = false;
    await_inquiry(gives_up);
    is_over_ = moments_ > 0;
    if (!inquirer_.is_busy()) blame_for_misses();
    check_vitals();
    return findings();
}

const std::shared_ptr<const Findings>& Examiner::findings() {
    const std::span<const Camera> cameras = processor_.rig().cameras;
    for (std::size_t camera = 0; camera < watches_.size(); ++camera) {
        const glm::ivec2 size = cameras[camera].lens.size;
        if (std::exchange(watches_[camera].size, size) != size) of_scene_.reset();
        const Lapse lapse = watch_log_.lasting(camera);
        if (std::exchange(watches_[camera].blinded, lapse) != lapse) findings_.reset();
    }
    if (std::exchange(blinded_, watch_log_.lasting()) != watch_log_.lasting()) findings_.reset();
    if (!of_scene_) {
        std::vector<SourceInfo> sources;
        while (sources.size() < cameras.size()) sources.push_back(aligner_.info(sources.size()));
        of_scene_ = scene_->is_empty() ? Findings() : examine_scene(*scene_, processor_.rig(), sources);
        findings_.reset();
    }
    if (findings_) return findings_;

    // The plainest cause speaks for a camera, as the rest follows from it.
    Findings all = *of_scene_;
    const auto is_silenced = [&](std::size_t camera) {
        return std::ranges::any_of(all, [&](const Finding& finding) {
            return finding.camera == camera &&
                   (finding.kind == Kind::masked || finding.kind == Kind::no_frames || finding.kind == Kind::blank);
        });
    };
    for (std::size_t camera = 0; camera < watches_.size(); ++camera) {
        const Watch& watch = watches_[camera];
        if (watch.ailment && !is_silenced(camera)) all.push_back(*watch.ailment);
        if (is_silenced(camera)) continue;
        if (watch.blinded != Lapse::none) {
            all.push_back(blinded_finding(camera, watch.blinded));
        } else if (watch.verdict) {
            all.push_back(*watch.verdict);
        }
    }
    if (of_rig_) all.push_back(*of_rig_);
    if (blinded_ != Lapse::none) all.push_back(blinded_finding({}, blinded_));
    return findings_ = std::make_shared<const Findings>(std::move(all));
}

CameraSet Examiner::agreeing() const {
    CameraSet cameras;
    for (std::size_t camera = 0; camera < watches_.size(); ++camera) {
        const Watch& watch = watches_[camera];
        cameras.add_if(watch.was_right || watch.is_vouched_for || watch.is_matched ||
                           (watch.has_agreed && watch.of_stretch.are_taken()),
                       camera);
    }
    return cameras;
}

bool Examiner::are_all_right() const {
    for (std::size_t camera = 0; camera < watches_.size(); ++camera) {
        if (compared_[camera] && (!watches_[camera].was_right || watches_[camera].verdict)) return false;
    }
    return compared_.any();
}

}  // namespace vs
