#pragma once

#include "core/geometry/geodesy.hpp"
#include "core/geometry/rig_state.hpp"
#include "store/file/writer_lock.hpp"
#include "store/track_store.hpp"

namespace vs {

/// The results of some moments, which get into a store together or not at all.
struct Batch {
    /// The rig as it is from a time on, and with it the scene if that has changed.
    struct Setup {
        double time_s = 0;
        std::string cause;
        std::shared_ptr<const Scene> scene;  ///< Never null.
        bool is_new_scene = false;
        RigState rig;
        std::optional<double> utc_zero_s;
    };

    std::vector<Setup> setups;
    std::vector<StoredPoint> points;  ///< In order of time.
    std::vector<StoredSpot> sightings;
    std::vector<Crop> crops;
    std::vector<Effort> effort;

    void add(const Effort& next);
    /// Leaves `later` empty.
    void take(Batch& later);
    [[nodiscard]] bool empty() const { return setups.empty() && points.empty() && crops.empty() && effort.empty(); }
    [[nodiscard]] std::size_t bytes() const;
};

/// What an analysis of files is about to cover.
struct AnalysisPlan {
    std::vector<std::string> footage;                      ///< What tells each source from any other.
    std::string method;                                    ///< What tells its settings and its rig from any other.
    bool is_asked_for = true;                              ///< Otherwise the footage is only being played.
    double start_s = 0, expected_end_s = 0, period_s = 0;  ///< Of the footage.
    double from_s = -INFINITY, to_s = INFINITY;
};

/// The one writer of a store's tracks. It is for one thread at a time.
class StoreWriter {
public:
    static constexpr std::int64_t usual_limit_bytes = 4'000'000'000;

    /// Opens the store, or makes it. Null if it has a writer already. Throws an Error if the file is something else, or
    /// cannot be written.
    static std::unique_ptr<StoreWriter> open(const Path& file);
    StoreWriter(std::unique_ptr<WriterLock> lock, const Path& file) : lock_(std::move(lock)), store_(file) {}

    [[nodiscard]] TrackStore& store() { return store_; }
    /// Why it cannot take the results of this footage, or with none of live cameras. Empty if it can.
    std::string objection(std::span<const std::string> footage);
    bool was_asked_for();
    /// The ids of further tracks must be higher.
    int last_id();
    /// Minus infinity if it has none.
    double last_row_s();
    /// Beyond it the oldest crops go, and then the oldest observations. The store remembers it.
    void set_limit(std::int64_t bytes);

    void begin_live();
    /// Removes what it holds of the plan's time. The reviews of those tracks wait for finish().
    void begin(const AnalysisPlan& plan);
    /// Returns whether there is work left that another call would do, even with nothing to add.
    bool write(const Batch& batch);
    /// Adds the rigs that another store had in force during that time, where they are news.
    void copy_rigs(TrackStore& other, double from_s, double to_s);
    /// `end_s` is the footage's, if that was reached.
    void finish(std::optional<double> end_s);

private:
    void write_setup(const Batch::Setup& setup);
    void write_effort(const Effort& effort);
    void shape(bool has_utc);
    bool keep_to_limit();

    std::unique_ptr<WriterLock> lock_;  ///< First, so that it is given up last.
    TrackStore store_;
    std::optional<GeoSite> site_;
};

/// The text of a scene for a store at `file`, without its comments and its secrets.
std::string stored_text(const Scene& scene, const Path& file);

}  // namespace vs
