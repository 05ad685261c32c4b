#pragma once

#include "core/processor.hpp"
#include "pipeline/aligner.hpp"
#include "pipeline/snapshot.hpp"
#include "render/shared_images.hpp"

namespace vs {

class StoredVolume;
class World;

/// How far back the trails of tracks reach, and so how much a seek computes in full.
inline constexpr double track_trail_s = 3;

/// Whether the change can alter what is detected or tracked.
bool alters_tracks(const Scene& before, const Scene& after);
/// Whether the change is beyond Playback::apply(): cameras were added, removed or renamed, or read something else.
bool alters_sources(const Scene& before, const Scene& after);

/// A scene's sources running through a backend, moment by moment, on the caller's thread.
class Playback {
public:
    /// Opens every source and allocates the volume, or throws an Error with the place in the scene file.
    /// It does not wait for live cameras, and shares those that `before` has. A camera without a source has no frames.
    Playback(Scene scene, Backend& backend, const Warn& warn, const Playback* before = nullptr);
    ~Playback();

    /// Computes the next moment; false at the end. A moment computed as a preview can be changed by apply(), and is
    /// committed when the next one comes. The last moment is always a preview. With live cameras, false means only that
    /// no moment is ready yet.
    bool step(Pass pass = Pass::commit);
    /// Commits a moment whose frames are the caller's, in a scene without sources. As Aligner::put() takes them.
    void push(double time_s, std::span<const FramePtr> frames, std::span<const double> lags_s);
    /// Previews the moment nearest to `time_s`, after running through enough of the past for backgrounds, tracks and
    /// trails to be as in playing. Gives up and returns false when `interrupted` says so. Live cameras cannot go back,
    /// so it runs them up to that time, for a minute at most.
    bool seek(double time_s, const std::function<bool()>& interrupted = {});
    /// The same at once, with the backgrounds as they are and no trails.
    void skip_to(double time_s);
    /// The next step() computes the first moment.
    void rewind();
    /// Takes on other settings, poses, lenses, masks and offsets, which show at the next step() or recompute().
    /// A change that alters tracks empties their history. If it throws, nothing has changed.
    void apply(Scene scene);
    void recompute();
    /// From now on, describe() gives the tracks so far.
    void keep_tracks() { keeps_tracks_ = true; }

    /// Everything but the counters and the time for painting.
    void describe(Snapshot& snapshot);
    /// The images that this moment's points and depth need.
    const std::vector<ImageLayout::Extra>& extras();
    /// The surfaces must have those extras.
    void paint(Surfaces& surfaces, PaintOrder order);
    /// This moment's volume, as NRRD if `name` has that extension, and else in NumPy's format. It does not commit.
    void write_volume(OutputFile& file, const Path& name);
    [[nodiscard]] const Scene& scene() const { return *scene_; }
    [[nodiscard]] std::span<const Camera> cameras() const { return cameras_; }
    [[nodiscard]] Aligner& aligner() { return aligner_; }
    [[nodiscard]] bool can_seek() const { return aligner_.has_sources() && !aligner_.is_live(); }
    /// One for each camera; null where it is not live.
    [[nodiscard]] std::vector<std::shared_ptr<LiveCamera>> live_cameras() const;
    /// Why a live camera's pictures are not used, though they arrive; empty if they are.
    [[nodiscard]] const std::string& misfit(std::size_t camera) const { return watches_[camera].misfit; }
    [[nodiscard]] Processor& processor() { return processor_; }
    [[nodiscard]] bool is_preview() const { return is_preview_; }

private:
    struct Watch {
        double seen_s = INFINITY;  ///< The last moment at which it had a frame.
        double delay_s = 0;
        std::string misfit;
    };

    void note_sources();
    void fit_lens(std::size_t camera);
    void load_next();
    void load_moment();
    void forget();
    void note_live_moment();
    void show_nothing();
    bool run_live_to(double time_s, const std::function<bool()>& interrupted);
    void compute(Pass pass);
    bool run_to(double from_s, double time_s, double trail_s, const std::function<bool()>& interrupted);

    // These two first, as they may fit the scene's volume.
    std::unique_ptr<StoredVolume> stored_;  ///< Null for none.
    std::unique_ptr<World> world_;
    std::shared_ptr<const Scene> scene_;
    Backend& backend_;
    Warn warn_;
    Processor processor_;
    Aligner aligner_;
    std::shared_ptr<const std::vector<SourceInfo>> sources_;
    std::vector<Camera> cameras_;
    std::vector<FramePtr> frames_;  ///< The aligner's, less those that fit no lens.
    std::vector<Watch> watches_;
    TrackHistory history_;
    DriftMeter drift_;
    bool keeps_tracks_ = false;
    double last_s_ = -INFINITY;  ///< The time of the last committed moment.
    double tidied_s_ = 0;
    double decode_ms_ = 0;
    bool is_preview_ = false;
    /// Since a change, it holds only the previewed moment, whose tracks were confirmed under the old settings.
    bool history_is_stale_ = false;
    bool has_computed_ = false;
};

}  // namespace vs
