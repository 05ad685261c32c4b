#include "io/points/source.hpp"

#include <algorithm>
#include <cmath>

#include "io/points/dots.hpp"

namespace vs {
namespace {

class PointSource final : public Source {
public:
    explicit PointSource(PointTable table) : table_(std::move(table)) { approach(0); }

    [[nodiscard]] const SourceInfo& info() const override { return table_.info; }

    FramePtr next() override {
        const std::vector<PointTable::Run>& runs = table_.runs;
        if (run_ == runs.size()) return nullptr;
        const double time_s = runs[run_].time_s;
        if (empty_frames_ > 0)
            return dots_.frame_of({}, info().size, std::max(time_s - empty_frames_-- * step_s_, info().start_s));
        points_.clear();
        std::size_t at = run_;
        for (; at < runs.size() && runs[at].time_s == time_s; ++at) {
            points_.resize(points_.size() + runs[at].count);
            table_.points.read(runs[at].first * sizeof(Observation),
                               std::as_writable_bytes(std::span(points_).last(runs[at].count)));
        }
        approach(at);
        return dots_.frame_of(points_, info().size, time_s);
    }

    void seek(double time_s) override {
        approach(first_run_from(time_s));
        const bool is_past_the_end = run_ == table_.runs.size();
        const double back = is_past_the_end ? INFINITY : std::ceil((table_.runs[run_].time_s - time_s) / step_s_);
        if (back <= empty_frames_) {
            empty_frames_ = back;
        } else if (run_ > 0) {
            run_ = first_run_from(table_.runs[run_ - 1].time_s);
            empty_frames_ = 0;
        }
    }

private:
    [[nodiscard]] std::size_t first_run_from(double time_s) const {
        const auto found = std::ranges::lower_bound(table_.runs, time_s, {}, &PointTable::Run::time_s);
        return static_cast<std::size_t>(found - table_.runs.begin());
    }

    /// Goes to the first of the empty frames that lead up to this run. They share its gap evenly.
    void approach(std::size_t run) {
        run_ = run;
        empty_frames_ = 0;
        step_s_ = 1 / info().frame_rate;
        if (table_.has_every_frame || run == table_.runs.size()) return;
        const double gap_s = table_.runs[run].time_s - (run > 0 ? table_.runs[run - 1].time_s : info().start_s);
        if (run == 0) {
            empty_frames_ = std::floor(gap_s / step_s_ + 0.25);  // the time may have been rounded down
            return;
        }
        const double steps = std::max(std::round(gap_s / step_s_), 1.0);
        empty_frames_ = steps - 1;
        step_s_ = gap_s / steps;
    }

    PointTable table_;
    std::size_t run_ = 0;
    double empty_frames_ = 0, step_s_ = 0;  ///< Before that run.
    std::vector<Observation> points_;
    Dots dots_;
};

}  // namespace

std::unique_ptr<Source> open_points(const Path& file, const PointOptions& options) {
    return std::make_unique<PointSource>(read_point_table(file, options));
}

}  // namespace vs
