#pragma once

#include <utility>

#include "engine/health/chances.hpp"
#include "engine/health/findings.hpp"
#include "engine/health/inquirer.hpp"
#include "engine/health/vitals.hpp"
#include "engine/health/watch_log.hpp"
#include "engine/stages/processor.hpp"
#include "engine/timing/aligner.hpp"
#include "scene/scene.hpp"

namespace vs {

/// What can be told without playing: from the rig's geometry, its masks, and the times that its files cover. `sources`
/// has an entry for each camera.
Findings examine_scene(const Scene& scene, const RigState& rig, std::span<const SourceInfo> sources);

/// Gathers the evidence of what is wrong with a run, in flat memory. Tracks vouch for the
/// cameras that agree on them. While a camera lacks that, stretches of spots are logged, and go to an inquiry.
class Examiner {
public:
    /// As in EngineOptions.
    struct Habits {
        bool mends_start = false, is_vetted = false;
    };

    /// The parts of an engine, which must outlive it. `scene` must be set.
    Examiner(Backend& backend, const std::shared_ptr<const Scene>& scene, const Aligner& aligner,
             const Processor& processor, const Evidence& evidence, Habits habits);

    /// After a moment is committed, `elapsed_s` after the one before.
    void add(double elapsed_s);
    /// Reads the moment's states, and gives it the findings, the cameras' blindness and whether it is watched.
    void describe(Moment& moment);
    /// The next moment does not follow the last. The findings stay, but the time that is not watched counts anew.
    void jump();
    /// A pose, a clock or a setting has changed, so the evidence no longer holds.
    void forget();

    /// From now on every moment goes to an inquiry, even where tracks vouch for the cameras. Moments may wait for that.
    void be_thorough() { is_thorough_ = true; }
    /// Judges what has been seen so far, as at the end of a run, and waits for that unless `gives_up` returns true.
    const std::shared_ptr<const Findings>& conclude(const std::function<bool()>& gives_up = {});
    /// So far. It is the same list for as long as nothing changes.
    const std::shared_ptr<const Findings>& findings();
    /// Whether each camera that can be compared with others has been seen to agree with them.
    [[nodiscard]] bool are_all_right() const;
    /// Whether this one has.
    [[nodiscard]] bool was_right(std::size_t camera) const { return watches_[camera].was_right; }
    /// Those that have, and those that have taken part in tracks for a while.
    [[nodiscard]] CameraSet agreeing() const;
    /// As in the last Verdict.
    [[nodiscard]] CameraSet sighted() const { return sighted_; }
    [[nodiscard]] bool suspects_strangers() const { return has_strangers_; }
    /// For the cameras that have been knocked, and found again. They must be applied at once.
    std::vector<Remedy> take_remedies() { return std::exchange(remedies_, {}); }
    [[nodiscard]] const WatchLog& watch_log() const { return watch_log_; }

private:
    struct Watch {
        Vitals vitals;
        glm::ivec2 size{0};  ///< Of the lens for which the scene was examined.
        std::optional<Finding> ailment, verdict;
        Lapse blinded = Lapse::none;  ///< What the findings say.
        int sightings_through_veil = 0;
        double sighted_through_veil_s = -INFINITY;
        double agreement = 0;  ///< A running mean of the share that it saw of the tracks in its view.
        bool is_vouched_for = false;
        bool has_agreed = false;  ///< It has been vouched for, which without a spare camera does not prove it right.
        double agreed_s = NAN;    ///< When it last saw most of the tracks in its view.
        double agreed_on_several_s = NAN;
        bool was_right = false;
        bool is_matched = false;  ///< In the last inquiry, and without a finding.
        Chances of_tracks, of_stretch, of_trails;
    };

    [[nodiscard]] bool sees(std::size_t view, glm::dvec3 place) const;
    [[nodiscard]] bool has_spare() const;
    [[nodiscard]] bool has_labels(std::size_t camera) const;
    [[nodiscard]] Blindness blindness(std::size_t camera) const;
    void look_at_eyes();
    void log_watch();
    void break_off();
    void weigh_tracks(double elapsed_s);
    [[nodiscard]] bool doubts(bool (*is_cleared)(const Watch&)) const;
    void log_spots(double elapsed_s);
    void rest();
    [[nodiscard]] bool has_dropout() const;
    /// An early one leaves the stretch to go on, and gives nothing but remedies.
    void start_inquiry(bool is_early = false);
    void await_inquiry(const std::function<bool()>& gives_up);
    void collect_inquiry();
    [[nodiscard]] bool is_mended(std::size_t camera) const;
    CameraSet take_remedies_of(const Inquirer::Outcome& outcome);
    void take(const Inquirer::Outcome& outcome);
    void blame_for_misses();
    void set(std::optional<Finding>& slot, std::optional<Finding> finding);
    void check_vitals();

    Backend& backend_;
    Cutouts cutouts_;
    const std::shared_ptr<const Scene>& scene_;
    const Aligner& aligner_;
    const Processor& processor_;
    const Evidence& evidence_;
    CameraSet compared_;  ///< The fixed cameras with plain pictures, if there are two.
    std::vector<Watch> watches_;
    SpotLog log_;
    Inquirer inquirer_;
    std::vector<Remedy> remedies_;
    Habits habits_;
    bool may_mend_ = false;        ///< The present inquiry is about a camera that would be given its remedy.
    bool takes_remedies_ = false;  ///< Of the present inquiry, as time has not jumped since.
    bool is_early_ = false;        ///< The present inquiry.
    bool is_thorough_ = false;
    bool has_strangers_ = false;
    bool can_watch_ = false;  ///< The scene has the cameras for it.
    std::vector<WatchLog::Eye> eyes_;
    WatchLog watch_log_;
    Lapse blinded_ = Lapse::none;  ///< What the findings say of the rig.

    std::uint64_t moments_ = 0;
    std::uint64_t young_ = 0;  ///< The moments that are left until the backgrounds have settled.
    double resting_s_ = 0, last_rest_s_ = 0, until_early_s_ = 0;
    double unexamined_s_ = INFINITY;  ///< Since an inquiry began.
    std::uint64_t inquiries_ = 0;
    bool follows_ = false;  ///< The moment that is yet to be described came straight after the last.
    bool has_tracked_ = false;
    bool is_over_ = false;  ///< From conclude() until the next moment.
    CameraSet sighted_;     ///< In the last inquiry.

    std::optional<Findings> of_scene_;
    std::optional<Finding> of_rig_;
    std::shared_ptr<const Findings> findings_;  ///< Null when it is out of date.
};

}  // namespace vs
