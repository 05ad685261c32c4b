#include "io/points/point_table.hpp"

#include <algorithm>
#include <cmath>

#include <glm/common.hpp>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/results/track.hpp"
#include "io/csv/table.hpp"
#include "io/points/columns.hpp"
#include "io/points/dots.hpp"
#include "io/source/clips.hpp"
#include "io/source/date.hpp"
#include "scene/points.hpp"

namespace vs {
namespace {

using Column = std::optional<std::size_t>;

constexpr std::size_t most_utf16_bytes = std::size_t{256} << 20U, most_in_memory = std::size_t{4} << 20U;
constexpr std::size_t most_runs = 50'000'000;
constexpr double latest_s = 1e7, most_frames = 1e9, largest_measure = 1e30;

struct TimeUnit {
    std::string_view name;
    double seconds;
};
constexpr std::array time_units{TimeUnit{"s", 1},     TimeUnit{"sec", 1},   TimeUnit{"seconds", 1},
                                TimeUnit{"ms", 1e-3}, TimeUnit{"us", 1e-6}, TimeUnit{"\u00B5s", 1e-6},
                                TimeUnit{"ns", 1e-9}};

Table open_table(const Path& file) {
    std::vector<std::string> numbers{"u", "v", "time", "time_s"};
    numbers.insert(numbers.end(), measure_columns.begin(), measure_columns.end());
    return {file, most_utf16_bytes, {"u", "v"}, numbers, TextParts::Count::many};
}

/// Its heading is `time`, `time (ms)` or `time_ms`.
std::pair<Column, std::string> time_column_of(const Table& table) {
    if (const Column column = table.column("time")) return {column, table.unit(*column)};
    for (const TimeUnit& unit : time_units) {
        if (const Column column = table.column(fmt::format("time_{}", unit.name)))
            return {column, std::string(unit.name)};
    }
    return {};
}

bool is_blank(const Path& file) {
    TextParts parts(file, most_utf16_bytes, TextParts::Count::many);
    return parts.next().find_first_not_of(" \t\r\n\"") == std::string::npos && parts.at_end();
}

class Reading {
public:
    Reading(const Path& file, const PointOptions& options)
        : title_(file.string()),
          options_(options),
          result_{Spool(most_in_memory,
                        [warn = options.warn](const std::string& why) {
                            if (warn) warn("its points stay in memory, as " + why);
                        })},
          bounds_(result_.info.size = size_for_points(options.calibration)) {
        // A guess from the centre of the lens is seldom this far off.
        if (!options.calibration.resolution) bounds_ = glm::min(bounds_ * 3 / 2, max_picture_side);
        if (is_blank(file)) return;
        Table table = open_table(file);
        find_columns(table);
        do {
            for (std::size_t row = 0; row < table.size(); ++row) add(table, row);
        } while (table.read_on());
    }

    PointTable finish() && {
        tell_of_losses();
        std::vector<PointTable::Run>& runs = result_.runs;
        SourceInfo& info = result_.info;
        const bool is_empty = runs.empty() && !options_.timestamps;
        if (const std::optional<Timeline>& stamps = options_.timestamps) {
            for (const double time_s : stamps->times_s) runs.push_back({time_s});
            result_.has_every_frame = true;
            info.clock = stamps->clock;
            if (stamps->utc_zero_s) info.utc_zero_s = stamps->utc_zero_s;
        }
        if (is_empty && !result_.has_every_frame) runs.emplace_back();
        const std::vector<double> times_s = order_runs();
        info.format = fmt::format("{} {}", count_, count_ == 1 ? "point" : "points");
        // One that has nothing to give must not set the pace of the others.
        info.frame_rate = is_empty ? options_.frame_rate.value_or(1) : rate_of(times_s);
        if (is_empty) return std::move(result_);
        info.start_s = result_.has_every_frame ? times_s[0] : std::min(times_s[0], 0.0);
        info.duration_s = times_s.back() + 1 / info.frame_rate;
        if (result_.has_every_frame) info.clips = clips_of(times_s, info.frame_rate);
        if (!result_.has_every_frame && (times_s.back() - info.start_s) * info.frame_rate > most_frames)
            throw Error("{}: at {:g} frames a second it has over {:g} frames", title_, info.frame_rate, most_frames);
        return std::move(result_);
    }

private:
    struct Numbered {
        double frame = 0, time_s = 0;
    };

