#pragma once

#include <mutex>

#include "core/base/pool.hpp"
#include "engine/engine.hpp"
#include "engine/health/findings.hpp"
#include "io/points/dots.hpp"
#include "python/src/device.hpp"
#include "python/src/history.hpp"
#include "store/track_summary.hpp"

namespace vs::python {

// The package's dtypes describe these two, and TrackSummary.
struct TrackRow {
    double time_s;
    std::int32_t id;
    glm::dvec3 position, velocity;
    std::int32_t cameras;
    float score, error_m;
    std::uint32_t seen_by;  ///< The first word of the next.
    CameraSet seen_by_all;
};

struct DetectionRow {
    double time_s;
    glm::dvec3 position;
    std::int32_t cameras;
    float score;
    std::uint32_t seen_by;  ///< The first word of the next.
    CameraSet seen_by_all;
};

TrackRow row_of(const TrackPoint& point);

/// Warnings from any thread, until Python comes for them.
class Warnings {
public:
    /// It must not outlive this.
    Warn sink();
    std::vector<std::string> take();

private:
    std::mutex mutex_;
    std::vector<std::string> lines_;
};

/// The values of black and of white in pushed frames.
using FrameLevels = std::optional<std::array<double, 2>>;

struct ViewRequest {
    std::array<int, 2> size{};
    std::optional<std::size_t> through;
    std::optional<double> heading_deg, tilt_deg, distance_m;
    std::optional<std::array<double, 3>> target;
    std::optional<int> track;
};

/// An Engine whose frames and results are Arrays. One thread uses it at a time, and the package has checked the
/// arguments' shapes and types.
class Run {
public:
    Run(std::shared_ptr<Device> device, const Scene& scene, bool keeps_history);

    [[nodiscard]] Engine& engine() { return engine_; }
    [[nodiscard]] Warnings& warnings() { return warnings_; }

    /// As Engine's.
    bool step();
    /// The history starts again. `meanwhile` is called often, and may throw to give up.
    void seek(double time_s, const std::function<void()>& meanwhile);
    /// One of each for each camera. If it throws for a frame, nothing has changed. Points are packed pairs of doubles
    /// on the host.
    void push(double time_s, const std::vector<std::optional<Array>>& frames, const std::vector<bool>& are_points,
              const std::vector<double>& lags_s, const FrameLevels& levels);
    /// Takes on a scene with the same sources.
    void apply(const Scene& scene);
    /// What is known to be wrong, which also becomes warnings. With `concludes`, as at the end of a run.
    Findings findings(bool concludes);

    /// Of the present moment.
    [[nodiscard]] std::vector<TrackRow> tracks();
    [[nodiscard]] std::vector<DetectionRow> detections();
    /// Of every moment so far, as `process` would write them if it stopped here.
    [[nodiscard]] std::vector<TrackRow> all_tracks();
    [[nodiscard]] std::vector<DetectionRow> all_detections() const { return detections_.all(); }
    /// Of those tracks, in order of id.
    [[nodiscard]] std::vector<TrackSummary> summary();

    /// Both are copies in the backend's memory.
    Array volume();
    std::optional<Array> picture(std::size_t camera);
    /// RGB, indexed [y][x].
    Array render(const ViewRequest& request);

private:
    struct Converted : Frame {
        Buffer store;
    };

    struct PointCamera {
        Dots dots;
        bool has_warned = false;
    };

    FramePtr frame_of_points(std::size_t camera, const Array& pixels);
    FramePtr frame_of(std::size_t camera, const Array& given, const FrameLevels& levels);
    void check_size(std::size_t camera, glm::ivec2 size);
    void note(const Moment& moment);

    std::shared_ptr<Device> device_;
    Warnings warnings_;
    Warner warner_{warnings_.sink()};
    Engine engine_;
    bool keeps_history_;
    History<TrackRow> tracks_{warnings_.sink()};
    History<DetectionRow> detections_{warnings_.sink()};
    History<TrackSummary> ended_{warnings_.sink()};
    TrackSummariser summariser_;
    double first_s_ = -INFINITY;  ///< The history starts here.
    std::vector<Pool<Converted>> pools_;
    std::vector<PointCamera> point_cameras_;
    Buffer staging_;
};

/// To a .csv, .kml or .geojson file. `rows` holds TrackRows, in order of time.
void write_tracks(const Path& path, const Array& rows, const Scene* scene, const Warn& tell);

}  // namespace vs::python
