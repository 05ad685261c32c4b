#pragma once

#include "calibrate/follow/seen_sway.hpp"
#include "core/backend/storage.hpp"
#include "core/geometry/camera.hpp"
#include "core/pictures/picture.hpp"
#include "core/results/detection.hpp"
#include "core/results/losses.hpp"
#include "core/stages/faint.hpp"

namespace vs {

class Cutouts;
class Eyesight;
class SwayGauge;

/// One camera's frames, background and motion, in a backend's memory.
class Channel {
public:
    Channel();
    Channel(Channel&& other) noexcept;
    Channel& operator=(Channel&& other) noexcept;
    ~Channel();

    double lag_s = 0;  ///< How long after the moment its frame was taken.
    bool is_searched = true;
    GroundMap ground;

    /// Null means that it has no frame; the same frame again, that it has no newer one.
    void load(Backend& backend, const FramePtr& frame);
    /// Null for none.
    void set_mask(std::shared_ptr<const MaskPicture> mask);
    /// Drops the frames, so that the background starts again.
    void forget();
    void settings_changed(bool other_model);
    /// Each takes the place of that setting.
    void set_own_rule(std::optional<double> threshold, std::optional<double> sigmas);

    /// The work that brings its motion up to date, and with `commit` its background; nothing if there is none.
    std::optional<MotionJob> next_job(Backend& backend, const MotionSettings& settings, bool with_evidence,
                                      bool commit);
    // Each of these two reads the parts of its frames that the function before it has ordered. That returns whether
    // there are any.
    bool order_for_sight(Cutouts& cutouts, std::uint32_t changed) const;
    /// After that work, in which `changed` pixels have moved: finds out whether its picture is of any use.
    void judge_sight(const Cutouts& cutouts, std::uint32_t changed, MotionModel model, bool commit);
    bool order_for_sway(Cutouts& cutouts, const Camera& camera, double time_s) const;
    /// How its background says that the camera sways, at the moment of this time.
    SeenSway gauge_sway(const Cutouts& cutouts, const Camera& camera, double time_s);
    /// The pixels around each target, for that job; none where it is out of sight.
    void hold_targets(const Camera& camera, std::span<const Prior> priors, int job, std::span<Hold> holds) const;

    [[nodiscard]] bool present() const { return present_; }
    [[nodiscard]] Blindness blindness() const;
    /// Its motion is that of a switch, and must count neither for nor against a target.
    [[nodiscard]] bool sits_out() const;
    [[nodiscard]] const Planes& planes() const { return now_.planes; }
    /// The same, unless a node has sent a picture to show in place of its points.
    [[nodiscard]] const Planes& shown_planes() const { return shown_.frame ? shown_.planes : now_.planes; }
    [[nodiscard]] const MotionMap& motion() const { return motion_.map(); }
    /// What its motion was last found with. It holds while the channel is present() and searched.
    [[nodiscard]] const MotionJob& last_job() const { return job_; }
    /// After a job with evidence. It has room for what that search needs.
    [[nodiscard]] EvidenceMap evidence(Backend& backend, const FaintSearch& search);

private:
    struct Held {
        FramePtr frame;
        Planes planes;  ///< Where kernels can read them.
        Buffer store;
    };

    void upload_mask(Backend& backend);
    [[nodiscard]] bool has_pictures() const { return present_ && !now_.frame->points && !now_.frame->relayed; }
    [[nodiscard]] bool has_sight() const { return present_ && is_searched && before_.frame && !now_.frame->points; }

    Held now_, before_;
    Held shown_;  ///< A node's last picture.
    bool present_ = false;
    bool committed_ = false;  ///< `now_` is in the background already.
    bool stale_ = true;       ///< The motion map does not show `now_` under the present settings.
    bool is_gauged_ = false;  ///< The gauge has had `now_`.
    std::int64_t frames_learnt_ = 0;
    std::optional<double> own_threshold_, own_sigmas_;
    MotionJob job_;
    MotionStore motion_;
    Buffer background_, evidence_, mask_store_;
    Buffer summary_;  ///< The pooled or halved evidence.
    std::shared_ptr<const MaskPicture> mask_picture_;
    std::vector<std::uint16_t> mask_words_;
    Mask mask_;
    std::unique_ptr<Eyesight> sight_;   ///< Never null.
    std::unique_ptr<SwayGauge> gauge_;  ///< Never null.
};

}  // namespace vs
