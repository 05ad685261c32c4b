#pragma once

#include <span>

#include "core/results/track.hpp"
#include "io/live/camera.hpp"
#include "scene/scene.hpp"

namespace vs {

struct RecordingOptions {
    Path folder;
    std::optional<double> around_tracks_s;  ///< Keep only this long before and after the times that keep() names.
    double segment_s = 60;                  ///< A file ends at the first keyframe after this long.
};

/// A folder that is not there yet, named after the time of day.
Path new_recording_in(const Path& parent);

/// Saves live cameras without re-encoding, on its own thread, with a scene.toml that replays them.
class Recorder {
public:
    struct Status {
        Path folder;
        double elapsed_s = 0;
        std::uint64_t bytes = 0, frames = 0;
        std::uint64_t dropped = 0;      ///< Frames for which the disk was too slow.
        std::string fault;              ///< What ended the recording; empty while it goes on.
        std::vector<glm::ivec2> sizes;  ///< Of each camera's pictures; 0 until one has been written.
    };

    /// `scene` must have passed check_recordable(). `cameras` has one entry for each of its own, which is null if that
    /// is not live. Cameras of nodes are left out. Throws an Error if the folder cannot be written, or holds a scene or
    /// a recording.
    Recorder(const Scene& scene, std::span<const std::shared_ptr<LiveCamera>> cameras, RecordingOptions options);
    ~Recorder();
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;

    /// Keeps these scene times, which may reach a few seconds back.
    void keep(double from_s, double to_s);
    /// Keeps each confirmed track, from its first detection to this moment.
    void keep(double time_s, std::span<const TrackState> tracks);
    /// Closes the files. If no camera ever sent a frame, it removes the scene too.
    void finish();
    [[nodiscard]] bool holds(const LiveCamera& camera) const;
    [[nodiscard]] Status status() const;

private:
    struct Writer;
    struct Span {
        double from_s, to_s;
    };

    [[nodiscard]] Clock& clock() const;
    void write_scene(const Scene& scene);
    void accept(Writer& writer, const std::shared_ptr<const Packet>& packet);
    void run(const std::stop_token& stop);
    void write_round();

    RecordingOptions options_;
    double began_s_ = 0;
    std::vector<std::unique_ptr<Writer>> writers_;
    std::vector<Path> made_;

    mutable std::mutex mutex_;
    std::optional<Span> wanted_;  ///< Since the last round.
    Status status_;
    bool has_heard_ = false;
    std::jthread thread_;
};

}  // namespace vs
