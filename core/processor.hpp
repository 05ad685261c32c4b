#pragma once

#include <vector>

#include "core/camera.hpp"
#include "core/detector.hpp"
#include "core/storage.hpp"

namespace vs {

/// Whether a moment enters the backgrounds and the trails. One that was only previewed can be computed again with
/// other settings, exactly as if they had been in force when it arrived.
enum class Pass : std::uint8_t { preview, commit };

/// Takes one moment's frames to a volume and detections, on a backend. Memory is allocated when a size or a
/// setting changes, never for a frame.
class Processor {
public:
    /// `backend` must outlive it.
    Processor(Backend& backend, std::size_t cameras, const Settings& settings);

    /// Throws an Error, and changes nothing, if the volume does not fit in memory.
    void configure(const Settings& settings);
    /// The lens must be for the size of the frames that the camera is given.
    void place(std::size_t camera, const Camera& placed);
    /// Sets each camera's frame. Null means that it has none; the same frame again, that it has no newer one.
    void load(std::span<const FramePtr> frames);
    /// Drops the backgrounds, earlier frames and trails, as after a jump in time.
    void forget();

    /// Every stage, `elapsed_s` after the last committed moment.
    void compute(Pass pass, double elapsed_s);
    // The first stages alone.
    void find_motion(Pass pass);
    void project();

    void paint(Surfaces& surfaces, PaintOrder order);
    [[nodiscard]] std::span<const Detection> detections() const { return detections_; }
    [[nodiscard]] const Volume& volume() const { return volume_.volume(); }
    [[nodiscard]] std::span<const View> views() const { return views_; }
    [[nodiscard]] const Settings& settings() const { return settings_; }
    /// The number of changed pixels in each camera.
    std::array<std::uint32_t, max_cameras> changed_pixels();

private:
    struct Picture {
        FramePtr frame;
        Planes planes;  ///< Where kernels can read them.
        Buffer store;
    };
    struct Channel {
        Camera camera;
        Picture now, before;
        bool present = false;
        bool committed = false;  ///< `now` is in the background already.
        bool stale = true;       ///< The motion map does not show `now` under the present settings.
        int frames_learnt = 0;
        MotionStore motion;
        Buffer background;
    };

    void take(Channel& channel, const FramePtr& frame);
    void blur();

    Backend& backend_;
    Settings settings_;
    std::vector<Channel> channels_;
    Buffer changed_;
    VolumeStore volume_, blur_scratch_, past_;
    Detector detector_;
    std::vector<MotionJob> motion_jobs_;
    std::vector<PaintJob> paint_jobs_;
    std::vector<View> views_;
    std::vector<int> camera_of_view_;
    std::span<const Detection> detections_;
};

}  // namespace vs
