#pragma once

#include <functional>

#include "app/window/controls/job.hpp"
#include "app/window/exporting/video_export.hpp"

namespace vs {

class FileDialog;
class Notices;
class PlayerState;
class SceneEditor;
class SceneFiles;
class Selection;
class TrackList;
class TrackStore;
struct TrackQuery;
enum class Output : std::uint8_t;

/// Writes the tracks, and pictures and videos of the view. Each `ask` asks for the file first.
class Exports {
public:
    Exports(Player& player, const PlayerState& latest, const SceneEditor& editor, const SceneFiles& files,
            TrackList& list, const Selection& selection, FileDialog& dialog, Notices& notices)
        : player_(player),
          latest_(latest),
          editor_(editor),
          files_(files),
          list_(list),
          selection_(selection),
          dialog_(dialog),
          notices_(notices) {}

    // These four take the listed tracks, less the rejected unless only those are listed.
    void ask_for_tracks(const std::string& extension);
    // The others are for a store.
    void ask_for_report();
    void ask_for_summary();
    void ask_for_events();
    /// The selected track's film.
    void ask_for_clip();
    void ask_for_screenshot();
    void ask_for_video(const VideoExport::Request& request);

    /// What is written from a store takes long, so it is done in the background.
    [[nodiscard]] const Job& job() const { return job_; }
    void cancel_job() { job_.cancel(); }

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
    [[nodiscard]] bool needs_frames() const { return next_screenshot_ || video_ || job_.is_running(); }

private:
    using Tell = std::function<void(const std::string&)>;
    /// Returns how many tracks it has written.
    using Write =
        std::function<std::size_t(TrackStore&, const TrackQuery&, const Path&, const Tell&, const Job::Progress&)>;

    /// Throws an Error if the file must not be written now.
    void check(const Path& file, Output kind) const;
    [[nodiscard]] std::string titled(const std::string& title) const;
    void ask_from_store(const std::string& title, const std::string& name, Output kind, Write write);

    Player& player_;
    const PlayerState& latest_;
    const SceneEditor& editor_;
    const SceneFiles& files_;
    TrackList& list_;
    const Selection& selection_;
    FileDialog& dialog_;
    Notices& notices_;
    std::optional<Path> screenshot_, next_screenshot_;
    std::unique_ptr<VideoExport> video_;
    bool films_frame_ = false;
    Job job_;
};

}  // namespace vs