    void find_columns(const Table& table) {
        u_ = table.column("u").value_or(0);
        v_ = table.column("v").value_or(0);
        frame_ = table.column("frame");
        is_part_ = table.column("is_part");
        utc_ = table.column("utc");
        std::ranges::transform(measure_columns, measures_.begin(), [&](auto name) { return table.column(name); });
        result_.has_every_frame = table.column("every_frame").has_value();
        if (frame_ && (options_.frame_rate || options_.timestamps)) return;
        if (options_.timestamps) throw Error("{}: it has no column frame, which timestamps need", title_);
        const auto [column, unit] = time_column_of(table);
        if (!column && !frame_) throw Error("{}: it has neither a column frame nor a column time", title_);
        if (!column) throw Error("{}: it has frames but no times; set frame_rate or timestamps", title_);
        const auto* known = std::ranges::find(time_units, unit.empty() ? "s" : unit, &TimeUnit::name);
        if (known == time_units.end()) throw Error("{}: the unit \"{:.40}\" is not s, ms, us or ns", title_, unit);
        time_ = column;
        unit_s_ = known->seconds;
    }

    [[nodiscard]] double time_of_frame(const Table& table, std::size_t row, double frame) const {
        if (frame < 0 || frame > most_frames || frame != std::floor(frame))
            throw Error("{}: frame is {}, but must be a whole number from 0 to {:g}", table.place(row), frame,
                        most_frames);
        if (!options_.timestamps) return frame / options_.frame_rate.value_or(1);
        const std::vector<double>& times_s = options_.timestamps->times_s;
        if (frame >= static_cast<double>(times_s.size()))
            throw Error("{}: frame {} has no time, as timestamps has {} and frames count from 0", table.place(row),
                        frame, times_s.size());
        return times_s[static_cast<std::size_t>(frame)];
    }

    void add(const Table& table, std::size_t row) {
        const int coordinates = (table.lacks(row, u_) ? 0 : 1) + (table.lacks(row, v_) ? 0 : 1);
        const std::size_t clock = time_.value_or(frame_.value_or(0));
        if (coordinates == 0 && table.lacks(row, clock)) return;
        const double reading = table.number(row, clock);
        const double time_s = time_ ? reading * unit_s_ : time_of_frame(table, row, reading);
        if (std::abs(time_s) > latest_s)
            throw Error("{}: its time is {:g} s, but times count from frame 0, and reach {:g} s at most",
                        table.place(row), time_s, latest_s);
        if (result_.runs.empty() || result_.runs.back().time_s != time_s) begin_run(table, row, time_s);
        halves_ += coordinates == 1 ? 1 : 0;
        if (coordinates < 2) return;

        const Observation point = point_in(table, row);
        if (!is_in_picture(point.pixel, bounds_)) {
            if (outside_++ == 0) first_outside_ = table.place(row);
            return;
        }
        farthest_ = glm::max(farthest_, point.pixel);
        result_.info.size = glm::min(glm::max(result_.info.size, glm::ivec2(point.pixel + 1.5F)), bounds_);
        result_.points.add(std::as_bytes(std::span(&point, 1)));
        ++result_.runs.back().count;
        ++count_;
    }

    void begin_run(const Table& table, std::size_t row, double time_s) {
        if (result_.runs.size() == most_runs)
            throw Error("{}: the time changes more than {} times from row to row", table.place(row), most_runs);
        result_.runs.push_back({time_s, count_, 0});
        if (utc_ && !result_.info.utc_zero_s) {
            if (const std::optional<DateTime> date = date_time_in(table.text(row, *utc_)))
                result_.info.utc_zero_s = date->seconds - time_s;
        }
        const std::optional<double> frame = time_ && frame_ ? number_in(table.text(row, *frame_)) : std::nullopt;
        if (frame && time_s < earliest_.time_s) earliest_ = {*frame, time_s};
        if (frame && time_s > latest_.time_s) latest_ = {*frame, time_s};
    }

