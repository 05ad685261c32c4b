#pragma once

#include <vector>

#include "calibrate/follow/follower.hpp"
#include "core/backend/cutouts.hpp"
#include "core/stages/paint.hpp"
#include "engine/layers/layer.hpp"
#include "engine/stages/channel.hpp"
#include "engine/stages/depth_search.hpp"
#include "engine/stages/spotter.hpp"
#include "track/detector.hpp"
#include "track/faint_tracker.hpp"
#include "track/ranking.hpp"
#include "track/tracker.hpp"

namespace vs {

/// Runs the stages that take one moment's evidence to a volume, detections and tracks, on a backend. Memory is
/// allocated when a size or a setting changes, never for a frame.
class Processor {
public:
    /// `backend` must outlive it.
    Processor(Backend& backend, std::size_t cameras, const Settings& settings);

    /// Throws an Error, and changes nothing, if the volume does not fit in memory.
    void configure(const Settings& settings);
    /// As the scene says. Each lens must be for the size of the frames that its camera is given.
    [[nodiscard]] RigState& rig() { return placed_; }
    [[nodiscard]] const RigState& rig() const { return placed_; }
    /// What the stages read: the same, as the follower has found it at the last moment.
    [[nodiscard]] const RigState& followed_rig() const { return rig_; }
    [[nodiscard]] const Follower& follower() const { return memory_.follower; }
    /// A change holds also if the last moment was a preview.
    void change_follower(const std::function<void(Follower&)>& change);

    /// From now on only the tracks have detections. Cameras that all bring their spots need no motion either.
    void skip_volume(bool and_motion) {
        skips_volume_ = true;
        skips_motion_ = and_motion;
    }

    /// It must stay as it is until the moment has been computed.
    void load(const Evidence& evidence);
    /// The same for frames alone, which were all taken at the moment.
    void load(std::span<const FramePtr> frames);
    /// Drops the backgrounds, earlier frames, trails and tracks, as after a jump in time.
    void forget();

    /// Every stage, `elapsed_s` after the last committed moment.
    void compute(Pass pass, double elapsed_s, std::span<const std::unique_ptr<Layer>> layers = {});
    /// The first stage alone. The background does not learn the targets that `priors` expect, nor the pixels in
    /// `holds`, whose jobs are cameras.
    void find_motion(Pass pass, std::span<const Prior> priors = {}, std::span<const Hold> holds = {});
    /// After that, the spots of every view.
    void find_spots();
    /// After find_motion() too.
    void project() { project(false); }
    /// `shown` takes the place of volume(), unless it is null.
    void paint(Surfaces& surfaces, PaintOrder order, const Volume* shown = nullptr);

    /// After find_motion().
    [[nodiscard]] Outlook outlook() const {
        return {views_, camera_of_view_, lag_of_view_, &rig_, follower().delays_s()};
    }
    [[nodiscard]] std::span<const View> views() const { return views_; }
    /// The number of changed pixels in each camera. Of a depth camera, only those within the volume count.
    std::array<std::uint32_t, max_cameras> changed_pixels();
    /// After find_motion(). A camera whose picture has switched has no view.
    [[nodiscard]] Blindness blindness(std::size_t camera) const;
    [[nodiscard]] const Volume& volume() const { return volume_.volume(); }
    /// Every spot of the pictures that are new at this moment, which fresh() has a bit for.
    void list_observations(std::vector<Observation>& observations) const { spotter_.list(rig_, observations); }
    [[nodiscard]] std::span<const Exposure> exposures() const { return spotter_.exposures(); }
    [[nodiscard]] CameraSet fresh() const { return spotter_.wanted(); }
    /// Strongest first.
    [[nodiscard]] std::span<const Detection> detections() const { return detections_; }
    /// Tentative ones included.
    [[nodiscard]] std::span<const Track> tracks() const;
    [[nodiscard]] const Hindsight& hindsight() const { return memory_.hindsight; }
    /// What has become final since the last call. `cuts` makes the rest final too, as time is about to jump.
    const Settled& take_settled(bool cuts = false);
    [[nodiscard]] Dropped dropped() const;
    [[nodiscard]] std::span<const Channel> channels() const { return channels_; }
    /// It is idle in faint mode.
    [[nodiscard]] const Tracker& tracker() const { return memory_.tracker; }
    [[nodiscard]] const Settings& settings() const { return *settings_; }

private:
    /// What passes from one moment to the next, besides the backgrounds.
    struct Memory {
        Tracker tracker;
        Follower follower;
        FaintTracker faint_tracker;
        Hindsight hindsight;
        std::uint64_t spots = 0, maxima = 0;  ///< That were dropped.
    };

    using Counts = std::array<std::uint32_t, max_cameras>;

    void describe_rig();
    /// Calls `order(camera)` for each, fetches what they have ordered, and calls `look(camera)`, on several threads if
    /// more than one has work.
    void look_at_pictures(const std::function<bool(std::size_t)>& order, const std::function<void(std::size_t)>& look);
    void gauge_sways();
    void hold_backgrounds(std::span<const std::size_t> cameras, std::span<const Prior> priors,
                          std::span<const Hold> holds);
    void start_motion(Pass pass, std::span<const Prior> priors, std::span<const Hold> holds);
    Counts fetch_changed();
    bool judge_sights(const Counts& changed, Pass pass);
    void start_spots(CameraSet wanted);
    const SpotKernels::Found& search(Pass pass, double elapsed_s);
    void follow_spots(Pass pass, double elapsed_s);
    /// Lists the detections: those that are given, and those of the spots that no track has.
    void detect(std::span<const Shot* const> shots, std::span<const Detection> tracked,
                std::span<const Detection> ranged);
    void follow_faint(double elapsed_s);
    void gather_views();
    void blur();
    /// Faint mode needs its decoys only at a moment that it tracks.
    void project(bool with_decoys);
    void search_faint(bool with_decoys);
    [[nodiscard]] bool is_faint() const;
    [[nodiscard]] std::span<const Evidence::Depth> depths() const;

    Backend& backend_;
    BoxedSettings settings_;
    RigState placed_, rig_;
    const Evidence* evidence_ = nullptr;
    std::vector<Channel> channels_;
    Buffer changed_;
    std::optional<Counts> changed_pixels_;  ///< What that holds, once it has been fetched.
    VolumeStore volume_, blur_scratch_, past_;
    PeakFinder peaks_;
    Detector detector_;
    DepthSearch depth_search_;
    Spotter spotter_;
    Cutouts cutouts_;
    Memory memory_;
    std::optional<Memory> committed_;  ///< What that was before the moment, while `is_previewed_`.
    bool is_previewed_ = false;
    bool skips_volume_ = false, skips_motion_ = false;
    Settled settled_, taken_;
    std::vector<SeenSway> sways_;
    std::vector<Prior> priors_;
    std::vector<Hold> trail_holds_;
    std::vector<FaintView> faint_views_;
    std::vector<Hold> holds_;
    std::vector<MotionJob> motion_jobs_;
    std::vector<PaintJob> paint_jobs_;
    std::vector<View> views_;
    std::vector<int> camera_of_view_;
    std::vector<double> lag_of_view_;
    std::vector<Detection> untracked_, unranked_, detections_;
    Ranking ranking_;
};

}  // namespace vs
