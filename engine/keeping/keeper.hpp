#pragma once

#include "core/base/worker.hpp"
#include "engine/engine.hpp"
#include "engine/keeping/evidence_log.hpp"
#include "engine/keeping/seam.hpp"
#include "engine/keeping/write_queue.hpp"

namespace vs {

/// Puts an engine's results into a store: the rows that `process` would write, the evidence behind them, the rig, and
/// the effort. Live cameras go on after what the store holds, on its own scale of time. Files are analysed once
/// through, so a jump in time ends it. A moment is taken in on a thread of its own, while the engine begins the next.
class Keeper final : public EngineListener {
public:
    /// Changes nothing in the store yet.
    Keeper(std::unique_ptr<StoreWriter> writer, Warn warn);
    /// Saves what it has been given, if it can. The engine must not be stepped any more.
    ~Keeper() override;

    // One of these three starts it. It then listens to the engine.
    void start_live(Engine& engine);
    /// Replaces what the store holds from `from_s` to `to_s`. Earlier moments only warm the engine up.
    void start_anew(Engine& engine, bool is_asked_for, double from_s = -INFINITY, double to_s = INFINITY);
    /// Goes on where the store's analysis has stopped. The engine must start well before that.
    void resume(Engine& engine, bool is_asked_for);
    /// For live cameras: from now on it listens to this engine, which has succeeded the last.
    void follow(Engine& engine);

    /// For live cameras, also while no moment comes, so that an outage is on record.
    void note_time();
    /// Writes the rest and gives up the store, or throws an Error. Nothing happens the second time.
    void finish(Engine& engine);

    [[nodiscard]] const Path& file() const { return file_; }
    [[nodiscard]] bool is_running() const { return queue_.has_value(); }
    /// Files that are only being played go on without a store that fails. Otherwise that is an Error from the engine.
    void tolerate_faults() { is_optional_ = true; }

    void take_moment(Engine& engine) override;
    void take_cut(Engine& engine) override;

private:
    AnalysisPlan plan_for(Engine& engine, bool is_asked_for) const;
    void start(Engine& engine);
    void settle_offset(double time_s, std::optional<double> utc_zero_s);
    void note_setup(const Moment& moment, bool is_last);
    void note_effort(const Moment& moment);
    void keep(Backend& backend);
    void add_row(const TrackPoint& row);
    void push(double until_s);
    void guard(Engine& engine, const std::function<void()>& work);

    std::unique_ptr<StoreWriter> writer_;
    Path file_;
    Warn warn_;
    std::optional<WriteQueue> queue_;
    bool is_live_ = false, is_optional_ = false, lacks_crops_ = false;
    double from_s_ = -INFINITY, to_s_ = INFINITY;
    std::optional<Seam> seam_;
    EvidenceLog evidence_;
    Batch batch_;

    // Times are the store's, which are the engine's and `offset_s_`.
    std::shared_ptr<Timebase> timebase_;
    std::optional<double> offset_s_, store_utc_zero_s_, utc_zero_s_;
    std::optional<double> covered_s_;   ///< Where the effort ends.
    double earlier_end_s_ = -INFINITY;  ///< The same for earlier runs.
    std::deque<Effort> unsettled_;      ///< Its rows may be yet to come.
    MomentPtr last_;
    std::vector<FramePtr> frames_;  ///< Of that, until it has been kept.
    std::shared_ptr<const Scene> stored_scene_;
    double stored_scene_s_ = 0;
    std::uint64_t last_change_ = 0;
    Worker worker_;  ///< While it is busy, all of the above are its own.
};

}  // namespace vs
