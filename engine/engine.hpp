#pragma once

#include <chrono>

#include "core/backend/display.hpp"
#include "core/base/pool.hpp"
#include "engine/sensors/sensors.hpp"
#include "engine/stages/processor.hpp"
#include "engine/timing/live_upkeep.hpp"
#include "scene/scene.hpp"
#include "store/track_ledger.hpp"
#include "track/trails.hpp"

namespace vs {

class Engine;
class Examiner;
class Inspector;
class Observer;
class ShownVolume;
class ZoneWatch;
struct InspectionRequest;

/// Is told of an engine's results on its thread, whoever steps it.
class EngineListener {
public:
    virtual ~EngineListener() = default;

    /// Its moment() has just been committed.
    virtual void take_moment(Engine& engine) = 0;
    /// Its tracks are about to be cut off, as time jumps or they are erased. Their last rows are still waiting.
    virtual void take_cut(Engine& engine) = 0;
};

/// How far an engine goes, and what it keeps.
enum class Task : std::uint8_t {
    observe,  ///< Every spot in every picture, joined into trails. The cameras need not agree.
    relay,    ///< The same for a node, with the scene's own motion model.
    track,    ///< The volume, detections and tracks. Memory is flat, as only the rows are passed on.
    watch,    ///< The same for a view: it also keeps the tracks' records.
};

struct EngineOptions {
    Task task = Task::track;
    Warn warn;
    SourceMaker make_source;                                         ///< Empty for the scene's own sources.
    std::shared_ptr<Clock> clock = std::make_shared<SystemClock>();  ///< For live cameras. Files need none.
    Connector connector = open_connection;
    TrackLedger::Limits record_limits;  ///< For Task::watch.
    /// Without it, only faint mode and depth cameras have a volume, as their tracks come from it.
    bool needs_volume = true;
    bool keeps_masks = false;  ///< The scene is being edited, so the masks that it has are not read again.
    /// Whether to correct an aim or a clock that was far off from the start. Otherwise that is only a finding.
    bool mends_start = false;
    /// A Vetting acts on its findings, so those of files must come at the same moments on any machine.
    bool is_vetted = false;
    std::shared_ptr<Timebase> timebase;  ///< To share with other engines' live cameras. Null for one on `clock`.
};

/// Takes a scene's sensors through the stages, moment by moment, on the caller's thread. Every way of using the
/// program runs one.
class Engine {
public:
    /// Opens every source and allocates the volume, or throws an Error with the place in the scene file. It does not
    /// wait for live cameras, and shares those that `before` has. A camera without a source has no frames.
    Engine(Scene scene, Backend& backend, const EngineOptions& options = {}, const Engine* before = nullptr);
    ~Engine();

    /// Computes the next moment; null at the end. A moment computed as a preview can be changed by apply(), and is
    /// committed when the next one comes. With live cameras, null means only that no moment is ready yet.
    MomentPtr step(Pass pass = Pass::commit);
    /// The same for frames that are the caller's, in a scene without sources. As Aligner::put() takes them.
    MomentPtr step(double time_s, std::span<const FramePtr> frames, std::span<const double> lags_s);
    /// What was computed last; an empty moment before the first.
    const MomentPtr& moment();
    /// Paints that moment, and publishes it with all that a view needs. `showing` gives its counters.
    void paint(Display& display, const PictureSides& sides, Showing showing = {},
               const InspectionRequest* request = nullptr);

    /// Takes on a change that costs less than reopening. It shows at the next step() or recompute(), and the tracks so
    /// far stay. If it throws, nothing has changed.
    void apply(Scene scene);
    void recompute();
    /// Footage that can be played again is then numbered from 1, as a new run would number it.
    void erase_tracks();
    /// Further tracks get ids above this.
    void number_after(int id) { ledger_.number_after(id); }
    /// Null for none. It must stay until it is replaced.
    void set_listener(EngineListener* listener) { listener_ = listener; }

    // The parts of step(), for engine/seek.hpp.
    /// Drops the backgrounds and ends the tracks.
    void forget();
    /// The next moment will be the first at or after `time_s`. Tracks go on into it if `last_s` says when the present
    /// moment is to have been.
    void jump(double time_s, double last_s = -INFINITY);
    /// Goes to the next moment, which must exist, and computes nothing.
    void advance();
    /// Only teaches the backgrounds that moment.
    void learn();
    void compute(Pass pass);

    [[nodiscard]] const Scene& scene() const { return *scene_; }
    /// As the scene says. A moment has it as it was found to be.
    [[nodiscard]] const RigState& rig() const { return processor_.rig(); }
    [[nodiscard]] const TrackLedger& ledger() const { return ledger_; }
    /// The rows that would follow those of the moments so far if the footage ended here.
    [[nodiscard]] std::vector<TrackPoint> waiting_rows() const;
    [[nodiscard]] Backend& backend() const { return backend_; }
    [[nodiscard]] Aligner& aligner() { return aligner_; }
    /// Not for Task::observe.
    [[nodiscard]] Examiner& examiner() { return *examiner_; }
    /// In the backend's memory, until the next moment is computed.
    [[nodiscard]] const Volume& volume() const { return processor_.volume(); }
    /// For Task::observe: a camera's trails so far, in the pixels of its first frame's size.
    std::vector<Trail> take_trails(std::size_t camera);
    [[nodiscard]] bool can_seek() const { return aligner_.has_sources() && !aligner_.is_live(); }
    [[nodiscard]] bool is_preview() const { return is_preview_; }
    /// One for each camera; null where it is not live.
    [[nodiscard]] std::vector<std::shared_ptr<LiveCamera>> live_cameras() const;

private:
    void follow_scene(const Scene& before);
    void set_clocks();
    void mend_rig();
    void load();
    void cut_tracks();
    void gather(Pass pass);
    void run_stages(Pass pass, double elapsed_s);
    void show_nothing();
    void describe(Moment& moment);
    void read_timers();

    Backend& backend_;
    Task task_;
    // These two first, as they may settle the scene's volume.
    Sensors sensors_;
    std::vector<std::unique_ptr<Layer>> layers_;
    std::shared_ptr<const Scene> scene_;
    Processor processor_;
    Aligner aligner_;
    std::unique_ptr<Observer> observer_;  ///< For Task::observe.
    std::unique_ptr<Examiner> examiner_;  ///< For the other tasks.
    TrackLedger ledger_;
    std::shared_ptr<ZoneWatch> zones_;  ///< On live cameras, the engine that follows this one goes on with it.
    EngineListener* listener_ = nullptr;
    LiveUpkeep upkeep_;

    // Of the moment that was computed last.
    Evidence evidence_;
    std::shared_ptr<const Scene> computed_scene_;  ///< Null before the first. The layers refer to it.
    std::vector<TrackState> tracks_;
    std::optional<std::array<std::uint32_t, max_cameras>> changed_pixels_;  ///< Once they have been fetched.
    std::shared_ptr<std::vector<Observation>> observed_;                    ///< Once they have been listed.
    MomentPtr moment_;                                                      ///< Null until it is asked for.
    bool is_preview_ = false;
    double last_s_ = -INFINITY;  ///< The time of the last committed moment.
    double decode_ms_ = 0;
    std::array<double, stage_count> stage_ms_{};
    std::chrono::steady_clock::time_point timers_read_;

    Pool<Moment> moments_, painted_moments_;
    Pool<std::vector<Observation>> observation_lists_;
    ImageLayout layout_;
    std::shared_ptr<ShownVolume> shown_volume_;  ///< Null until it paints.
    std::shared_ptr<Inspector> inspector_;       ///< Null until a view asks for it.
};

}  // namespace vs
