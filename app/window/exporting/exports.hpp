#pragma once

#include <functional>

#include "app/window/exporting/video_export.hpp"

namespace vs {

class FileDialog;
class Notices;
class PlayerState;
class SceneEditor;
class SceneFiles;

/// Writes the tracks, and pictures and videos of the view. Each `ask` asks for the file first.
class Exports {
public:
    Exports(Player& player, const PlayerState& latest, const SceneEditor& editor, const SceneFiles& files,
            FileDialog& dialog, Notices& notices)
        : player_(player), latest_(latest), editor_(editor), files_(files), dialog_(dialog), notices_(notices) {}

    void ask_for_tracks(const std::string& extension);
    void ask_for_screenshot();
    void ask_for_video(const VideoExport::Request& request);

    /// Null unless one is being filmed.
    [[nodiscard]] const VideoExport* video() const { return video_.get(); }
    void finish_video();
    void cancel_video() { video_.reset(); }

    /// As VideoExport::prepare().
    void begin_frame(bool is_settled, Orbit& orbit);
    /// Whether this frame is drawn for a screenshot.
    [[nodiscard]] bool is_screenshot() const { return screenshot_.has_value(); }
    /// Whether the view should be free of buttons and messages.
    [[nodiscard]] bool is_capturing() const { return screenshot_ || video_; }
    /// `read_view` is called if the view that was drawn is wanted.
    void end_frame(const std::function<Picture()>& read_view);
    [[nodiscard]] bool needs_frames() const { return next_screenshot_ || video_; }

private:
    Player& player_;
    const PlayerState& latest_;
    const SceneEditor& editor_;
    const SceneFiles& files_;
    FileDialog& dialog_;
    Notices& notices_;
    std::optional<Path> screenshot_, next_screenshot_;
    std::unique_ptr<VideoExport> video_;
    bool films_frame_ = false;
};

}  // namespace vs
