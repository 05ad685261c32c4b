#include "app/window/reviewing/overview.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "app/window/reviewing/track_list.hpp"
#include "app/window/viewing/player_state.hpp"
#include "store/density.hpp"

namespace vs {
namespace {

constexpr std::size_t most_held_points = 1'000'000, most_drawn_points = 60'000;

/// It is a power of two, so that it seldom changes as tracks are added.
std::size_t points_for_each(std::size_t tracks) {
    return std::bit_floor(std::max<std::size_t>(most_held_points / std::max<std::size_t>(tracks, 1), 2));
}

std::vector<glm::dvec3> way_of(std::span<const TrackPoint> points, std::size_t most_points) {
    std::vector<glm::dvec3> way(points.size());
    std::ranges::transform(points, way.begin(), &TrackPoint::position);
    return thinned(way, most_points);
}

/// At most `most` of them, evenly chosen.
template <class Item>
std::vector<Item> some_of(const std::vector<Item>& all, std::size_t most) {
    std::vector<Item> some(std::min(all.size(), most));
    for (std::size_t index = 0; index < some.size(); ++index) some[index] = all[index * all.size() / some.size()];
    return some;
}

Overview::Result result_of(const std::vector<TrackPath>& paths, std::size_t tracks, bool with_density) {
    Overview::Result result{some_of(paths, Overview::most_paths), std::nullopt, tracks};
    for (TrackPath& path : result.paths) path.points = thinned(path.points, most_drawn_points / result.paths.size());
    // Few tracks meet only in large voxels.
    const double side = std::clamp(26 * std::pow(static_cast<double>(tracks), 1.0 / 6), 32.0, 96.0);
    if (with_density) result.density = density_of(paths, static_cast<int>(side));
    return result;
}

Overview::Result survey_store(const Path& file, const TrackQuery& query, bool with_density,
                              std::map<int, Overview::Known>& known, const Job::Progress& progress) {
    TrackStore store(file);
    const sql::Transaction instant = store.snapshot();
    // In order of id, they lie in the file much as they are read.
    const std::vector<int> listed = store.find(query);
    const std::vector<int> ids = some_of(listed, with_density ? listed.size() : Overview::most_paths);
    const std::size_t most_points = points_for_each(static_cast<std::size_t>(store.counts().tracks));
    std::vector<TrackPath> paths;
    for (const int id : ids) {
        progress(static_cast<double>(paths.size()) / static_cast<double>(ids.size()));
        const StoredTrack track = store.track(id).value_or(StoredTrack{});
        Overview::Known& one = known[id];
        if (one.points != track.summary.points || one.last != track.last || one.most_points != most_points)
            one = {track.summary.points, track.last, most_points, way_of(store.points(id), most_points)};
        paths.push_back({id, one.way});
    }
    return result_of(paths, listed.size(), with_density);
}

Overview::Result survey_records(std::span<const TrackRecord> records, std::vector<int> ids, bool with_density) {
    std::ranges::sort(ids);
    std::vector<TrackPath> paths;
    for (const TrackRecord& record : records) {
        if (std::ranges::binary_search(ids, record.id()))
            paths.push_back({record.id(), way_of(record.points(), points_for_each(records.size()))});
    }
    return result_of(paths, paths.size(), with_density);
}

}  // namespace

void Overview::take_opened() {
    shows_paths = list_.is_opened() && !list_.has_footage();
    shows_density = false;
}

bool Overview::has_news() const {
    const bool is_behind = serial_ != list_.serial() || (shows_density && !with_density_);
    return job_.is_running() || ((shows_paths || shows_density) && is_behind);
}

bool Overview::is_awaited() const {
    return job_.is_running() && (!result_ || (shows_density && !result_->density));
}

void Overview::update() {
    const bool is_other = std::exchange(epoch_, list_.epoch()) != epoch_;
    if (is_other || (!shows_paths && !shows_density)) {
        job_.cancel();
        result_.reset();
        serial_ = 0;
        due_s_ = 0;
    }
    if (is_other) known_.clear();
    job_.update(notices_);
    const double start_s = SystemClock().now_s();
    if (job_.is_running() || !has_news() || start_s < due_s_) return;
    serial_ = list_.serial();
    with_density_ = shows_density;
    const Path file = list_.is_stored() ? list_.store()->file() : Path();
    job_.start([this, start_s, file, with_density = with_density_, query = list_.results_query(),
                records = latest_.moment().records, ids = list_.ids()](const Job::Progress& progress) -> Job::Ending {
        const auto result =
            std::make_shared<const Result>(file.empty() ? survey_records(records, ids, with_density)
                                                        : survey_store(file, query, with_density, known_, progress));
        return [this, start_s, result] {
            // A list that keeps growing leaves most of the time to the tracking.
            constexpr double longest_pause_s = 1;
            const double now_s = SystemClock().now_s();
            due_s_ = now_s + std::min(3 * (now_s - start_s), longest_pause_s);
            result_ = result;
        };
    });
}

}  // namespace vs