    [[nodiscard]] Observation point_in(const Table& table, std::size_t row) const {
        const auto measure = [&](std::size_t column) {
            const double value = table.number(row, column);
            if (std::abs(value) > largest_measure)
                throw Error("{}: a number is beyond {:g}", table.place(row), largest_measure);
            return static_cast<float>(value);
        };
        const Observation plain = plain_point({measure(u_), measure(v_)});
        Observation point = plain;
        const auto measures = measures_of(point);
        for (std::size_t at = 0; at < measures.size(); ++at) {
            const Column& column = measures_[at];
            if (column && !table.lacks(row, *column)) *measures[at] = measure(*column);
        }
        if (point.covariance == glm::vec3(0)) point.covariance = plain.covariance;
        const glm::dvec3 doubt = point.covariance;
        if (doubt.x <= 0 || doubt.y * doubt.y >= doubt.x * doubt.z)
            throw Error("{}: cov_uu, cov_uv and cov_vv are no covariance: it must be positive definite",
                        table.place(row));
        if (point.radius_px < 0 || point.contrast < 0)
            throw Error("{}: radius_px and contrast cannot be negative", table.place(row));
        if (is_part_ && !table.lacks(row, *is_part_)) {
            const std::string word = lower_case(table.text(row, *is_part_));
            point.is_part = word == "true" || (word != "false" && table.number(row, *is_part_) != 0);
        }
        return point;
    }

    /// Returns the time of each frame.
    std::vector<double> order_runs() {
        std::ranges::stable_sort(result_.runs, {}, &PointTable::Run::time_s);
        std::vector<double> times_s;
        for (PointTable::Run& run : result_.runs) {
            if (times_s.empty() || run.time_s >= times_s.back() + same_moment_s / 2) times_s.push_back(run.time_s);
            run.time_s = times_s.back();
        }
        return times_s;
    }

    [[nodiscard]] double rate_of(std::span<const double> times_s) const {
        if (options_.timestamps) return options_.timestamps->frame_rate;
        if (options_.frame_rate) return *options_.frame_rate;
        const double evident = times_s.size() > 1 ? 1 / usual_step(times_s) : 0;
        // Frame numbers show the rate even where no two frames in a row have points, unless they start again.
        const Numbered from = times_s.size() > 1 ? earliest_ : Numbered();
        const double counted = (latest_.frame - from.frame) / (latest_.time_s - from.time_s);
        if (counted > 0.9 * evident && counted >= 1 / latest_s && counted <= 1 / same_moment_s) return counted;
        return evident > 0 ? evident : SourceInfo().frame_rate;
    }

    void tell_of_losses() const {
        if (!options_.warn) return;
        const glm::ivec2 size = result_.info.size;
        if (outside_ > 0) {
            options_.warn(
                fmt::format("{}: {} of {} points lie outside the picture of {} x {}, from here on, and are left out; "
                            "check resolution",
                            first_outside_, outside_, outside_ + count_, size.x, size.y));
        }
        if (halves_ > 0)
            options_.warn(fmt::format("{}: rows that have only one of u and v are left out: {}", title_, halves_));
        if (count_ + outside_ == 0) options_.warn(title_ + " has no points");
        if (count_ > 1 && farthest_.x <= 1 && farthest_.y <= 1)
            options_.warn(title_ + ": u and v are never above 1; they must be pixels, not shares of the picture");
    }

    std::string title_;
    const PointOptions& options_;
    PointTable result_;
    glm::ivec2 bounds_;
    std::size_t u_ = 0, v_ = 0;
    Column frame_, time_;  ///< The second is set only if the times come from it.
    Column is_part_, utc_;
    std::array<Column, measure_columns.size()> measures_;
    double unit_s_ = 1;
    Numbered earliest_{0, INFINITY}, latest_{0, -INFINITY};
    glm::vec2 farthest_{0};
    std::size_t count_ = 0, outside_ = 0, halves_ = 0;
    std::string first_outside_;
};

}  // namespace

PointTable read_point_table(const Path& file, const PointOptions& options) {
    return Reading(file, options).finish();
}

PointTiming point_timing_of(const Path& file) {
    try {
        const Table table = open_table(file);
        if (table.column("camera") && (table.column("z") || table.column("latitude"))) return PointTiming::none;
        if (time_column_of(table).first) return PointTiming::by_times;
        return table.column("frame") ? PointTiming::by_frames : PointTiming::none;
    } catch (const Error&) {
        return PointTiming::none;
    }
}

}  // namespace vs
