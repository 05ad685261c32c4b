#pragma once

#include "engine/player.hpp"
#include "io/export/video_writer.hpp"
#include "render/view/viewpoint.hpp"

namespace vs {

/// Films the 3D view. Files are stepped through, so no moment is missed however slow the machine is.
class VideoExport {
public:
    struct Request {
        Path file;
        double from_s = 0, to_s = 0;  ///< Of live sources, only the length counts.
        double speed = 1;
        double turn_deg = 0;  ///< How far the view goes round in that time.
    };

    /// Throws an Error if the file cannot be written.
    VideoExport(const Request& request, Player& player, const Moment& now);

    /// At the start of a frame. `is_settled`: the player had nothing left to do when `now` was taken.
    /// Returns whether this frame's view must go to add().
    bool prepare(const Moment& now, bool is_settled, Orbit& orbit);
    /// Returns whether that was the last. A view of another size than the first is cut or padded.
    bool add(const Picture& view, const Moment& now);
    /// Keeps what has been filmed. Throws an Error if that is nothing.
    void commit();

    [[nodiscard]] const Path& file() const { return request_.file; }
    [[nodiscard]] double progress() const { return progress_; }

private:
    Request request_;
    Player& player_;
    int stride_ = 1;  ///< Moments for each frame.
    int frame_rate_ = 30;
    int frames_to_settle_ = 3;
    std::optional<double> last_s_;
    std::int64_t written_ = 0;
    double progress_ = 0;
    Picture frame_;
    std::optional<VideoWriter> writer_;
};

}  // namespace vs
