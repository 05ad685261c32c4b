#pragma once

#include "core/backend/display.hpp"
#include "core/results/moment.hpp"
#include "io/live/recording/recorder.hpp"
#include "scene/diff.hpp"

namespace vs {

class Engine;
class PlayerStore;
struct EngineOptions;
struct InspectionRequest;

struct Message {
    enum class Kind : std::uint8_t { note, warning, error };
    Kind kind = Kind::note;
    std::string text;
};

/// Plays scenes on its own thread, and paints them on a Display. No call but wait_idle() waits for that thread.
/// Requests of one kind replace each other, so a dragged slider never builds a backlog.
class Player {
public:
    static constexpr std::array<double, 8> speeds{0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8};

    struct Status {
        bool playing = false;
        bool looping = true;
        double speed = 1;
        double from_s = -INFINITY, to_s = INFINITY;  ///< The range.
        bool opening = false;
        bool busy = false;  ///< Requests are outstanding.
        std::optional<double> seeking_s;
        double rate = 0;  ///< Moments computed each second, while playing.
        std::optional<Recorder::Status> recording;
        Path store;  ///< Where the scene's results are kept; empty for nowhere.
    };

    /// `wake` is called from the player's thread when there is something new to show.
    Player(Backend& backend, Display& display, std::function<void()> wake,
           std::shared_ptr<Clock> clock = std::make_shared<SystemClock>(), Connector connector = open_connection);
    ~Player();

    /// Before the first open(). From then on it keeps results as PlayerStore says, those of the first scene in `named`.
    void keep_results(std::optional<Path> named);
    /// Before the first open(). `adjust` may change the options of each engine, as to give it other sources.
    void adjust_engines(std::function<void(EngineOptions&)> adjust) { adjust_engines_ = std::move(adjust); }
    /// Stops writing the results of files, so that an Analysis can, until another scene is opened.
    void yield_store();
    /// If it fails, the scene in use stays.
    void open(Scene scene, std::optional<double> time_s = std::nullopt);
    /// `scene` is the one of that `opening`, changed in any way. Live cameras that stay, stay connected.
    void change(Scene scene, std::uint64_t opening);
    /// Live cameras that have played go on being tracked while it is not playing. Only the view is held.
    void set_playing(bool playing);
    void set_looping(bool looping);
    /// Playback that comes to `to_s` loops from `from_s`, or stops there. Either may be infinite.
    void set_range(double from_s, double to_s);
    void set_speed(double speed);
    /// Pauses, and moves by whole moments.
    void step(int moments);
    /// While `scrubbing`, the past is not replayed.
    void seek(double time_s, bool scrubbing = false);
    /// Starts to record the live cameras, or with nothing stops. It goes on while paused, and ends with the scene.
    void record(std::optional<RecordingOptions> options);
    /// Writes the volume of the moment that was computed last, and says so in a message.
    void export_volume(Path file);
    void set_picture_sides(const PictureSides& sides);
    /// What each showing is to hold of the cameras. Null for nothing.
    void set_inspection(std::shared_ptr<const InspectionRequest> inspection);

    [[nodiscard]] Status status() const;
    std::vector<Message> take_messages();
    void wait_idle();

private:
    struct Requests {
        std::optional<Scene> open, change;
        std::uint64_t changed_opening = 0;
        std::optional<double> seek_s;
        bool scrubbing = false;
        int steps = 0;
        bool refresh = false;
        bool resume = false;  ///< Play was pressed while paused.
        bool record = false;
        std::optional<RecordingOptions> recording;
        Path volume_file;
        bool yields_store = false;
        bool inspects = false;

        [[nodiscard]] bool any() const {
            return open || change || seek_s || steps != 0 || refresh || record || yields_store || inspects ||
                   !volume_file.empty();
        }
    };

    template <class Edit>
    void request(Edit&& edit);
    void tell(Message::Kind kind, const std::string& text);
    void run(const std::stop_token& stop);
    void serve(Requests requests, const std::stop_token& stop);
    void open_now(Scene scene, std::optional<double> time_s, const std::stop_token& stop);
    void serve_live(Requests requests);
    void change_now(Scene scene, Cost cost);
    void change_sources(Scene scene);
    void stop_recording();
    void write_volume(const Path& path);
    void note_step();
    EngineOptions engine_options();
    MomentPtr step_engine(bool commits);
    void go_to(double time_s, const std::stop_token& stop);
    bool ends_range();
    void play_one(bool resumed);
    bool serve_inspection();
    /// A showing that is not `new` keeps the serial of the last, as only its inspection differs.
    void paint(Engine& engine, std::uint64_t opening, bool is_new = true);

    Backend& backend_;
    Display& display_;
    std::function<void()> wake_;
    std::shared_ptr<Clock> clock_;
    Connector connector_;
    std::function<void(EngineOptions&)> adjust_engines_;

    mutable std::mutex mutex_;
    std::condition_variable_any changed_;
    Requests requests_;
    Status status_;
    PictureSides sides_ = uniform_sides();
    std::shared_ptr<const InspectionRequest> inspection_;
    std::vector<Message> messages_;

    // The player's thread alone uses these.
    Status now_;  ///< status_ when the present work began.
    std::unique_ptr<Engine> engine_;
    std::unique_ptr<Recorder> recorder_;
    std::unique_ptr<PlayerStore> store_;  ///< Null unless results are kept.
    bool tracks_live_ = false;            ///< Whether it is playing or not.
    std::uint64_t opening_ = 0, refusals_ = 0, serial_ = 0;
    std::optional<double> lost_goal_s_;  ///< Where an interrupted seek was going.
    std::optional<double> replay_at_s_;
    /// Since a change, the store has only the previewed moment, whose tracks were confirmed under the old settings.
    bool tracks_are_stale_ = false;
    double due_s_ = 0, stepped_at_s_ = 0, painted_at_s_ = 0;  ///< On the clock.
    std::jthread thread_;
};

}  // namespace vs
