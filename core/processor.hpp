#pragma once

#include <vector>

#include "core/channel.hpp"
#include "core/detector.hpp"
#include "core/faint_tracker.hpp"

namespace vs {

/// Whether a moment enters the backgrounds and the trails. One that was only previewed can be computed again with
/// other settings, exactly as if they had been in force when it arrived.
enum class Pass : std::uint8_t { preview, commit };

/// Faint evidence is measured against a background, whatever the model.
MotionSettings motion_in_use(const Settings& settings);

/// Lights the volume and detects by other means than the agreement of cameras. Its calls come in this order.
class Contributor {
public:
    virtual ~Contributor() = default;
    virtual void find_motion(Pass pass) = 0;
    /// Adds to the projected volume.
    virtual void light(const Volume& volume) = 0;
    /// The cameras' detections and its own, strongest first. Valid until the next call.
    virtual std::span<const Detection> join(std::span<const Detection> detections) = 0;
    /// Adds what is to be shown, but not detected.
    virtual void finish(const Volume& volume) = 0;
};

/// Takes one moment's frames to a volume, detections and tracks, on a backend. Memory is allocated when a size or a
/// setting changes, never for a frame.
class Processor {
public:
    /// `backend` must outlive it.
    Processor(Backend& backend, std::size_t cameras, const Settings& settings);

    /// Throws an Error, and changes nothing, if the volume does not fit in memory.
    void configure(const Settings& settings);
    /// The lens must be for the size of the frames that the camera is given.
    void place(std::size_t camera, const Camera& placed);
    /// Null for none.
    void set_mask(std::size_t camera, std::shared_ptr<const MaskPicture> mask);
    /// A camera with depth takes no part in the projection: the contributor speaks for it.
    void set_has_depth(std::size_t camera, bool has_depth) { channels_.at(camera).has_depth = has_depth; }
    /// In the backend's memory. The camera does not see the voxels that it hides.
    void set_ground(std::size_t camera, const GroundMap& ground) { channels_.at(camera).ground = ground; }
    /// Null for none. It must outlive its use.
    void set_contributor(Contributor* contributor) { contributor_ = contributor; }
    /// Sets each camera's frame. Null means that it has none; the same frame again, that it has no newer one.
    /// `lags_s` says how long after the moment each was taken; without it, they are all on time.
    void load(std::span<const FramePtr> frames, std::span<const double> lags_s = {});
    /// Drops the backgrounds, earlier frames, trails and tracks, as after a jump in time.
    void forget();
    /// Drops one camera's background, as after an outage.
    void forget(std::size_t camera) { channels_.at(camera).forget(); }

    /// Every stage, `elapsed_s` after the last committed moment.
    void compute(Pass pass, double elapsed_s);
    // The first stages alone.
    void find_motion(Pass pass, std::span<const Prior> priors = {});
    void project();

    void paint(Surfaces& surfaces, PaintOrder order);
    [[nodiscard]] std::span<const Detection> detections() const { return detections_; }
    /// Tentative ones included.
    [[nodiscard]] std::span<const Track> tracks() const {
        return is_faint() ? faint_tracker_.tracks() : tracker_.tracks();
    }
    [[nodiscard]] const Volume& volume() const { return volume_.volume(); }
    [[nodiscard]] std::span<const View> views() const { return views_; }
    [[nodiscard]] const Settings& settings() const { return settings_; }
    /// The number of changed pixels in each camera.
    std::array<std::uint32_t, max_cameras> changed_pixels();

private:
    void blur();
    void search_faint();
    [[nodiscard]] bool is_faint() const { return settings_.projection.mode == ProjectionMode::faint; }

    Backend& backend_;
    Contributor* contributor_ = nullptr;
    Settings settings_;
    std::vector<Channel> channels_;
    Buffer changed_;
    VolumeStore volume_, blur_scratch_, past_;
    Detector detector_;
    Tracker tracker_;
    FaintTracker faint_tracker_;
    std::vector<FaintView> faint_views_;
    std::vector<Hold> holds_;
    std::vector<MotionJob> motion_jobs_;
    std::vector<PaintJob> paint_jobs_;
    std::vector<View> views_;
    std::vector<int> camera_of_view_;
    std::vector<double> lag_of_view_;
    std::span<const Detection> detections_;
};

}  // namespace vs
